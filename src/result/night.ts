import type { ReportedFinding } from './finding.js';
import type { Proposal } from './proposal.js';

export const RED_CAUSES = ['timed-out', 'could-not-run'] as const;

export interface CheckReport {
  command: string;
  /** `no-new-errors`: red before and after, with no type error added. `already-red` vouches for nothing. */
  outcome: 'passed' | 'no-new-errors' | 'already-red';
  /** Why an `already-red` check gave no result at all. */
  cause?: (typeof RED_CAUSES)[number];
}

export type DraftAction = 'opened' | 'appended' | 'rebuilt' | 'closed' | 'unchanged' | 'paused' | 'none';

export interface DraftReport {
  action: DraftAction;
  /** What a dry run would have done. */
  planned?: DraftAction;
  why?: string;
  number?: number;
  url?: string;
  branch: string;
  commits: number;
  title?: string;
  body?: string;
}

export interface ModelUsage {
  calls: number;
  promptTokens: number;
  completionTokens: number;
  name?: string;
  /** What was sent to the cloud model, if anything. The audit log has the text itself. */
  cloud?: SentToCloud;
}

export interface SentToCloud {
  baseUrl: string;
  name: string;
  requests: number;
  characters: number;
  /** The ids of the functions that it was shown. */
  functions: string[];
  /** The tool calls whose results it was shown. */
  reads: string[];
}

export interface Scan {
  base: string;
  commit: string;
  /** Reads after "N files", as in "changed since v2.3.0". */
  scope: string;
  files: number;
  eslint?: string;
  skipped: { file: string; why: string }[];
}

export interface DebtCounts {
  /** Findings on the base branch. */
  before: number;
  /** Findings once the draft is merged, with the fixes of earlier nights. */
  after: number;
}

export interface Debt extends DebtCounts {
  /**
   * `repo`: every file was linted. Else the time ran out, or a project was not installed. `suppressions`: the suppressions
   * file gives the counts of the other files. `swept-files`: nothing is known of them.
   */
  counted: 'repo' | 'suppressions' | 'swept-files';
  /** Only this folder is counted, since the run was for it alone. */
  folder?: string;
  /** Disable and `@ts-` comments that silence something. They are not among the findings. */
  comments: DebtCounts;
  /** The largest first. */
  rules: (DebtCounts & { ruleId: string })[];
  /** The base branch's count on an earlier day (YYYY-MM-DD), to compare with `before`. */
  trend?: { date: string; count: number };
  /** How many more findings a setting, such as `scope: "backlog"`, would let nightmend try. The largest first. */
  reach: { setting: string; findings: number }[];
}

/** What `--json` prints, and what every other report is made from. */
export interface NightResult {
  version: 1;
  repo: string;
  dryRun: boolean;
  scan: Scan;
  findings: ReportedFinding[];
  /** Those that clear the most come first. */
  proposals: Proposal[];
  /** Missing in reports of earlier versions. */
  debt?: Debt;
  checks: CheckReport[];
  draft: DraftReport;
  model: ModelUsage;
  notes: string[];
  /** Where this run's report, patch and audit log are kept. */
  reportFolder: string;
}

export type Progress = (step: string, text: string) => void;
