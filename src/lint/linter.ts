import path from 'node:path';
import type { Rules } from '../config/schema.js';
import { messageOf, RunError, UsageError } from '../system/errors.js';
import { readIfThere } from '../system/files.js';
import type { Confine } from '../system/sandbox.js';
import { environmentWithoutSecrets } from '../system/secrets.js';
import { Worker } from '../system/worker.js';
import type { LinterInfo, LinterSetup, LintOutcome, LintRequest } from './protocol.js';

// Typed rules build a whole TypeScript program before they answer for the first file.
const LINT_TIMEOUT_MS = 10 * 60_000;

function configKind(root: string, tracked: string[]): LinterSetup['config'] {
  const flat = /(^|\/)eslint\.config\.[cm]?[jt]s$/;
  const eslintrc = /(^|\/)\.eslintrc(\.(c?js|json|ya?ml))?$/;
  const manifest = readIfThere(path.join(root, 'package.json')) ?? '';
  const kindAmong = (files: string[]): LinterSetup['config'] | undefined => {
    if (files.some((file) => flat.test(file))) return 'flat';
    return files.some((file) => eslintrc.test(file)) || /"eslintConfig"\s*:/.test(manifest) ? 'eslintrc' : undefined;
  };
  return kindAmong(tracked.filter((file) => !file.includes('/'))) ?? kindAmong(tracked) ?? 'none';
}

/** The repo's ESLint and Prettier. They are the repo's code, so they run in one child, without our secrets. */
export class Linter {
  private idle: string[] | undefined;

  private constructor(
    private readonly worker: Worker<LintRequest, unknown>,
    private readonly setup: LinterSetup,
    readonly info: LinterInfo,
  ) {}

  static async open(root: string, tracked: string[], rules: Rules, confine?: Confine): Promise<Linter> {
    const setup = { root, rules, config: configKind(root, tracked) };
    const worker = new Worker<LintRequest, unknown>({
      script: 'dist/src/lint/child.js',
      cwd: root,
      confine,
      // Under CI=true, typescript-eslint would lint the file on disk instead of the text it is given.
      env: { ...environmentWithoutSecrets(), TSESTREE_SINGLE_RUN: 'false', DISABLE_V8_COMPILE_CACHE: '1' },
      timeoutMs: LINT_TIMEOUT_MS,
    });
    try {
      return new Linter(worker, setup, (await worker.ask({ op: 'open', setup })) as LinterInfo);
    } catch (error) {
      await worker.close();
      throw new RunError(
        'eslint',
        `ESLint did not start: ${messageOf(error)}.`,
        'Make `npx eslint .` work in a fresh clone of the repo.',
      );
    }
  }

  get notes(): string[] {
    return (this.idle ?? []).map(
      (ruleId) =>
        `"${ruleId}" under "rules" applied to no file, because the repo's ESLint config loads its plugin for none of tonight's.`,
    );
  }

  get description(): string {
    const { version, bundled } = this.info;
    const config = this.setup.config === 'none' ? ' with its recommended rules' : '';
    return `${bundled ? 'bundled' : "the repo's"} ESLint ${version}${config}`;
  }

  async lint(file: string, text: string): Promise<LintOutcome> {
    try {
      const outcome = (await this.worker.ask({ op: 'lint', setup: this.setup, file, text })) as LintOutcome;
      if (outcome.kind === 'linted')
        this.idle = (this.idle ?? Object.keys(this.setup.rules)).filter((ruleId) => !outcome.adopted.includes(ruleId));
      return outcome;
    } catch (error) {
      const why = messageOf(error).trim();
      if (why.startsWith('Could not find config file')) return { kind: 'ignored' };
      const adopted = Object.keys(this.setup.rules).find((ruleId) => why.includes(`"${ruleId}"`));
      if (adopted)
        throw new UsageError(
          'bad-rule',
          `ESLint refuses "${adopted}": ${why}`,
          'Correct or remove it under "rules" in the nightmend config.',
        );
      throw new RunError(
        'eslint',
        `ESLint could not lint ${file}: ${why}`,
        'Make `npx eslint .` work in a fresh clone of the repo.',
      );
    }
  }

  /** The text as the repo's Prettier writes it. Nothing where the repo has none, ignores the file or cannot format it. */
  async format(file: string, text: string): Promise<string | undefined> {
    if (!this.info.prettier) return undefined;
    const formatted = await this.worker.ask({ op: 'format', setup: this.setup, file, text }).catch(() => null);
    return (formatted as string | null) ?? undefined;
  }

  close(): Promise<void> {
    return this.worker.close();
  }
}
