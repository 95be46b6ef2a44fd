import type { Rules } from '../config/schema.js';

export interface TextFix {
  range: [number, number];
  text: string;
}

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
      /** How many messages disable comments hide. */ silenced: number;
      /** Which of the rules to adopt applied. */ adopted: string[];
    }
  | { kind: 'ignored' }
  | { kind: 'failed'; why: string };

export interface LinterSetup {
  root: string;
  rules: Rules;
  config: 'flat' | 'eslintrc' | 'none';
}

export interface LinterInfo {
  version: string;
  bundled: boolean;
  prettier: boolean;
}

export type LintRequest = { setup: LinterSetup } & (
  { op: 'open' } | { op: 'lint' | 'format'; file: string; text: string }
);
