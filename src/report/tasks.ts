import { z } from 'zod';
import type { Proposal } from '../result/proposal.js';
import { REASONS, type Reason } from '../result/reasons.js';
import { groupBy } from '../system/lists.js';
import type { CountedCause } from './causes.js';
import { byPriority, isLikelyBug } from './priority.js';

export const StoredFlagged = z.object({
  status: z.literal('flagged'),
  id: z.string(),
  file: z.string(),
  line: z.number(),
  column: z.number().optional(),
  ruleId: z.string(),
  message: z.string(),
  function: z.string().nullish(),
  complexity: z.number().nullish(),
  reason: z.string(),
  detail: z.string().optional(),
  isNew: z.boolean().optional(),
  proposal: z.string().optional(),
  linter: z.string().optional(),
  cause: z.object({ file: z.string(), line: z.number(), what: z.string() }).optional(),
  bug: z.string().optional(),
});
export type StoredFlagged = z.infer<typeof StoredFlagged>;

export interface Task extends Omit<StoredFlagged, 'status'> {
  isLikelyBug: boolean;
  /** Tasks with one cause share this number, and are listed together. */
  group: number;
  why: string;
  tried: string;
}

/** A run that the tasks come from. */
export interface TaskSource {
  time: string;
  dryRun: boolean;
  base: string;
  commit: string;
  scope: string;
  files: number;
  skipped: number;
  fixed: number;
  draftBranch?: string;
  reportFolder: string;
}

/** What `tasks --json` prints. */
export interface TaskList {
  version: 1;
  repo: string;
  runs: TaskSource[];
  notes: string[];
  /** The largest first. */
  causes: CountedCause[];
  /** Those that wait for a decision. */
  proposals: Proposal[];
  tasks: Task[];
}

const TRIED: Record<Reason, string> = {
  'changes-behaviour': 'A fix, which the judge refused because the code would behave differently',
  'fails-checks': "A fix, which passed the judge and was dropped when the repo's checks failed",
  'breaks-policy': 'A fix, which the policy check refused',
  'too-complex': 'Nothing, since nightmend does not edit the code of a complex function',
  'no-evidence': 'A fix, which may be right, but the judge could not show that it behaves the same',
  'adds-type-error': "A fix, which the compiler's check refused",
  'adds-finding': 'A fix, after which the linter reported something new',
  'unsafe-edit': 'A fix, which changed more than an unattended edit may',
  'needs-decision': 'No edit, since the code does not show which fix is right',
  'model-failed': 'A model was asked, and gave no fix that the judge accepts',
  'module-level': 'No edit, since nightmend makes few kinds of edit outside functions',
  unmeasured: 'Nothing, since nightmend edits only what it can measure',
  declined: 'A fix was offered in the draft, and a person turned it down',
  'model-unavailable': 'The linter and the recipes have no fix, and no model was available',
  'over-limit': 'No fix was finished within the limits; a later night will try',
  'draft-paused': 'Nothing yet; a night will try once the draft is no longer paused',
};

/** The findings of a complex function all wait for the same thing: that someone simplifies it. */
export function isCausedByFunction(finding: Pick<Task, 'reason' | 'ruleId' | 'function'>): boolean {
  return finding.reason === 'too-complex' && Boolean(finding.function) && !isLikelyBug(finding);
}

function groupOf(finding: StoredFlagged): string {
  const { file, function: fn, ruleId, reason } = finding;
  return JSON.stringify(isCausedByFunction(finding) ? [file, fn, reason] : [ruleId, reason]);
}

/** In the pull request's order, with the findings of one cause together. Apart from bugs, the largest group is first. */
export function toTasks(flagged: StoredFlagged[]): Task[] {
  const ranks = groupBy(byPriority(flagged), (finding) => `${isLikelyBug(finding)} ${Boolean(finding.isNew)}`);
  const groups = [...ranks.values()].flatMap((findings) => {
    const causes = [...groupBy(findings, groupOf).values()];
    return isLikelyBug(findings[0]!) ? causes : causes.sort((a, b) => b.length - a.length);
  });
  return groups.flatMap((findings, index) =>
    findings.map((finding) => {
      const reason = finding.reason as Reason;
      const isKnown = Object.hasOwn(REASONS, reason);
      return {
        ...finding,
        detail: finding.bug ?? finding.detail,
        isLikelyBug: isLikelyBug(finding),
        group: index + 1,
        why: isKnown ? REASONS[reason] : 'This version of nightmend does not know the reason',
        tried: isKnown ? TRIED[reason] : 'Not known',
      };
    }),
  );
}
