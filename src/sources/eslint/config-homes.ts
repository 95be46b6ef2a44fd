import path from 'node:path';
import { foldersAbove, readIfThere } from '../../system/files.js';
import { covers, readLintScript, type EslintCall, type LintScript } from './lint-script.js';
import { otherLinterOf } from './other-linter.js';
import type { ConfigHome } from './protocol.js';

const FLAT = /(^|\/)eslint\.config\.[cm]?[jt]s$/;
const ESLINTRC = /(^|\/)\.eslintrc(\.(c?js|json|ya?ml))?$/;

/** Where a repo keeps its ESLint configs. A workspace may have one per package, and ESLint 8 and 9 read only their cwd's. */
export class ConfigHomes {
  /** What the repo lints with in place of ESLint. */
  readonly otherLinter: string | undefined;
  private readonly flat: Set<string>;
  private readonly eslintrc: Set<string>;
  private readonly packages: Set<string>;

  private readonly scripts = new Map<string, LintScript>();

  constructor(
    private readonly root: string,
    tracked: string[],
  ) {
    const own = tracked.filter((file) => !file.includes('node_modules/'));
    const foldersOf = (files: string[]): Set<string> => new Set(files.map((file) => path.posix.dirname(file)));
    const manifests = own.filter((file) => path.basename(file) === 'package.json');
    const withConfig = manifests.filter((file) => /"eslintConfig"\s*:/.test(readIfThere(path.join(root, file)) ?? ''));
    this.flat = foldersOf(own.filter((file) => FLAT.test(file)));
    this.eslintrc = foldersOf([...own.filter((file) => ESLINTRC.test(file)), ...withConfig]);
    this.packages = foldersOf(manifests);
    if (this.flat.size + this.eslintrc.size === 0) this.otherLinter = otherLinterOf(root, own, [...this.packages]);
  }

  private scriptIn(folder: string): LintScript {
    if (!this.scripts.has(folder)) this.scripts.set(folder, readLintScript(this.root, folder));
    return this.scripts.get(folder)!;
  }

  has(folder: string): boolean {
    const isNamed = this.packages.has(folder) && this.scriptIn(folder).calls.some(({ flags }) => flags.config);
    return this.flat.has(folder) || this.eslintrc.has(folder) || isNamed;
  }

  packageOf(file: string): string | undefined {
    return foldersAbove(file).find((folder) => this.packages.has(folder));
  }

  /** Nothing for a file that none of the repo's configs covers, or that its lint scripts leave out. */
  of(file: string): ConfigHome | undefined {
    const nearest = this.nearestTo(file);
    const scripts = foldersAbove(file)
      .filter((folder) => this.packages.has(folder))
      .map((folder) => ({ folder, ...this.scriptIn(folder) }));
    const lints = (call: EslintCall): boolean => covers(call, file, this.homeOf(call)?.config === 'eslintrc');
    const call = scripts.flatMap(({ calls }) => calls).find(lints);
    if (call) {
      const home = this.homeOf(call);
      const isBelow =
        home?.config === 'flat' &&
        nearest?.config === 'flat' &&
        !foldersAbove(`${call.folder}/package.json`).includes(nearest.folder);
      // Whether that call uses a config further down, or enters its folder at all, is for its ESLint to say.
      if (isBelow) return { ...home, nestedConfig: nearest.folder };
      return (Object.keys(call.flags).length > 0 && home) || nearest;
    }
    const otherCalls = scripts.flatMap((script) => script.otherCalls);
    // The bundled config is for a repo that has none, not even one that only its scripts name.
    const named = [...scripts.flatMap(({ calls }) => calls), ...otherCalls].filter(({ flags }) => flags.config);
    if (named.length > 0 && (nearest?.config ?? 'none') === 'none') {
      const other = named.find(lints);
      return other && this.homeOf(other);
    }
    const nearestCaller = scripts.findIndex(({ calls }) => calls.length > 0);
    // A config below the script's folder is a sign that something else lints there.
    const isLeftOut =
      scripts.some(
        ({ folder, calls }) =>
          calls.length > 0 && (!nearest || foldersAbove(`${folder}/package.json`).includes(nearest.folder)),
      ) &&
      scripts.every((script, index) => (index > nearestCaller ? script.isCompleteButForPackages : script.isComplete)) &&
      !otherCalls.some(lints);
    return isLeftOut ? undefined : nearest;
  }

  private homeOf({ folder, flags }: EslintCall): ConfigHome | undefined {
    const { ESLINT_USE_FLAT_CONFIG: isFlat } = flags.variables ?? {};
    const found = this.nearestTo(`${folder}/package.json`)?.config;
    const isNamed = flags.config ?? flags['no-eslintrc'] ?? flags['no-config-lookup'];
    if (!isNamed && found !== 'flat' && found !== 'eslintrc') return found && { folder, config: found, flags };
    const config =
      isFlat === 'false' ? 'eslintrc' : isFlat === 'true' || found === 'flat' ? 'flat' : isNamed ? 'named' : 'eslintrc';
    return { folder, config, flags };
  }

  private nearestTo(file: string): ConfigHome | undefined {
    if (this.flat.size + this.eslintrc.size === 0)
      return { folder: '.', config: 'none', ...(this.otherLinter && { onlyAdopted: true }) };
    const above = foldersAbove(file);
    const flat = above.find((folder) => this.flat.has(folder));
    if (flat !== undefined) return { folder: flat, config: 'flat' };
    // These cascade by themselves, so ESLint runs in the package that holds the outermost.
    const outermost = above.findLastIndex((folder) => this.eslintrc.has(folder));
    const folder = above.slice(outermost).find((candidate) => this.packages.has(candidate)) ?? '.';
    return outermost < 0 ? undefined : { folder, config: 'eslintrc' };
  }
}
