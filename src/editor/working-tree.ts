import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { JudgeTools } from '../changes/context.js';
import { Compiler } from '../compiler/compiler.js';
import type { OwnerConfig, Settings } from '../config/settings.js';
import { Grader } from '../evidence/grader.js';
import { mayBeTyped } from '../frameworks/file-types.js';
import { attributesOf } from '../git/attributes.js';
import type { Checkout } from '../git/checkout.js';
import { unignoredFiles } from '../git/list-files.js';
import { stampOf } from '../mcp/repo-files.js';
import type { WorkingTree } from '../mcp/tool.js';
import { oldestRuntimeOf } from '../project/oldest-runtime.js';
import type { Refusal } from '../result/reasons.js';
import { judgeOptions } from '../setup/judge-options.js';
import { isSweptBy } from '../setup/swept-files.js';
import { Formatter } from '../sources/formatter/formatter.js';
import { Linters } from '../sources/linters.js';
import { readSuppressions, type SuppressionsFile } from '../sources/suppressions.js';
import { packageHome, Sandbox, type Confine } from '../system/sandbox.js';
import { ATTRIBUTES } from '../workspace/left-alone.js';
import { Workspace } from '../workspace/workspace.js';
import { writeTogether } from './write-together.js';

/** Where the packages in `node_modules` really are, since some are links. */
function installedPackages(root: string): string[] {
  const modules = path.join(root, 'node_modules');
  const entries = existsSync(modules) ? readdirSync(modules) : [];
  const names = entries.flatMap((name) =>
    name.startsWith('@') ? readdirSync(path.join(modules, name)).map((inner) => `${name}/${inner}`) : name,
  );
  return names
    .map((name) => path.join(modules, name))
    .filter((place) => existsSync(place))
    .map((place) => packageHome(realpathSync(place)));
}

/** The judge on a person's own files, always as they are on disk. */
export class CheckoutWorkingTree implements WorkingTree {
  readonly workspace: Workspace;
  private linters: Linters;
  private formatter: Formatter;
  private compiler: Compiler;
  private readonly grader: Grader;
  private readonly sandbox: Sandbox;

  /** It has read a file from disk that an edit has replaced since. */
  private isCompilerStale = false;
  private stamps = new Map<string, string>();
  /** They hold for one call. */
  private suppressions: SuppressionsFile[] = [];

  constructor(
    owner: OwnerConfig,
    private readonly checkout: Checkout,
    private readonly settings: Settings,
  ) {
    this.sandbox = Sandbox.open(settings.sandbox, Object.values(owner.home), true);
    [this.linters, this.formatter] = this.lintersFor([]);
    this.grader = new Grader(this.sandbox.confine({}));
    this.compiler = this.compilerFor([]);
    this.workspace = new Workspace(checkout.root, judgeOptions(settings), this.tools, { isSwept: this.isSwept });
  }

  private get tools(): JudgeTools {
    const { linters, formatter, grader, compiler } = this;
    return {
      linters,
      formatter,
      grader,
      compiler,
      oldestRuntimeOf: (file) => oldestRuntimeOf(this.checkout.root, file),
    };
  }

  private get isSwept(): (file: string) => boolean {
    const { root, dir } = this.checkout;
    return isSweptBy(this.settings, path.relative(root, dir));
  }

  private get confine(): Confine {
    const { root } = this.checkout;
    return this.sandbox.confine({ readable: [root, ...installedPackages(root)] });
  }

  private compilerFor(files: string[]): Compiler {
    return new Compiler({ root: this.checkout.root, files, confine: this.confine });
  }

  /** Why the repo's code runs without a sandbox, if it does. */
  get unconfined(): string | undefined {
    return this.sandbox.missing;
  }

  private lintersFor(tracked: string[]): [Linters, Formatter] {
    const site = { root: this.checkout.root, tracked, rules: this.settings.rules, confine: this.confine };
    return [new Linters(site), new Formatter(site)];
  }

  /** A tool starts anew when something has changed that it read before. The file in hand is always sent to ESLint. */
  private async refreshTools(files: string[], inHand: string): Promise<void> {
    const { root } = this.checkout;
    const now = new Map(
      [...files, 'node_modules/.package-lock.json'].map((file) => [file, stampOf(path.join(root, file))]),
    );
    const changed = [...new Set([...now.keys(), ...this.stamps.keys()])].filter(
      (file) => now.get(file) !== this.stamps.get(file),
    );
    this.stamps = now;
    if (changed.length > 0 || this.isCompilerStale) {
      await this.compiler.close();
      this.compiler = this.compilerFor(files);
      this.isCompilerStale = false;
    }
    if (this.linters.description && !changed.some((file) => this.linters.remembers(file, file === inHand))) return;
    await Promise.all([this.linters.close(), this.formatter.close()]);
    [this.linters, this.formatter] = this.lintersFor(files);
  }

  async load(file: string): Promise<string | undefined> {
    const { checkout } = this;
    if (!this.isSwept(file))
      return 'it is not JavaScript, TypeScript, Vue or Svelte, or "include" or "exclude" leaves it out';
    const files = await unignoredFiles(checkout.git);
    // A change to types may reach any typed file.
    const others = mayBeTyped(file) ? files.filter((name) => name !== file && mayBeTyped(name)) : [];
    const attributes = await attributesOf(checkout.git, [file, ...others], ATTRIBUTES);
    await this.refreshTools(files, file);

    this.suppressions = readSuppressions(checkout.root, files);
    this.workspace.reset(this.tools, { attributes, suppressions: this.suppressions });
    return (await this.workspace.open(file)) ?? (this.workspace.file(file) ? undefined : 'the linter ignores it');
  }

  save(): Refusal | undefined {
    const { workspace } = this;
    const { root } = workspace;
    const changes = [...workspace.contents()].map(([name, after]) => {
      const file = workspace.file(name);
      const before = file ? file.bom + file.original : this.suppressions.find((other) => other.name === name)!.text;
      return { name, before, after };
    });
    const unsaved = writeTogether(root, changes);
    if (unsaved) return unsaved;
    this.isCompilerStale = true;
    // Of several files, ESLint was not sent every one.
    const isSent = workspace.fixes.every(({ files }) => files.length === 1);
    for (const { name } of changes)
      if (!this.linters.remembers(name, isSent)) this.stamps.set(name, stampOf(path.join(root, name)));
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.linters.close(), this.formatter.close(), this.grader.close(), this.compiler.close()]);
  }
}
