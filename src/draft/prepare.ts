import { writeContents } from '../git/write-commits.js';
import { lacksSigning } from './commit/commit-style.js';
import { textFor } from './commit/convention.js';
import type { DraftContext } from './context.js';
import { isDeclinedFix } from './declines/declines.js';
import { mayPush, planDraft, type DraftFacts, type Plan } from './policy.js';
import { FileVersions } from './records/file-versions.js';
import type { LastVerdict } from './records/last-verdict.js';
import { isReady, type RemoteDraft } from './records/remote-draft.js';
import { inertName, withTrailers, type ActiveFix } from './records/trailers.js';
import { lostFix, readLostFixes, type LostFix } from './revert/lost-fixes.js';
import { revertMergedUnticked } from './revert/merged-unticked.js';
import { isUndone, planRevert, type Revert } from './revert/revert.js';
import { loweredByDraft, mergeCounts, type LoweredEntry } from './revert/suppression-counts.js';

/** Where tonight's work starts. */
export interface Start {
  plan: Plan;
  round: number;
  /** The draft with the base merged in, or the base. */
  onto: string;
  /** `onto` resolves a conflict, which the forge shows until that commit is pushed. */
  resolvesConflict?: boolean;
  revert: Revert | undefined;
  /** The suppressions whose counts depend on the draft's fixes. */
  lowered: LoweredEntry[];
  /** New text for the suppressions files in which those counts were wrong. */
  recounted?: Map<string, string>;
  /** `onto` without the unticked fixes, and with the right counts. This is the text to lint. */
  commit: string;
  /** The fixes in `commit`. */
  active: ActiveFix[];
  /** Fixes lost in a rebuild or a revert. Nobody declined them, so they are remade. */
  lost: LostFix[];
  linesInDraft: number;
  /** When the `active` fixes were last judged with the base, and with what result. Missing if there were none. */
  verdict?: LastVerdict;
}

/** The draft with the base merged in, as a local commit. Nothing on a conflict, unless only suppression counts conflict. */
async function mergeBase(
  { clone, base, baseCommit, style }: DraftContext,
  tip: string,
  round: number,
  versions: FileVersions,
): Promise<{ commit: string; hadConflicts: boolean } | undefined> {
  if (await clone.isAncestor(baseCommit, tip)) return { commit: tip, hadConflicts: false };
  await clone.reset(tip);
  const merge = await clone.tryMerge(baseCommit, (files) => mergeCounts({ versions, head: tip, baseCommit }, files));
  if (!merge) return undefined;
  const { tree, hadConflicts } = merge;
  const parents = [tip, baseCommit];
  const trailers = { base: baseCommit, round, fixes: [], withdrawn: [] };
  const text = textFor(style.convention, [`Merge ${inertName(base)} into the draft`, 'Merge the base']);
  const message = withTrailers({ tree, parents, diff: '' }, text, trailers, style);
  const commit = await (style.signer ?? clone).commitTree(tree, parents, message);
  return { commit, hadConflicts };
}

