import type { Rules } from '../../config/schema.js';
import type { LintOutcome } from '../source.js';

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
  | 'ignore-pattern'
  | 'report-unused-disable-directives-severity';
type Switch =
  'no-eslintrc' | 'no-config-lookup' | 'no-ignore' | 'no-inline-config' | 'report-unused-disable-directives';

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
  /** A folder below `folder` that has a config of its own. */
  nestedConfig?: string;
}

export interface LinterSetup extends ConfigHome {
  root: string;
  rules: Rules;
}

export interface Results {
  /** `adopted`: which of the rules to adopt applied. */
  lint: LintOutcome & { adopted?: string[] };
  /** Has typed rules take this text for the file from now on. */
  show: null;
  ignores: boolean;
}

export interface LintRequest {
  op: keyof Results;
  setup: LinterSetup;
  file: string;
  text: string;
}
