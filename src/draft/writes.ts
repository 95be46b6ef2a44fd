import { waiting } from '../report/proposals.js';
import type { FlaggedFinding } from '../result/finding.js';
import type { CheckReport, Debt } from '../result/night.js';
import type { Proposal } from '../result/proposal.js';
import { isWaiting } from '../result/reasons.js';
import type { Committed } from './commit/commits.js';
import type { DraftContext } from './context.js';
import { declinesComment, StoredProposal, type DeclineRecord } from './declines/decline-record.js';
import { declinesToRecord, isDeclinedFix, keysOf, placesFor } from './declines/declines.js';
import { mayPush, PAUSES } from './policy.js';
import type { Start } from './prepare.js';
import type { Writes } from './publish.js';
import { MAX_IDS, type DebtRecord } from './records/marker.js';
import type { RemoteDraft } from './records/remote-draft.js';
import { filesOf, idsOf, type ActiveFix } from './records/trailers.js';
import { readRuleBoxes } from './text/boxes.js';
import type { Contents } from './text/contents.js';
import { showsVerdict, titleFor } from './text/description.js';

/** The night's results. */
export interface NightOutcome {
  start: Start;
  committed: Committed;
  flagged: FlaggedFinding[];
  proposals: Proposal[];
  checks: CheckReport[];
  scanned: string;
  tag: string | undefined;
  debt: Debt;
  debtRecord: DebtRecord | undefined;
  /** Where the next night should look from, with and without work left over. */
  since: { ifUnfinished: string; ifFinished: string };
  /** Some fixes did not fit within the draft's limit. */
  ranOutOfRoom: boolean;
  /** Why there is no fix, for when there is none. */
  whyNothing: string;
  /** What the owner can do to get more fixes. */
  hint: string | undefined;
}

function keptBranchFor({ base }: DraftContext, { isLeftover, holdsPersonsWork, tip }: RemoteDraft): string | undefined {
  return isLeftover && holdsPersonsWork ? `nightmend-kept/${base}-${tip!.slice(0, 8)}` : undefined;
}

/** The fixes of earlier nights that the draft still proposes. */
function earlierFixes({ declines }: RemoteDraft, start: Start, committed: Committed): ActiveFix[] {
  const renewed = new Set(idsOf(committed.fixes));
  return start.active.filter(
    (fix) => !isDeclinedFix(declines, fix) && !fix.ids.some((id) => declines.toRemake.has(id) || renewed.has(id)),
  );
}

function takenOutBy(
  { mergedUnticked, commits, isLeftover }: RemoteDraft,
  { revert, plan }: Start,
): Contents['takenOut'] {
  const isOnBranch = !isLeftover && plan.kind !== 'rebuild' && commits.some(({ undoes }) => undoes);
  return (revert?.undoes ?? isOnBranch) ? mergedUnticked : undefined;
}

export function contentsOf(
  context: DraftContext,
  draft: RemoteDraft,
  { start, committed, flagged, proposals, checks, scanned, tag, debt }: NightOutcome,
): Contents {
  const { forge, baseCommit } = context;
  const fixes = [...earlierFixes(draft, start, committed), ...committed.fixes];
  const edited = new Set(filesOf([...start.active, ...fixes]));
  return {
    fixes,
    flagged,
    checks: committed.fixes.length > 0 ? checks : (start.verdict?.checks ?? []),
    baseCommit,
    verdict: start.verdict,
    scanned,
    tag,
    debt,
    declinedRules: [...draft.declines.rules.now].sort(),
    proposals,
    accepted: draft.declines.acceptances.recorded,
    linkToPlace: ({ file, line }) => forge?.link(edited.has(file) ? committed.head : baseCommit, file, line),
    keptBranch: keptBranchFor(context, draft),
    takenOut: takenOutBy(draft, start),
    linkToFix: ({ commit, file, line }) => forge?.link(commit, file, line),
    linkToFinding: ({ file, lineAfter }) =>
      forge?.link(edited.has(file) ? committed.head : baseCommit, file, lineAfter),
  };
}

function same(a: string[] = [], b: string[] = []): boolean {
  return a.toSorted().join() === b.toSorted().join();
}

