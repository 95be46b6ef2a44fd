import path from 'node:path';
import { isSweptType } from '../../frameworks/file-types.js';
import { messageOf, type RunError } from '../../system/errors.js';
import { readIfThere } from '../../system/files.js';
import { TimeoutError } from '../../system/time-limit.js';
import { Worker } from '../../system/worker.js';
import { isLintSetting, standsFor, type LintReply } from '../lint-cache.js';
import {
  startChild,
  whenIdle,
  type FindingSource,
  type LintOutcome,
  type LintSite,
  type ShownTexts,
} from '../source.js';
import { ConfigHomes } from './config-homes.js';
import { explainLintFailure } from './lint-failure.js';
import type { LintRequest, Results } from './protocol.js';

const LACKS_A_MODULE = /Cannot find (module|package)|Failed to load (config|plugin|parser)/;

/** The repo's ESLint. Its child starts with the first question that no earlier night has answered. */
export class Eslint implements FindingSource {
  readonly name = 'ESLint';
  private readonly worker: Worker<LintRequest, unknown>;
  private readonly homes: ConfigHomes;
  private readonly seen = new Set<string>();
  /** The shown texts that the child has seen last. */
  private readonly sent = new Map<string, string>();
  /** By config. It stays rejected for one that hung. */
  private readonly loading = new Map<string, Promise<unknown>>();
  private lastPackage: string | undefined;
  private isBloated = false;
  private idle: string[] | undefined;
  broken: RunError | undefined;
  toolFailures = 0;

  constructor(private readonly options: LintSite) {
    this.worker = startChild('dist/src/sources/eslint/child.js', options);
    this.homes = new ConfigHomes(options.root, options.tracked);
  }

  get isTyped(): boolean {
    return this.seen.has('all');
  }

  /** Says so, where the repo lints with Biome alone. */
  private get otherLinterNote(): string | undefined {
    const {
      homes,
      options: { rules },
    } = this;
    if (homes.otherLinter !== 'Biome') return undefined;
    const effect =
      Object.keys(rules).length > 0
        ? 'Only the ESLint rules under "rules" were applied.'
        : 'Nothing was linted or fixed. To have ESLint rules applied all the same, name them under "rules" in the nightmend config.';
    return `This repo lints with ${homes.otherLinter}, and nightmend works only with ESLint and oxlint. ${effect}`;
  }

  get notes(): string[] {
    const idle = (this.idle ?? []).map(
      (ruleId) =>
        `"${ruleId}" under "rules" applied to no file, because the repo's ESLint config does not load its plugin for any of the swept files.`,
    );
    return this.otherLinterNote ? [this.otherLinterNote, ...idle] : idle;
  }

  remembers(file: string, isSent: boolean): boolean {
    return (
      isLintSetting(file) ||
      [...this.seen].some((seen) => standsFor(seen, file)) ||
      (!isSent && this.isTyped && (isSweptType(file) || file.endsWith('.json')))
    );
  }

  /** The child answers in order, so these need not be waited for. */
  private sendShownFiles({ file, text }: LintRequest, shown: ShownTexts['texts']): void {
    const send = (other: string, otherText: string): void => {
      const request = other !== file && this.requestFor('show', other, otherText);
      if (request) this.worker.ask(request).catch(() => this.sent.clear());
    };
    for (const other of this.sent.keys())
      if (!shown.has(other) && this.sent.delete(other))
        send(other, readIfThere(path.join(this.options.root, other)) ?? '');
    for (const [other, otherText] of shown) {
      if (this.sent.get(other) !== otherText) send(other, otherText);
      this.sent.set(other, otherText);
    }
    if (shown.has(file)) this.sent.set(file, text);
  }

  private requestFor(op: keyof Results, file: string, text: string): LintRequest | undefined {
    const { root, rules } = this.options;
    const home = this.homes.of(file);
    if (home?.onlyAdopted && Object.keys(rules).length === 0) return undefined;
    return home && { op, setup: { root, rules, ...home }, file, text };
  }

