import type { Violation } from '../judge/policy.js';
import type { ReportedFinding } from '../result/finding.js';
import type { ModelUsage, Scan } from '../result/night.js';
import type { AddedComment, RaisedCount } from './added-debt.js';
import type { GrownFunction } from './what-is-new.js';

export interface ModelNote {
  file: string;
  line: number;
  text: string;
}

export interface CheckOutcome {
  command: string;
  passed: boolean;
  summary?: string;
}

/** What a pull request brings. */
export interface Observations {
  /** Those that it adds. `fixed` means that the patch has a fix. */
  findings: ReportedFinding[];
  /** The comments that silence which it adds, and the suppression counts that it raises. */
  comments: AddedComment[];
  suppressions: RaisedCount[];
  complex: GrownFunction[];
  violations: Omit<Violation, 'key'>[];
  checks: CheckOutcome[];
  /** Judged fixes, for `git apply` on the head. */
  patch: string;
  opinions: ModelNote[];
  skipped: Scan['skipped'];
  /** Why none of its code was run, if none was. */
  notRun?: string;
}

/** What `nightmend review --json` prints. */
export interface ReviewResult extends Observations {
  version: 1;
  pull: { number: number; url: string; base: string; head: string; isFork: boolean };
  threshold: number;
  comment: { action: 'posted' | 'updated' | 'unchanged' | 'none'; url?: string; body: string };
  model: ModelUsage;
  /** For the owner; they are not posted. */
  notes: string[];
  reportFolder: string;
}
