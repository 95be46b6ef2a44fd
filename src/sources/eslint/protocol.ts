import type { Rules } from '../../config/schema.js';
import type { TextFix } from '../../result/finding.js';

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
}

export type LintOutcome =
  | {
      kind: 'linted';
      messages: LintMessage[];
      /** How many messages disable comments hide, and how many of the repo's own errors the rules to adopt hide. */
      silenced: number;
      /** The number of errors under the repo's own config, by rule. */
      ownErrors: Record<string, number>;
      /** Which of the rules to adopt applied. */
      adopted: string[];
      /** Such as "the repo's ESLint 9.39.1". */
      engine: string;
    }
  | { kind: 'ignored' }
  | { kind: 'failed'; why: string };

type TextFlag =
  | 'config'
  | 'ext'
  | 'flag'
  | 'rule'
  | 'global'
  | 'env'
  | 'parser'
  | 'parser-options'
  | 'plugin'
  | 'rulesdir'
  | 'resolve-plugins-relative-to'
  | 'ignore-path'
  | 'ignore-pattern';
type Switch = 'no-eslintrc' | 'no-config-lookup' | 'no-ignore' | 'no-inline-config';

/** What a lint script gives ESLint: its command line's options by name, and environment variables. */
export type EslintFlags = Partial<
  Record<TextFlag, string[]> & Record<Switch, true> & { variables: Record<string, string> }
>;

/** The folder that ESLint runs in for some files, and the kind of config that it finds there. */
export interface ConfigHome {
  folder: string;
  /** `named` is one that only the lint script names. ESLint's version decides its kind. */
  config: 'flat' | 'eslintrc' | 'named' | 'none';
  /** The repo has another linter, so the bundled config turns on no rule of its own. */
  onlyAdopted?: boolean;
  flags?: EslintFlags;
}

export interface LinterSetup extends ConfigHome {
  root: string;
  rules: Rules;
}

export interface Results {
  lint: LintOutcome;
  /** Has typed rules take this text for the file from now on. */
  show: null;
  ignores: boolean;
  format: string | null;
}

export interface LintRequest {
  op: keyof Results;
  setup: LinterSetup;
  file: string;
  text: string;
}

/** Prefixes in `sees`, for what is not one file's content. */
export const SEEN = { exists: '\0exists:', namesUnder: '\0names:', contentsEndingIn: '\0contents:' };

export interface LintReply<Result> {
  result: Result;
  /** The repo's other files that the result depends on: those that its config loads or reads (see `SEEN`), or, as for typed rules, all. */
  sees: string[] | 'all';
  /** The child holds the programs of many packages, and a new one would need far less memory. */
  isBloated?: boolean;
}
