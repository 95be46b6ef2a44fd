import type { CheckReport, FlaggedFinding } from '../result/night.js';
import { isWaiting } from '../result/reasons.js';
import type { Committed } from './commits.js';
import { titleFor, type Contents } from './description.js';
import { MOST_IDS } from './marker.js';
import { PAUSES } from './policy.js';
import type { Start } from './prepare.js';
import type { Writes } from './publish.js';
import type { DraftSite, RemoteDraft } from './remote-draft.js';
import { idsOf } from './trailers.js';

/** What the night came to. */
export interface Outcome {
  start: Start;
  committed: Committed;
  flagged: FlaggedFinding[];
  checks: CheckReport[];
  scanned: string;
  /** Where the next night should look from, with and without work left over. */
  since: { ifUnfinished: string; ifFinished: string };
  /** Fixes were turned away for want of room in the draft. */
  ranOutOfRoom: boolean;
  /** Why there is no fix, for when there is none. */
  whyNothing: string;
}

function keptBranchFor({ base }: DraftSite, { isLeftover, holdsPersonsWork, tip }: RemoteDraft): string | undefined {
  return isLeftover && holdsPersonsWork ? `nightmend-kept/${base}-${tip!.slice(0, 8)}` : undefined;
}

export function contentsOf(
  site: DraftSite,
  draft: RemoteDraft,
  { start, committed, flagged, checks, scanned }: Outcome,
): Contents {
  const { forge, baseCommit } = site;
  const { declined, owed } = draft.refusals;
  const renewed = new Set(idsOf(committed.fixes));
  const fixes = [
    ...start.standing.filter(({ ids }) => !ids.some((id) => declined.has(id) || owed.has(id) || renewed.has(id))),
    ...committed.fixes,
  ];
  const edited = new Set([...start.standing, ...fixes].map(({ file }) => file));
  return {
    fixes,
    flagged,
    checks: committed.fixes.length > 0 ? checks : (draft.commits.findLast((commit) => commit.checks)?.checks ?? []),
    scanned,
    keptBranch: keptBranchFor(site, draft),
    linkToFix: ({ commit, file, line }) => forge?.link(commit, file, line),
    linkToFinding: ({ file, lineAfter }) =>
      forge?.link(edited.has(file) ? committed.head : baseCommit, file, lineAfter),
  };
}

function same(a: string[] = [], b: string[] = []): boolean {
  return a.toSorted().join() === b.toSorted().join();
}

/** Decides what to write, and writes nothing. */
export function planWrites(site: DraftSite, draft: RemoteDraft, outcome: Outcome, contents: Contents): Writes {
  const { open, marker: old, refusals, commits } = draft;
  const {
    start: { plan, round },
    committed,
    flagged,
    since,
  } = outcome;
  if (plan.kind === 'pause') {
    const needsPerson = plan.why === 'conflicts' || plan.why === 'rewritten' || plan.why === 'tangled';
    // The same pause keeps the same key until nightmend writes again.
    const comment = needsPerson && open ? { key: `${plan.why}-${round}`, obstacle: plan.why } : undefined;
    return { action: 'paused', why: PAUSES[plan.why], comment };
  }

  const proposed = idsOf(contents.fixes);
  const declined = [...refusals.declined].filter((id) => !refusals.onRecord.has(id));
  const room = Math.max(MOST_IDS - declined.length, 0);
  const marker = {
    round: committed.count > 0 ? round : round - 1,
    since: flagged.some(({ reason }) => isWaiting(reason)) ? since.ifUnfinished : since.ifFinished,
    proposed: proposed.slice(0, room),
    partial: proposed.length > room || undefined,
    declined,
    restored: [...refusals.restored],
    owed: [...refusals.owed].filter((id) => !proposed.includes(id)),
    title: titleFor(contents.fixes),
  };

  if (committed.isEmpty || (!open && proposed.length === 0)) {
    if (!open) return { action: 'none', why: outcome.whyNothing };
    // It keeps the old list, by which a later night knows the branch for this pull request's.
    const closing = {
      ...marker,
      proposed: idsOf(draft.standing).slice(0, room),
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