  /** A config is first loaded by itself. One that hangs then costs its time once, and is told from a rule that hangs on a file. */
  private loadConfig(request: LintRequest): Promise<unknown> {
    const key = JSON.stringify(request.setup);
    const load = (): Promise<unknown> =>
      whenIdle(this.options, () => this.worker.ask({ ...request, op: 'ignores', text: '' })).catch((error: unknown) => {
        if (error instanceof TimeoutError) throw new Error(`its config did not load: ${error.message}`);
        this.loading.delete(key);
        throw error;
      });
    if (!this.loading.has(key)) this.loading.set(key, load());
    return this.loading.get(key)!;
  }

  private async askChild(request: LintRequest, shown: ShownTexts | undefined, turn = 0): Promise<unknown> {
    try {
      await this.loadConfig(request);
      return await whenIdle(this.options, () => {
        if (shown) this.sendShownFiles(request, shown.texts);
        return this.worker.ask(request);
      });
    } catch (error) {
      this.sent.clear();
      // The child remembers an import that failed.
      const restart = (): void => this.worker.restart();
      const lacksAModule = LACKS_A_MODULE.test(messageOf(error));
      if (lacksAModule && (await this.options.generators?.attempt(request.setup.folder, turn, restart)))
        return this.askChild(request, shown, turn + 1);
      this.toolFailures += 1;
      throw error;
    }
  }

  /** Typed rules never let go of a package's program, so a large monorepo would fill the heap. */
  private restartBetweenPackages(file: string, shown: ShownTexts['texts']): void {
    // Requests that are on their way would reach a new child without the shown texts.
    const isSafe = shown.size === 0 || this.worker.load === 0;
    if (!this.isBloated || !isSafe || this.homes.packageOf(file) === this.lastPackage) return;
    this.isBloated = false;
    this.sent.clear();
    this.worker.restart();
  }

  /** Returns `undefined` for a file that no config covers. */
  private async ask<Op extends keyof Results>(
    op: Op,
    file: string,
    text: string,
    shown?: ShownTexts,
  ): Promise<Results[Op] | undefined> {
    const { lintCache } = this.options;
    const request = this.requestFor(op, file, text);
    if (!request) return undefined;
    const afresh = async (): Promise<LintReply<Results[Op]>> => {
      if (shown) this.restartBetweenPackages(file, shown.texts);
      const { isBloated = false, ...reply } = (await this.askChild(request, shown)) as LintReply<Results[Op]>;
      if (op === 'lint') [this.isBloated, this.lastPackage] = [isBloated, this.homes.packageOf(file)];
      for (const seen of [reply.sees].flat()) this.seen.add(seen);
      return reply;
    };
    return lintCache ? lintCache.answer(request, shown?.stamp ?? '', afresh) : (await afresh()).result;
  }

  private explain(file: string, cause: unknown): LintOutcome {
    const {
      homes,
      options: { rules },
    } = this;
    const { why, error } = explainLintFailure(file, cause, homes.of(file)!.folder, rules);
    this.broken ??= error;
    return { kind: 'failed', why };
  }

  async lint(file: string, text: string, shown: ShownTexts): Promise<LintOutcome> {
    const outcome: Results['lint'] | undefined = await this.ask('lint', file, text, shown).catch((error) =>
      this.explain(file, error),
    );
    const { adopted } = outcome ?? {};
    if (adopted)
      this.idle = (this.idle ?? Object.keys(this.options.rules)).filter((ruleId) => !adopted.includes(ruleId));
    return outcome ?? { kind: 'ignored' };
  }

  async ignores(file: string): Promise<boolean> {
    return (await this.ask('ignores', file, '').catch(() => false)) ?? true;
  }

  close(): Promise<void> {
    return this.worker.close();
  }
}
