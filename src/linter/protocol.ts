import type { Rules } from '../config/schema.js';
import type { TextFix } from '../result/finding.js';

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
}

export type LintOutcome =
  | {
      kind: 'linted';
      messages: LintMessage[];
      /** How many messages disable comments hide. */
      silenced: number;
      /** Which of the rules to adopt applied. */
      adopted: string[];
      /** Such as "the repo's ESLint 9.39.1". */
      engine: string;
    }
  | { kind: 'ignored' }
  | { kind: 'failed'; why: string };

/** The folder that ESLint runs in for some files, and the kind of config that it finds there. */
export interface ConfigHome {
  folder: string;
  config: 'flat' | 'eslintrc' | 'none';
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

export interface LintReply<Result> {
  result: Result;
  /** The repo's other files that the result depends on: those that its config loads, or, as for typed rules, all. */
  sees: string[] | 'all';
  /** The child holds the programs of many packages, and a new one would need far less memory. */
  isBloated?: boolean;
}
