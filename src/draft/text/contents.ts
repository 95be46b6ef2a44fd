import type { FlaggedFinding } from '../../result/finding.js';
import type { CheckReport, Debt } from '../../result/night.js';
import type { Proposal, ProposalFacts } from '../../result/proposal.js';
import type { LastVerdict } from '../records/last-verdict.js';
import type { ActiveFix } from '../records/trailers.js';

export interface Contents {
  fixes: ActiveFix[];
  flagged: FlaggedFinding[];
  checks: CheckReport[];
  /** The base branch's commit tonight. */
  baseCommit?: string;
  /** Missing where every fix is tonight's. */
  verdict?: LastVerdict;
  /** Such as "14 files changed since v2.3.0". */
  scanned: string;
  /** The tag since which findings count as new. */
  tag?: string;
  debt?: Debt;
  declinedRules?: string[];
  proposals?: Proposal[];
  /** The proposals that are accepted by a tick or by `--accept`. */
  accepted?: readonly ProposalFacts[];
  linkToPlace?(place: { file: string; line: number }): string | undefined;
  /** Where a person's commits from an earlier draft were kept. */
  keptBranch?: string;
  /** Fixes that were unticked in an earlier pull request and merged, and that this one takes out. */
  takenOut?: { number: number; fixes: ActiveFix[] };
  linkToFix(fix: ActiveFix): string | undefined;
  linkToFinding(finding: FlaggedFinding): string | undefined;
}
