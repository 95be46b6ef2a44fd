import { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { OwnerConfig, Settings } from '../config/settings.js';
import { judgeOptions } from '../engine/judge-options.js';
import { isSweptBy } from '../engine/swept-files.js';
import { Grader } from '../evidence/grader.js';
import { attributesOf } from '../git/attributes.js';
import type { Checkout } from '../git/checkout.js';
import { unignoredFiles } from '../git/list-files.js';
import type { JudgeTools } from '../judge/context.js';
import { ConfigHomes } from '../linter/config-homes.js';
import { Linter } from '../linter/linter.js';
import { stampOf } from '../mcp/repo-files.js';
import type { WorkingTree } from '../mcp/tool.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { packageHome, Sandbox } from '../system/sandbox.js';
import { ATTRIBUTES } from '../workspace/left-alone.js';
import { readSuppressions } from '../workspace/suppressions.js';
import { Workspace } from '../workspace/workspace.js';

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

/** The judge on a person's own files, one at a time and always as they are on disk. */
export class CheckoutWorkingTree implements WorkingTree {
  readonly workspace: Workspace;
  private linter: Linter;
  private readonly grader: Grader;
  private readonly sandbox: Sandbox;

  private stamps = new Map<string, string>();

  constructor(
    owner: OwnerConfig,
    private readonly checkout: Checkout,
    private readonly settings: Settings,
  ) {
    this.sandbox = Sandbox.open(settings.sandbox, Object.values(owner.home));
    this.linter = this.linterFor([]);
    this.grader = new Grader(this.sandbox.confine({}));
    // No check follows by itself, as it does at night.
    this.workspace = new Workspace(checkout.root, judgeOptions(settings, false), this.tools);
  }

  private get tools(): JudgeTools {
    return { linter: this.linter, grader: this.grader };
  }

  /** Why the repo's code runs unconfined, if it does. */
  get unconfined(): string | undefined {
    return this.sandbox.missing;
  }

  private linterFor(files: string[]): Linter {
    const { root } = this.checkout;
    const confine = this.sandbox.confine({ readable: [root, ...installedPackages(root)] });
    return new Linter({ root, homes: new ConfigHomes(root, files), rules: this.settings.rules, confine });
  }

  /** ESLint starts anew when something has changed that it read before. The file in hand is always sent to it. */
  private async refreshLinter(files: string[], inHand: string): Promise<void> {
    const { root } = this.checkout;
    const now = new Map(
      [...files, 'node_modules/.package-lock.json'].map((file) => [file, stampOf(path.join(root, file))]),
    );
    const changed = [...new Set([...now.keys(), ...this.stamps.keys()])].filter(
      (file) => now.get(file) !== this.stamps.get(file),
    );
    this.stamps = now;
    if (this.linter.description && !changed.some((file) => this.linter.remembers(file, file === inHand))) return;
    await this.linter.close();
    this.linter = this.linterFor(files);
  }

  async load(file: string): Promise<string | undefined> {
    const { checkout } = this;
    if (!isSweptBy(this.settings, path.relative(checkout.root, checkout.dir))(file))
      return 'it is not JavaScript, TypeScript or Vue, or "include" or "exclude" leaves it out';
    const [files, attributes] = await Promise.all([
      unignoredFiles(checkout.git),
      attributesOf(checkout.git, [file], ATTRIBUTES),
    ]);
    await this.refreshLinter(files, file);
    this.workspace.reset(this.tools, { attributes, suppressions: readSuppressions(checkout.root, files) });
    return (await this.workspace.open(file)) ?? (this.workspace.file(file) ? undefined : 'ESLint ignores it');
  }

  save(): Refusal | undefined {
    const { root, fixes } = this.workspace;
    const file = fixes
      .flatMap(({ files }) => files)
      .find((name) => {
        const { bom, original } = this.workspace.file(name)!;
        return readFileSync(path.join(root, name), 'utf8') !== bom + original;
      });
    if (file)
      return refuse(
        'unsafe-edit',
        `${file} changed on disk while the edit was judged.`,
        'Call read_function, and make the edit again.',
      );
    for (const [name, text] of this.workspace.contents()) {
      writeFileSync(path.join(root, name), text);
      if (!this.linter.remembers(name, true)) this.stamps.set(name, stampOf(path.join(root, name)));
    }
    return undefined;
  }

  async close(): Promise<void> {
    const { linter, grader } = this;
    await Promise.all([linter.close(), grader.close()]);
  }
}
