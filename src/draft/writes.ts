import type { FlaggedFinding } from '../result/finding.js';
import type { CheckReport } from '../result/night.js';
import { isWaiting } from '../result/reasons.js';
import type { Committed } from './commits.js';
import { changeSetsAmong } from './declines.js';
import { titleFor, type Contents } from './description.js';
import { MAX_IDS } from './marker.js';
import { PAUSES } from './policy.js';
import type { Start } from './prepare.js';
import type { Writes } from './publish.js';
import type { DraftContext, RemoteDraft } from './remote-draft.js';
import { filesOf, idsOf } from './trailers.js';

/** The night's results. */
export interface NightOutcome {
  start: Start;
  committed: Committed;
  flagged: FlaggedFinding[];
  checks: CheckReport[];
  scanned: string;
  /** Where the next night should look from, with and without work left over. */
  since: { ifUnfinished: string; ifFinished: string };
  /** Some fixes did not fit within the draft's limit. */
  ranOutOfRoom: boolean;
  /** Why there is no fix, for when there is none. */
  whyNothing: string;
}

function keptBranchFor({ base }: DraftContext, { isLeftover, holdsPersonsWork, tip }: RemoteDraft): string | undefined {
  return isLeftover && holdsPersonsWork ? `nightmend-kept/${base}-${tip!.slice(0, 8)}` : undefined;
}

export function contentsOf(
  context: DraftContext,
  draft: RemoteDraft,
  { start, committed, flagged, checks, scanned }: NightOutcome,
): Contents {
  const { forge, baseCommit } = context;
  const { declined, pendingRedo } = draft.declines;
  const renewed = new Set(idsOf(committed.fixes));
  const fixes = [
    ...start.active.filter(({ ids }) => !ids.some((id) => declined.has(id) || pendingRedo.has(id) || renewed.has(id))),
    ...committed.fixes,
  ];
  const edited = new Set(filesOf([...start.active, ...fixes]));
  return {
    fixes,
    flagged,
    declined,
    checks: committed.fixes.length > 0 ? checks : (draft.commits.findLast((commit) => commit.checks)?.checks ?? []),
    scanned,
    keptBranch: keptBranchFor(context, draft),
    linkToFix: ({ commit, file, line }) => forge?.link(commit, file, line),
    linkToFinding: ({ file, lineAfter }) =>
      forge?.link(edited.has(file) ? committed.head : baseCommit, file, lineAfter),
  };
}

function same(a: string[] = [], b: string[] = []): boolean {
  return a.toSorted().join() === b.toSorted().join();
}

/** Decides what to write, and writes nothing. */
export function planWrites(
  context: DraftContext,
  draft: RemoteDraft,
  outcome: NightOutcome,
  contents: Contents,
): Writes {
  const { open, marker: old, declines, commits } = draft;
  const {
    start: { plan, round },
    committed,
    flagged,
    since,
  } = outcome;
  if (plan.kind === 'pause') {
    const needsPerson = plan.why === 'conflicts' || plan.why === 'rewritten' || plan.why === 'inseparable';
    // The same pause keeps the same key until nightmend writes again.
    const storedName = plan.why === 'inseparable' ? 'tangled' : plan.why;
    const comment = needsPerson && open ? { key: `${storedName}-${round}`, obstacle: plan.why } : undefined;
    return { action: 'paused', why: PAUSES[plan.why], comment };
  }

  const proposed = idsOf(contents.fixes);
  const declined = [...declines.declined].filter((id) => !declines.onRecord.has(id));
  const changeSets = changeSetsAmong(declines, declined);
  // Without them, each finding of a change set has to be ticked.
  const keepsChangeSets = changeSets.length > 0 && declined.length + changeSets.flat().length <= MAX_IDS / 2;
  const room = Math.max(MAX_IDS - declined.length - (keepsChangeSets ? changeSets.flat().length : 0), 0);
  const marker = {
    round: committed.count > 0 ? round : round - 1,
    since: flagged.some(({ reason }) => isWaiting(reason)) ? since.ifUnfinished : since.ifFinished,
    proposed: proposed.slice(0, room),
    partial: proposed.length > room || undefined,
    declined,
    changeSets: keepsChangeSets ? changeSets : undefined,
    restored: [...declines.restored],
    owed: [...declines.pendingRedo].filter((id) => !proposed.includes(id)),
    title: titleFor(contents.fixes),
  };

  if (committed.isEmpty || (!open && proposed.length === 0)) {
    if (!open) return { action: 'none', why: outcome.whyNothing };
    // It keeps the old list, by which a later night knows the branch for this pull request's.
    const closing = {
      ...marker,
      proposed: idsOf(draft.active).slice(0, room),
      title: old?.title ?? marker.title,
      closedByUs: true,
    };
    return {
      action: 'closed',
      why: 'nothing is left of its diff',
      text: { contents: { ...contents, fixes: [] }, marker: closing },
    };
  }
  const text = { contents, marker };
  const push = committed.count > 0 ? { head: committed.head, keepAs: contents.keptBranch } : undefined;
  if (!open) return { action: 'opened', push, text };
  if (push) return { action: plan.kind === 'append' ? 'appended' : 'rebuilt', push, text };

  const isListed = (['proposed', 'declined', 'restored', 'owed'] as const).every((key) =>
    same(old?.[key], marker[key]),
  );
  const isStale = !old || old.closedByUs || !isListed || commits.some((commit) => (commit.round ?? 0) > old.round);
  return {
    ...(outcome.ranOutOfRoom
      ? { action: 'paused', why: PAUSES.full }
      : { action: 'unchanged', why: 'nothing new to fix' }),
    text: isStale ? text : undefined,
  };
}
