import type { Author, Evidence, TypeLabel } from '../result/fix-labels.js';
import type { CheckReport } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import { unique } from '../system/lists.js';

export function authorName({ by, linter = 'ESLint' }: { by: Author; linter?: string }): string {
  return { eslint: linter, recipe: 'a recipe', model: 'the model' }[by];
}

/** As in "3 oxlint fixes". */
export function linterOf(items: { linter?: string }[]): string {
  const [only = 'ESLint', other] = unique(items.map(({ linter = 'ESLint' }) => linter));
  return other ? 'lint' : only;
}

const CHECK_OUTCOMES: Record<CheckReport['outcome'], string> = {
  passed: 'passes',
  'no-new-errors': 'was already failing, and has no new type error',
  'already-red': 'was already failing, so it says nothing about the fixes',
};

export function checkOutcome({ command, outcome, cause }: CheckReport): string {
  if (!cause && outcome === 'no-new-errors' && /lint\b/.test(command))
    return 'was already failing, and has no new error';
  if (!cause) return CHECK_OUTCOMES[outcome];
  return `${cause === 'timed-out' ? 'timed out' : 'could not run'}, so it says nothing about the fixes`;
}

/** Each reads after a count, as in "3 outside functions". */
export const REASON_LABELS: Record<Reason, string> = {
  'changes-behaviour': 'would change behaviour',
  'fails-checks': 'would fail the checks',
  'breaks-policy': 'would break the policy',
  'too-complex': 'in complex functions',
  'no-evidence': 'not shown to be safe',
  'adds-type-error': 'would break or weaken a type',
  'adds-finding': 'would add a finding',
  'unsafe-edit': 'with no safe edit',
  'needs-decision': 'for a person to decide',
  'model-failed': 'not solved by the model',
  'module-level': 'outside functions',
  unmeasured: 'not measured',
  declined: 'declined',
  'model-unavailable': 'waiting for a model',
  'over-limit': 'left for a later night',
  'draft-paused': 'waiting while paused',
};

export const EVIDENCE_MEANINGS: Record<Evidence, string> = {
  identical: 'before and after compile and minify to the same code',
  compared: 'both versions ran on the same generated inputs, reached every changed branch, and agreed',
  analysed: 'the compiler shows that nothing uses or can observe what was removed or moved',
  checked: "only lint, types and the repo's checks vouch for it; it is the linter's own fix for a trusted rule",
  accepted: "lint, types and the repo's checks pass; the rest is the proposal that was accepted",
};

export const LABEL_MEANINGS: Record<TypeLabel, string> = {
  inferred: 'the compiler derives the type from typed code',
  unknown: 'nothing is assumed, which is safe but tells a reader little',
  claimed: 'the value arrives untyped, so nothing checks the type; it says no more than the code already assumes',
};
