import type { Rules } from '../../config/schema.js';
import { messageOf, type RunError } from '../../system/errors.js';
import { shortHash } from '../../system/hash.js';
import type { Confine } from '../../system/sandbox.js';
import { environmentWithoutSecrets } from '../../system/secrets.js';
import { TimeoutError } from '../../system/time-limit.js';
import { SMALL_YOUNG_GENERATION } from '../../system/v8-flags.js';
import { Worker } from '../../system/worker.js';
import type { ConfigHomes } from './config-homes.js';
import { isLintSetting, standsFor, type CacheStamp, type LintCache } from '../lint-cache.js';
import { explainLintFailure } from './lint-failure.js';
import type { LintOutcome, LintReply, LintRequest, Results } from './protocol.js';

// Typed rules build a whole TypeScript program before they answer for the first file.
const LINT_TIMEOUT_MS = 10 * 60_000;

const LACKS_A_MODULE = /Cannot find (module|package)|Failed to load (config|plugin|parser)/;

/** The repo's scripts that write code which its ESLint config loads. */
export interface Generators {
  /** Settles once none of them runs. Until then, they may have rewritten tracked files. */
  readonly idle: Promise<unknown>;
  /** Runs one round of the scripts for a config's folder, once, and then `afterwards`. False when no round is left. */
  attempt(folder: string, turn: number, afterwards: () => void): Promise<boolean>;
}

export interface LinterOptions {
  root: string;
  homes: ConfigHomes;
  rules: Rules;
  confine?: Confine;
  /** The Node that the repo's config and plugins expect. */
  node?: string;
  lintCache?: LintCache;
  generators?: Generators;
  /** Blanks out what a message quotes from files that git ignores. */
  hideIgnored?(text: string): string;
}

/**
 * The repo's ESLint and Prettier. They are the repo's code, so they run in one child, without our secrets.
 * It starts with the first question that no earlier night has answered.
 */
export class Linter {
  private readonly worker: Worker<LintRequest, unknown>;
  private readonly engines = new Set<string>();
  private readonly seen = new Set<string>();
  /** The texts that typed rules are to see in place of those on disk, and those that the child has seen last. */
  private readonly shown = new Map<string, string>();
  private readonly sent = new Map<string, string>();
  /** By config. It stays rejected for one that hung. */
  private readonly loading = new Map<string, Promise<unknown>>();
  private shownStamp = '';
  private lastPackage: string | undefined;
  private isBloated = false;
  private idle: string[] | undefined;
  /** The first failure that costs several files and not the night, such as that of a config below the root. */
  broken: RunError | undefined;
  /** How many questions the child failed to answer. */
  toolFailures = 0;
  /** Some answer was not in the cache. */
  hasAsked = false;

  constructor(private readonly options: LinterOptions) {
    this.worker = new Worker({
      script: 'dist/src/sources/eslint/child.js',
      cwd: options.root,
      confine: options.confine,
      node: options.node,
      execArgv: SMALL_YOUNG_GENERATION,
      // Under CI=true, typescript-eslint would lint the file on disk instead of the text it is given.
      env: { ...environmentWithoutSecrets(), TSESTREE_SINGLE_RUN: 'false', DISABLE_V8_COMPILE_CACHE: '1' },
      timeoutMs: LINT_TIMEOUT_MS,
    });
  }

  /** Says so, where the repo lints with another linter alone. */
  get otherLinterNote(): string | undefined {
    const { homes, rules } = this.options;
    if (!homes.otherLinter) return undefined;
    const effect =
      Object.keys(rules).length > 0
        ? 'Only the ESLint rules under "rules" were applied.'
        : 'Nothing was linted or fixed. To have ESLint rules applied all the same, name them under "rules" in the nightmend config.';
    return `This repo lints with ${homes.otherLinter}, and nightmend works only with ESLint. ${effect}`;
  }

  get notes(): string[] {
    const idle = (this.idle ?? []).map(
      (ruleId) =>
        `"${ruleId}" under "rules" applied to no file, because the repo's ESLint config does not load its plugin for any of the swept files.`,
    );
    return this.otherLinterNote ? [this.otherLinterNote, ...idle] : idle;
  }

  /** Nothing, until a file was linted. */
  get description(): string | undefined {
    return [...this.engines].sort().join(', ') || undefined;
  }

  /** Whether a change to this file on disk needs a new child. Typed rules keep old texts, but for one that `isSent` to them anyway. */
  remembers(file: string, isSent: boolean): boolean {
    return (
      isLintSetting(file) ||
      [...this.seen].some((seen) => standsFor(seen, file)) ||
      (!isSent && this.seen.has('all') && /\.([cm]?[jt]sx?|vue|json)$/.test(file))
    );
  }

  /** What the answers about a file have rested on, besides its text. Nothing where no results are kept. */
  cacheStampOf(file: string): CacheStamp | undefined {
    return this.options.lintCache?.cacheStampOf(file, this.options.rules);
  }

  isFresh(basis: CacheStamp): boolean {
    return this.options.lintCache?.isFresh(basis, this.options.rules) ?? false;
  }

  get shownFiles(): string[] {
    return [...this.shown.keys()];
  }

  /** Has typed rules see these texts when they lint other files. */
  showFiles(texts: [file: string, text: string][]): void {
    for (const [file, text] of texts) this.shown.set(file, text);
    this.shownStamp = this.shown.size > 0 ? shortHash([...this.shown].sort(), 32) : '';
  }