/** A comment with the record, if tonight found one that neither a commit nor an earlier night has recorded. */
function copyOf(draft: RemoteDraft, round: number, record: DeclineRecord, isPushed: boolean): string | undefined {
  const knownRules = (draft.marker ?? draft.copy)?.declinedRules ?? [];
  const hasNewRule = !isPushed && record.declinedRules?.some((rule) => !knownRules.includes(rule));
  const recorded = new Set([...idsOf(draft.active), ...((draft.marker ?? draft.copy)?.declined ?? [])]);
  const proposed = new Set(draft.marker?.proposed);
  const isTakenBack =
    !isPushed &&
    (draft.marker ?? draft.copy)?.accepted?.some(({ id }) => !record.accepted?.some((kept) => kept.id === id));
  return hasNewRule || isTakenBack || record.declined.some((key) => proposed.has(key) && !recorded.has(key))
    ? declinesComment(round, record)
    : undefined;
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
  // A full draft takes no new fix, but its text still follows the base.
  if (plan.kind === 'pause' && !mayPush(plan)) {
    const needsPerson = plan.why === 'conflicts' || plan.why === 'rewritten' || plan.why === 'inseparable';
    // The same pause keeps the same key until nightmend writes again.
    const storedName = plan.why === 'inseparable' ? 'tangled' : plan.why;
    const comment = needsPerson && open ? { key: `${storedName}-${round}`, obstacle: plan.why } : undefined;
    return { action: 'paused', why: PAUSES[plan.why], comment };
  }

  const proposed = idsOf(contents.fixes);
  const record = declinesToRecord(declines);
  const offered = waiting(outcome.proposals).map((proposal) => StoredProposal.parse(proposal));
  const room = Math.max(MAX_IDS - record.declined.length - (record.changeSets?.flat().length ?? 0), 0);
  const keys = [...keysOf(record.places), ...proposed];
  const places = placesFor(declines, keys, MAX_IDS - room + proposed.length);
  const marker = {
    round: committed.count > 0 ? round : round - 1,
    since: flagged.some(({ reason }) => isWaiting(reason)) ? since.ifUnfinished : since.ifFinished,
    proposed: proposed.slice(0, room),
    partial: !places || undefined,
    ...record,
    places: places ?? record.places,
    formerBranches: draft.formerBranches.length > 0 ? draft.formerBranches : undefined,
    owed: [...declines.toRemake].filter((id) => !proposed.includes(id)),
    offered: offered.length > 0 ? offered : undefined,
    debt: outcome.debtRecord ?? old?.debt,
    title: titleFor(contents, context.style.convention),
  };
  const copy = copyOf(draft, marker.round, record, committed.count > 0 && !committed.isEmpty);

  if (committed.isEmpty || (!open && proposed.length === 0 && !contents.takenOut)) {
    if (!open) return { action: 'none', why: [outcome.whyNothing, outcome.hint].filter(Boolean).join('; ') };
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
      copy,
    };
  }
  const text = { contents, marker };
  const push = committed.count > 0 ? { head: committed.head, keepAs: contents.keptBranch } : undefined;
  if (!open) return { action: 'opened', push, text };
  if (push) return { action: plan.kind === 'append' ? 'appended' : 'rebuilt', push, text, copy };

  const isListed = (['proposed', 'declined', 'restored', 'owed', 'declinedRules', 'restoredRules'] as const).every(
    (key) => same(old?.[key], marker[key]),
  );
  const isPlaced = [...declines.placedLate].every((key) => old?.places?.[key] ?? !marker.places?.[key]);
  const isStale =
    !old ||
    old.closedByUs ||
    !isListed ||
    (['accepted', 'offered'] as const).some(
      (key) =>
        !same(
          old[key]?.map(({ id }) => id),
          marker[key]?.map(({ id }) => id),
        ),
    ) ||
    !isPlaced ||
    Object.values(readRuleBoxes(open.body)).flat().length > 0 ||
    old.title !== marker.title ||
    commits.some((commit) => (commit.round ?? 0) > old.round);
  return {
    ...(outcome.ranOutOfRoom || plan.kind === 'pause'
      ? { action: 'paused', why: PAUSES.full }
      : { action: 'unchanged', why: outcome.hint ? `nothing new to fix; ${outcome.hint}` : 'nothing new to fix' }),
    text: isStale || !showsVerdict(open.body, contents) ? text : undefined,
    copy,
  };
}