/** Decides what to do with the draft, and leaves the clone at the text to work on. Writes nothing to the remote. */
export async function prepareDraft(context: DraftContext, draft: RemoteDraft, mostLines: number): Promise<Start> {
  const { clone, baseCommit, style } = context;
  // A key that cannot sign should end the night now, and not after hours of work.
  await style.signer?.check(baseCommit);
  const { tip, open, marker, commits, active, declines } = draft;
  const round = Math.max(marker?.round ?? 0, ...commits.map((commit) => commit.round ?? 0)) + 1;
  const versions = new FileVersions(clone);
  const merge =
    tip && !draft.isLeftover && !draft.baseRewritten ? await mergeBase(context, tip, round, versions) : undefined;
  const merged = merge?.commit;

  // A fix that the marker already lists as declined was reverted by a person, so there is nothing left to revert.
  const isDeclined = (fix: ActiveFix): boolean => isDeclinedFix(declines, fix);
  const head = { versions, head: merged ?? tip ?? baseCommit, baseCommit, commits };
  const unticked: ActiveFix[] = [];
  for (const fix of active.filter(
    (other) => isDeclined(other) && !other.ids.some((id) => marker?.declined.includes(id)),
  )) {
    if (!(await isUndone(head, fix))) unticked.push(fix);
  }
  const revert = merged && unticked.length > 0 ? await planRevert(head, active, unticked) : undefined;

  const facts: DraftFacts = {
    pull: draft.foreign ? 'foreign' : !open ? 'none' : isReady(open, marker) ? 'ready' : 'draft',
    branch: !tip ? 'none' : draft.isLeftover ? 'leftover' : draft.holdsPersonsWork ? 'shared' : 'ours',
    base: draft.baseRewritten ? 'rewritten' : merged ? 'merges' : 'conflicts',
    unticked: unticked.length === 0 ? 'none' : revert ? 'separable' : 'inseparable',
    isFull: merged !== undefined && (await clone.changedLines(baseCommit, merged)) >= mostLines,
    lacksSigning: !draft.holdsPersonsWork && (await lacksSigning(clone, style, commits)),
  };
  const plan = planDraft(facts);
  const wanted = (fixes: ActiveFix[]): ActiveFix[] => fixes.filter((fix) => !isDeclined(fix));

  if (plan.kind === 'start' || plan.kind === 'rebuild' || facts.pull === 'foreign') {
    await clone.reset(baseCommit);
    const fresh = {
      plan,
      round,
      onto: baseCommit,
      revert: undefined,
      lowered: [],
      commit: baseCommit,
      active: [],
      lost: [],
      linesInDraft: 0,
    };
    if (plan.kind === 'pause') return fresh;
    const lost = await readLostFixes(head, wanted(active));
    const undoing = await revertMergedUnticked(context, draft, versions);
    if (!undoing) return { ...fresh, lost };
    const { sha } = (await writeContents(clone, baseCommit, [undoing.revert.contents]))[0]!;
    await clone.reset(sha);
    return { ...fresh, revert: undoing.revert, commit: sha, lost: [...undoing.lost, ...lost] };
  }
  const onto = head.head;
  const applied = plan.kind === 'append' ? revert : undefined;
  await clone.reset(onto);
  const commit = applied ? (await writeContents(clone, onto, [applied.contents]))[0]!.sha : onto;
  if (applied) await clone.reset(commit);
  return {
    plan,
    round,
    onto,
    resolvesConflict: plan.kind === 'append' && merge?.hadConflicts,
    revert: applied,
    lowered: mayPush(plan) && tip ? await loweredByDraft(head, tip) : [],
    commit,
    active: active.filter((fix) => !applied?.withdrawn.includes(fix)),
    lost: await readLostFixes(head, wanted(applied?.dependents ?? [])),
    linesInDraft: await clone.changedLines(baseCommit, commit),
  };
}

/** Moves the start to a commit with these texts. That also ends a pause for size. */
async function withContents(
  { clone, baseCommit }: DraftContext,
  start: Start,
  contents: Map<string, string>,
): Promise<Start> {
  const { sha: commit } = (await writeContents(clone, start.commit, [contents]))[0]!;
  return { ...start, plan: { kind: 'append' }, commit, linesInDraft: await clone.changedLines(baseCommit, commit) };
}

/** Moves the start to a commit without the fixes that no longer hold. */
export async function withoutStale(
  context: DraftContext,
  start: Start,
  { contents, withdrawn, stale }: Omit<Revert, 'dependents'>,
): Promise<Start> {
  const { revert: earlier } = start;
  // The model's edit was an answer to code that has changed, so it is asked anew.
  const byTools = withdrawn.filter(({ by }) => by !== 'model');
  return {
    ...(await withContents(context, start, contents)),
    revert: {
      contents: new Map([...overlayOf(start), ...contents]),
      withdrawn: [...(earlier?.withdrawn ?? []), ...withdrawn],
      dependents: earlier?.dependents ?? [],
      stale: [...(earlier?.stale ?? []), ...(stale ?? [])],
    },
    recounted: undefined,
    active: start.active.filter((fix) => !withdrawn.includes(fix)),
    lost: [...start.lost, ...byTools.map((fix) => lostFix([fix], {}))],
  };
}

/** Moves the start to a commit with these suppressions files. */
export async function withRecount(context: DraftContext, start: Start, recounted: Map<string, string>): Promise<Start> {
  return {
    ...(await withContents(context, start, recounted)),
    recounted: new Map([...(start.recounted ?? []), ...recounted]),
  };
}

/** Keeps the fixes that went with an unticked one and were remade as `contents`, so that the revert holds only the net change. */
export function withKept(start: Start, kept: ActiveFix[], contents: Map<string, string>): Start {
  const { revert, recounted, active } = start;
  if (!revert || kept.length === 0) return start;
  const without = (fixes: ActiveFix[]): ActiveFix[] => fixes.filter((fix) => !kept.includes(fix));
  return {
    ...start,
    active: revert.undoes ? active : [...active, ...kept],
    revert: {
      ...revert,
      contents: new Map([...revert.contents, ...contents]),
      withdrawn: without(revert.withdrawn),
      dependents: without(revert.dependents),
    },
    recounted: recounted && new Map([...recounted].map(([name, text]) => [name, contents.get(name) ?? text])),
  };
}

/** The texts in which the start differs from the clone's files. */
export function overlayOf({ revert, recounted }: Start): Map<string, string> {
  return new Map([...(revert?.contents ?? []), ...(recounted ?? [])]);
}
