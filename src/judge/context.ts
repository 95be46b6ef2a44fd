import type { Policy } from '../config/schema.js';
import type { Grader } from '../evidence/grader.js';
import type { Linter } from '../linter/linter.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import type { Bounds } from './fence.js';

/** The settings that a verdict depends on. They are plain data, because the verdict cache's key holds them. */
export interface JudgeOptions extends Bounds {
  /** Rules whose own fixer needs no comparison. */
  trustedRules: string[];
  flagOnlyRules: string[];
  policy?: Policy;
  typesAreChecked: boolean;
}

export interface JudgeTools {
  linter: Linter;
  grader: Grader;
}

export interface JudgeContext extends JudgeOptions, JudgeTools {
  isDeclined(finding: Finding): boolean;
  /** Refuses changed lines that the limits have no room for. */
  checkRoom(lines: number, reused?: boolean): Refusal | undefined;
}
