import path from 'node:path';
import type TS from 'typescript';
import { isInside } from '../system/files.js';
import { Project } from './project.js';
import type { CompilerSetUp, Texts } from './protocol.js';
import { RepoFacts } from './repo-facts.js';
import { readTsconfigs, type Tsconfig } from './tsconfigs.js';
import { JSDOC_MODE, ts } from './typescript.js';
import { UnreadFiles } from './unread-files.js';

/** A program with its types takes up to 2 GB. */
const MAX_OPEN_PROJECTS = 4;
const ABOUT_OUTPUT = /^(out(Dir|File)|rootDir|tsBuildInfoFile|incremental|noEmit|sourceMap|configFilePath)$/;

function checkingOptions({ options }: Tsconfig): string {
  return JSON.stringify(
    Object.entries(options)
      .filter(([key]) => !ABOUT_OUTPUT.test(key))
      .sort(),
  );
}

/** Whether checking `larger` finds all that checking `smaller` would, as with a build config beside the main one. */
function covers(larger: Tsconfig, smaller: Tsconfig): boolean {
  return (
    checkingOptions(larger) === checkingOptions(smaller) && [...smaller.files].every((file) => larger.files.has(file))
  );
}

/** The repo's TypeScript projects. Files are named from the repo's root. */
export class Projects {
  private readonly configs: Tsconfig[];
  private readonly holders = new Map<string, Tsconfig[]>();
  /** The longest unused first. */
  private readonly open = new Map<string, Project>();
  /** Projects share the syntax trees of the files that they have in common. */
  private readonly registry = ts.createDocumentRegistry(true, undefined, JSDOC_MODE);

  readonly root: string;
  readonly repo: RepoFacts;
  readonly unread: UnreadFiles;

  constructor(
    readonly setUp: CompilerSetUp,
    tooDeep: ReadonlySet<string> = new Set(),
  ) {
    this.root = setUp.root;
    this.repo = new RepoFacts(setUp, tooDeep);
    this.configs = readTsconfigs(setUp);
    this.unread = new UnreadFiles(this.repo, this.configs);
  }

  absolute(file: string): string {
    return path.join(this.root, file);
  }

  textOf(file: string, texts: Texts): string {
    return texts[file] ?? ts.sys.readFile(this.absolute(file)) ?? '';
  }

  /** Every config that holds a file. The first is the file's own: the nearest that lists it. */
  configsOf(name: string): Tsconfig[] {
    if (this.holders.has(name)) return this.holders.get(name)!;
    const file = this.absolute(name);
    const nearness = (config: Tsconfig): number =>
      isInside(path.dirname(config.file), file) ? path.dirname(config.file).length : 0;
    const lists = (config: Tsconfig): number => Number(config.parsed.fileNames.includes(file));
    const all = this.configs
      .filter((config) => config.files.has(file))
      .sort((a, b) => lists(b) - lists(a) || nearness(b) - nearness(a) || b.files.size - a.files.size);
    const needed = all.filter((config, index) => !all.slice(0, index).some((earlier) => covers(earlier, config)));
    this.holders.set(name, needed);
    return needed;
  }

  /** The project under its own options, or with some of them overridden. */
  project(config: Tsconfig, overrides: TS.CompilerOptions = {}): Project {
    const key = `${config.file} ${JSON.stringify(overrides)}`;
    const project = this.open.get(key) ?? new Project(this.repo, config, overrides, this.registry);
    this.open.delete(key);
    const [[oldestKey, oldest] = []] = this.open.set(key, project);
    if (this.open.size > MAX_OPEN_PROJECTS && this.open.delete(oldestKey!)) oldest!.close();
    return project;
  }

  /** Closes the projects that hold none of these files. A night goes from one package to the next, and seldom back. */
  closeAllBut(files: string[]): void {
    const needed = files.flatMap((file) => this.configsOf(file));
    for (const [key, project] of this.open)
      if (!needed.includes(project.config) && this.open.delete(key)) project.close();
  }

  /** Builds the first program. Says whether there is one. */
  prepare(file: string): boolean {
    const [config] = this.open.size === 0 ? this.configsOf(file) : [];
    if (config) this.project(config).withTexts({});
    return this.open.size > 0;
  }

  /** A loose project is checked a second time with `noImplicitAny`, where a read that turns into `any` is an error. */
  variantsOf(config: Tsconfig): TS.CompilerOptions[] {
    return config.hasStrict('noImplicitAny') ? [{}] : [{}, { noImplicitAny: true }];
  }
}