  /** The child answers in order, so these need not be waited for. */
  private sendShownFiles({ op, file, text }: LintRequest): void {
    if (op !== 'lint') return;
    for (const [other, otherText] of this.shown) {
      if (other === file || this.sent.get(other) === otherText) continue;
      this.sent.set(other, otherText);
      const request = this.requestFor('show', other, otherText);
      if (request) this.worker.ask(request).catch(() => this.sent.clear());
    }
    if (this.shown.has(file)) this.sent.set(file, text);
  }

  private requestFor(op: keyof Results, file: string, text: string): LintRequest | undefined {
    const { root, homes, rules } = this.options;
    const home = homes.of(file);
    if (home?.onlyAdopted && Object.keys(rules).length === 0) return undefined;
    return home && { op, setup: { root, rules, ...home }, file, text };
  }

  /** Runs `read` at a moment when the tracked files are as they were committed. */
  async whenIdle<Value>(read: () => Value): Promise<Value> {
    const idle = this.options.generators?.idle;
    await idle;
    return idle === this.options.generators?.idle ? read() : this.whenIdle(read);
  }

  /** A config is first loaded by itself. One that hangs then costs its time once, and is told from a rule that hangs on a file. */
  private loadConfig(request: LintRequest): Promise<unknown> {
    const key = JSON.stringify(request.setup);
    const load = (): Promise<unknown> =>
      this.whenIdle(() => this.worker.ask({ ...request, op: 'ignores', text: '' })).catch((error: unknown) => {
        if (error instanceof TimeoutError) throw new Error(`its config did not load: ${error.message}`);
        this.loading.delete(key);
        throw error;
      });
    if (!this.loading.has(key)) this.loading.set(key, load());
    return this.loading.get(key)!;
  }

  private async askChild(request: LintRequest, turn = 0): Promise<unknown> {
    try {
      if (request.op !== 'format') await this.loadConfig(request);
      return await this.whenIdle(() => {
        this.sendShownFiles(request);
        return this.worker.ask(request);
      });
    } catch (error) {
      this.sent.clear();
      // The child remembers an import that failed.
      const restart = (): void => this.worker.restart();
      const lacksAModule = request.op !== 'format' && LACKS_A_MODULE.test(messageOf(error));
      if (lacksAModule && (await this.options.generators?.attempt(request.setup.folder, turn, restart)))
        return this.askChild(request, turn + 1);
      this.toolFailures += 1;
      throw error;
    }
  }

  /** Typed rules never let go of a package's program, so a large monorepo would fill the heap. */
  private restartBetweenPackages(file: string): void {
    // Requests that are on their way would reach a new child without the shown texts.
    const isSafe = this.shown.size === 0 || this.worker.load === 0;
    if (!this.isBloated || !isSafe || this.options.homes.packageOf(file) === this.lastPackage) return;
    this.isBloated = false;
    this.sent.clear();
    this.worker.restart();
  }

  /** Nothing for a file that no config covers. */
  private async ask<Op extends keyof Results>(op: Op, file: string, text: string): Promise<Results[Op] | undefined> {
    const { lintCache } = this.options;
    const request = this.requestFor(op, file, text);
    if (!request) return undefined;
    const afresh = async (): Promise<LintReply<Results[Op]>> => {
      this.hasAsked = true;
      if (op === 'lint') this.restartBetweenPackages(file);
      const { isBloated = false, ...reply } = (await this.askChild(request)) as LintReply<Results[Op]>;
      if (op === 'lint') [this.isBloated, this.lastPackage] = [isBloated, this.options.homes.packageOf(file)];
      for (const seen of [reply.sees].flat()) this.seen.add(seen);
      return reply;
    };
    return lintCache ? lintCache.answer(request, this.shownStamp, afresh) : (await afresh()).result;
  }

  private explain(file: string, cause: unknown): LintOutcome {
    const { homes, rules } = this.options;
    const { why, error } = explainLintFailure(file, cause, homes.of(file)!.folder, rules);
    this.broken ??= error;
    return { kind: 'failed', why };
  }

  async lint(file: string, text: string): Promise<LintOutcome> {
    const outcome = await this.ask('lint', file, text).catch((error) => this.explain(file, error));
    if (outcome?.kind === 'linted') {
      this.engines.add(outcome.engine);
      this.idle = (this.idle ?? Object.keys(this.options.rules)).filter((ruleId) => !outcome.adopted.includes(ruleId));
    }
    const { hideIgnored: hide } = this.options;
    if (hide && outcome?.kind === 'failed') return { ...outcome, why: hide(outcome.why) };
    if (hide && outcome?.kind === 'linted')
      return { ...outcome, messages: outcome.messages.map((each) => ({ ...each, message: hide(each.message) })) };
    return outcome ?? { kind: 'ignored' };
  }

  /** Has the answer ready for a later `lint`. Typed rules would keep the text in place of the file's, so it is not for them. */
  lintAhead(file: string, text: string): void {
    if (this.options.lintCache && !this.seen.has('all')) this.ask('lint', file, text).catch(() => undefined);
  }

  async ignores(file: string): Promise<boolean> {
    return (await this.ask('ignores', file, '').catch(() => false)) ?? true;
  }

  /** The text as the repo's Prettier writes it. Nothing where the repo has none, ignores the file or cannot format it. */
  async format(file: string, text: string): Promise<string | undefined> {
    return (await this.ask('format', file, text).catch(() => null)) ?? undefined;
  }

  close(): Promise<void> {
    return this.worker.close();
  }
}
