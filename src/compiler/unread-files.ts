import { lstatSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { isUsedByTemplates } from '../frameworks/angular.js';
import type { CheckerName } from '../frameworks/checkers.js';
import { fileTypeOf, isVue } from '../frameworks/file-types.js';
import { packageOfSpecifier } from '../frameworks/packages.js';
import { hasForeignBlock } from '../frameworks/vue-blocks.js';
import { isInside } from '../system/files.js';
import type { RepoFacts } from './repo-facts.js';
import type { Tsconfig } from './tsconfigs.js';
import { ts } from './typescript.js';

const SPECIFIER = /\b(?:from|import|require|src=|path=)\s*\(?\s*['"]([^'"\n]+)['"]/g;
const MAX_BYTES = 1_000_000;

/** A file that can see types, and that our compiler does not check, or not all of. */
export interface UnreadFile {
  file: string;
  why: string;
  checker?: CheckerName;
  /** No tool checks its types, so no change to them can break it. But it may pass values that the compiler has not seen. */
  isUntyped?: boolean;
}

interface Importer extends UnreadFile {
  text: string;
  /** The absolute paths of the repo's files that it imports. */
  imports: Set<string>;
  /** The last part of each import that no tsconfig resolves, such as one by a bundler's alias. */
  unresolved: Set<string>;
}

function moduleNameOf(file: string): string {
  return path.basename(file.replace(/(\.d)?\.[cm]?[jt]sx?$/, '').replace(/\/index$/, ''));
}

/** Why the compiler's silence about a file says nothing, though a program holds it. */
export function whyUnreadInProgram(repo: RepoFacts, file: string, text: string): string | undefined {
  if (repo.tooDeep.has(path.join(repo.root, file))) return 'it is nested too deeply';
  if (!isVue(file)) return undefined;
  if (/^[0-2]\./.test(String(repo.installed('vue', file)?.version))) return 'it is a component of Vue 2';
  return hasForeignBlock(text) ? 'its template or script is in another language or file' : undefined;
}

/** The repo's files that no program holds, or holds whole, with what each of them imports. */
export class UnreadFiles {
  private found: Importer[] | undefined;

  constructor(
    private readonly repo: RepoFacts,
    private readonly configs: Tsconfig[],
  ) {}

  private describe(file: string, text: string, isHeld: boolean): UnreadFile | undefined {
    const { code, checkedBy } = fileTypeOf(file)!;
    if (checkedBy && checkedBy !== 'compiler') return { file, why: 'it is a component', checker: checkedBy };
    const why = isHeld ? whyUnreadInProgram(this.repo, file, text) : 'no tsconfig includes it';
    if (why) return { file, why, isUntyped: code === 'javascript' && !isHeld && !text.includes('@ts-check') };
    return isUsedByTemplates(text) ? { file, why: 'templates use its class', checker: 'ngc' } : undefined;
  }

  private read(file: string): Importer[] {
    const place = path.join(this.repo.root, file);
    const stats = fileTypeOf(file) && !file.includes('node_modules/') && lstatSync(place, { throwIfNoEntry: false });
    if (!stats || !stats.isFile() || (stats.size > MAX_BYTES && !fileTypeOf(file)!.isSwept)) return [];
    const text = ts.sys.readFile(place) ?? '';
    const unread = this.describe(
      file,
      text,
      this.configs.some(({ files }) => files.has(place)),
    );
    const specifiers = unread ? Array.from(text.matchAll(SPECIFIER), ([, specifier]) => specifier!) : [];
    if (!unread || (specifiers.length === 0 && !unread.checker && !fileTypeOf(file)!.isSwept)) return [];
    const around = this.configs.filter((config) => isInside(path.dirname(config.file), place));
    const importer = { ...unread, text, imports: new Set([place]), unresolved: new Set<string>() };
    for (const specifier of specifiers) {
      const targets = (around.length > 0 ? around : this.configs.slice(0, 1)).flatMap(
        (config) => config.resolve(specifier, place) ?? [],
      );
      for (const target of targets) importer.imports.add(target);
      if (
        targets.length === 0 &&
        !isBuiltin(specifier) &&
        !this.repo.installed(packageOfSpecifier(specifier) ?? '.', file)
      )
        importer.unresolved.add(moduleNameOf(specifier));
    }
    return [importer];
  }

  /** Those that are or import one of these files, given by their absolute paths, or that name one of these globals. */
  usersOf(files: string[], globals: string[]): UnreadFile[] {
    this.found ??= [...this.repo.tracked].flatMap((file) => this.read(file));
    const names = files.map(moduleNameOf);
    const wanted = new Set(globals);
    return this.found.filter(
      ({ file: own, text, imports, unresolved }) =>
        files.some((file) => imports.has(file)) ||
        names.some((name) => unresolved.has(name)) ||
        (wanted.size > 0 &&
          fileTypeOf(own)!.code !== 'javascript' &&
          text.match(/[\w$]+/g)?.some((word) => wanted.has(word))),
    );
  }
}
