import { Batch } from '../changes/batch.js';
import type { ChangeSet, FileState, Judgement, Member, Verdict } from '../changes/change-set.js';
import type { JudgeContext, RepoView } from '../changes/context.js';
import { boundsOfProposals, type Bounds } from '../changes/fence.js';
import { CHANGES_NOTHING, notEditable, unanswered } from '../changes/refusals.js';
import type { Problem } from '../compiler/protocol.js';
import type { Refusal } from '../result/reasons.js';
import { sum } from '../system/lists.js';
import { accept } from './accept.js';
import { conflict } from './conflicts.js';
import { examine, type Cleared } from './pipeline.js';

async function admit(
  changeSet: ChangeSet,
  states: Map<string, FileState>,
  repo: RepoView,
  bounds: Bounds,
): Promise<Member | Refusal> {
  if ([...changeSet.edits.values()].flat().length === 0) return CHANGES_NOTHING;
  for (const file of changeSet.edits.keys()) {
    const state = states.get(file) ?? (await repo.editable(file));
    if (!state) return notEditable(file);
    states.set(file, state);
  }
  return changeSet.kind.scope(changeSet, states, changeSet.proposed ? boundsOfProposals(bounds) : bounds);
}

/**
 * Adds the waiting change sets that fit within the limits, so that no others are examined. Each newcomer can cost
 * another examination, so none is added while half of the room is taken.
 */
function fillRoom(members: Member[], waiting: Member[], linesOf: (member: Member) => number, room: number): Member[] {
  let taken = sum(members.map(linesOf));
  if (taken > 0 && taken >= room / 2) return members;
  const filled = [...members];
  for (const member of waiting) {
    if (linesOf(member) > 0 && taken + linesOf(member) > room) continue;
    taken += linesOf(member);
    filled.push(member);
  }
  return filled;
}

/** A problem with one suspect refuses that one. Of several suspects, half leave without a verdict. */
function sortOut(members: Member[], problems: Problem[]): { blamed: Map<Member, Problem>; staying: Member[] } {
  const single = problems.toReversed().filter(({ suspects }) => suspects.length === 1);
  const blamed = new Map(single.map((problem) => [members[problem.suspects[0]!]!, problem]));
  const leaving = new Set(blamed.keys());
  for (const { suspects } of problems) {
    const group = suspects.map((index) => members[index]!);
    if (!group.some((member) => leaving.has(member)))
      for (const member of group.slice(Math.ceil(group.length / 2))) leaving.add(member);
  }
  return { blamed, staying: members.filter((member) => !leaving.has(member)) };
}

/**
 * Every edit passes through here, and "accepted" is final. The change sets are of one kind and one project, and are
 * examined together. At least one of them gets a verdict.
 */
export async function judge(changeSets: ChangeSet[], repo: RepoView, context: JudgeContext): Promise<Judgement> {
  const verdicts = new Map<ChangeSet, Verdict>();
  const states = new Map<string, FileState>();
  const given = new Map<Member, ChangeSet>();

  for (const changeSet of changeSets) {
    const member = await admit(changeSet, states, repo, context);
    if (member.kind === 'refused') verdicts.set(changeSet, member);
    else if (![...given.keys()].some((other) => conflict(other, member))) given.set(member, changeSet);
  }

  let waiting = [...given.keys()];
  const texts = repo.changedTexts();
  const whole = new Batch(waiting, states, texts);
  const lines = new Map(waiting.map((member) => [member, member.isInDraft ? 0 : whole.linesOf(member)]));
  const linesOf = (member: Member): number => lines.get(member)!;
  let [members, batch, blamed] = [[] as Member[], whole, new Map<Member, Problem>()];
  let cleared: Cleared | undefined;
  while (!cleared) {
    members = fillRoom(members, waiting, linesOf, context.room);
    waiting = waiting.filter((member) => !members.includes(member));
    if (members.length === 0) break;
    batch = new Batch(members, states, texts, batch);
    const result = await examine(batch, repo, context).catch((error: unknown) =>
      members.map((_, index): Problem => ({ refusal: unanswered(error), suspects: [index] })),
    );
    repo.showCurrentTexts();
    if (!Array.isArray(result)) cleared = result;
    else {
      // The compiler's error is still there without the change that got the blame, so that one gets another try.
      for (const [member, { key }] of blamed)
        if (key && result.some((problem) => problem.key === key)) verdicts.delete(given.get(member)!);
      ({ blamed, staying: members } = sortOut(members, result));
      for (const [member, { refusal }] of blamed) verdicts.set(given.get(member)!, refusal);
    }
  }

  const taken = sum(members.map(linesOf));
  for (const member of waiting) {
    const refusal = context.checkRoom(taken + linesOf(member));
    if (refusal) verdicts.set(given.get(member)!, refusal);
  }
  if (!cleared) return { verdicts, steps: [], files: [] };
  const { fixes, ...applied } = accept(batch, cleared, repo.nextBatch());
  for (const [member, fix] of fixes) verdicts.set(given.get(member)!, { kind: 'accepted', fix });
  return { verdicts, ...applied };
}
