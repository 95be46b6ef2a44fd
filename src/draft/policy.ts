export interface DraftFacts {
  pull: 'none' | 'draft' | 'ready' | 'foreign';
  /** `shared` has a person's commits; `leftover` belongs to a pull request that was merged or closed. */
  branch: 'none' | 'leftover' | 'ours' | 'shared';
  base: 'merges' | 'conflicts' | 'rewritten';
  /** `inseparable`: an unticked fix cannot be reverted by a commit of its own. */
  unticked: 'none' | 'separable' | 'inseparable';
  isFull: boolean;
  /** A commit lacks the signature or the sign-off that the settings now ask for. */
  lacksSigning: boolean;
}

export const PAUSES = {
  foreign: "a pull request that is not nightmend's, or is aimed at another base, is open from this branch",
  ready: 'it is marked ready for review',
  full: 'it is at its size limit',
  conflicts: "it conflicts with the base branch, and holds a person's commits",
  rewritten: "the base branch was force-pushed, and the draft holds a person's commits",
  inseparable: "an unticked fix cannot be separated from later changes, and the draft holds a person's commits",
} as const;

export type Plan = { kind: 'start' | 'append' | 'rebuild' } | { kind: 'pause'; why: keyof typeof PAUSES };

/** The table in docs/the-draft.md. Only `start` and `rebuild` replace the branch. */
export function planDraft({ pull, branch, base, unticked, isFull, lacksSigning }: DraftFacts): Plan {
  if (pull === 'foreign' || pull === 'ready') return { kind: 'pause', why: pull };
  if (branch === 'none' || branch === 'leftover') return { kind: 'start' };
  const obstacle = base === 'merges' ? (unticked === 'inseparable' ? unticked : undefined) : base;
  if (obstacle) return branch === 'ours' ? { kind: 'rebuild' } : { kind: 'pause', why: obstacle };
  if (lacksSigning && branch === 'ours') return { kind: 'rebuild' };
  return isFull && pull === 'draft' && unticked === 'none' ? { kind: 'pause', why: 'full' } : { kind: 'append' };
}

/** A full draft takes no new fix, but still follows the base. */
export function mayPush(plan: Plan): boolean {
  return plan.kind !== 'pause' || plan.why === 'full';
}
