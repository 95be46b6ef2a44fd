import { Worker } from '../system/worker.js';
import type { Rules } from '../config/schema.js';
import type { TextFix } from '../result/finding.js';
import type { RunError } from '../system/errors.js';
import type { Confine } from '../system/sandbox.js';
import { environmentWithoutSecrets } from '../system/secrets.js';
import { SMALL_YOUNG_GENERATION } from '../system/v8-flags.js';
import type { LintCache } from './lint-cache.js';

export interface LintMessage {
  ruleId: string;
  message: string;
  severity: 'warning' | 'error';
  line: number;
  column: number;
  endLine?: number;
  endColumn?: number;
  fix?: TextFix;
  suggestions: TextFix[];
  /** The rule says that it only moves white space and punctuation. */
  layout: boolean;
  /** The repo's own config, without the rules to adopt, makes it an error. Only these count in its suppressions. */
  isOwnError?: boolean;
  /** The program that reports it, unless that is ESLint. */
  linter?: string;
}

export type LintOutcome =
  | {
      kind: 'linted';
      messages: LintMessage[];
      /** How many messages disable comments hide. */
      silenced: number;
      /** How many of the repo's own errors the rules to adopt hide. */
      hiddenErrors: number;
      /** The number of errors under the repo's own config, by rule. */
      ownErrors: Record<string, number>;
      /** The messages are good only for counting: they have no fixes, and their places are rough. */
      isOnlyCounted?: boolean;

      /** Such as "the repo's ESLint 9.39.1". */
      engine: string;
    }
  | { kind: 'ignored' }
  | { kind: 'failed'; why: string };

/** The repo's scripts that write code which its ESLint config loads. */
export interface Generators {
  /** Settles once none of them runs. Until then, they may have rewritten tracked files. */
  readonly idle: Promise<unknown>;
  /** Runs one round of the scripts for a config's folder, once, and then `afterwards`. False when no round is left. */
  attempt(folder: string, turn: number, afterwards: () => void): Promise<boolean>;
}

/** Where the repo's linters and its formatter run. They are the repo's code, so each gets a child without our secrets. */
export interface LintSite {
  root: string;
  tracked: string[];
  /** The rules to adopt. */
  rules: Rules;
  confine?: Confine;
  /** The Node that the repo's config and plugins expect. */
  node?: string;
  lintCache?: LintCache;
  generators?: Generators;
}

/** The texts that typed rules are to see in place of those on disk. `stamp` changes with them. */
export interface ShownTexts {
  readonly texts: ReadonlyMap<string, string>;
  readonly stamp: string;
}

/** One program that reports findings. */
export interface FindingSource {
  readonly name: string;
  /** Where the findings are only counted, it may give a quicker outcome that says so. */
  lint(file: string, text: string, shown: ShownTexts, isOnlyCounted?: boolean): Promise<LintOutcome>;
  ignores(file: string): Promise<boolean>;
  /** Whether it must start anew after this file changed on disk. `isSent`: it gets that file's text with the next question. */
  remembers(file: string, isSent: boolean): boolean;
  /** Its rules see other files, and it keeps the last text that it was given of each. */
  readonly isTyped: boolean;
  readonly notes: string[];
  /** The first failure that costs several files and not the night, such as that of a config below the root. */
  readonly broken: RunError | undefined;
  /** How many questions it failed to answer. */
  readonly toolFailures: number;
  close(): Promise<void>;
}

export function startChild<Request extends object>(
  script: string,
  { root, confine, node }: LintSite,
): Worker<Request, unknown> {
  return new Worker({
    script,
    cwd: root,
    confine,
    node,
    execArgv: SMALL_YOUNG_GENERATION,
    // Under CI=true, typescript-eslint would lint the file on disk instead of the text it is given.
    env: { ...environmentWithoutSecrets(), TSESTREE_SINGLE_RUN: 'false', DISABLE_V8_COMPILE_CACHE: '1' },
    // Typed rules build a whole TypeScript program before they answer for the first file.
    timeoutMs: 10 * 60_000,
  });
}

/** Runs `read` at a moment when the tracked files are as they were committed. */
export async function whenIdle<Value>(site: LintSite, read: () => Value): Promise<Value> {
  const idle = site.generators?.idle;
  await idle;
  return idle === site.generators?.idle ? read() : whenIdle(site, read);
}
