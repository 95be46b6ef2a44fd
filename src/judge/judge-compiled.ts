import type { Assessment, Problem } from '../compiler/protocol.js';
import type { Finding } from '../result/finding.js';
import type { Fix } from '../result/fix.js';
import type { Refusal } from '../result/reasons.js';
import { contains } from '../syntax/ast.js';
import { mapOffset, shift } from '../syntax/edits.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import { groupBy, unique } from '../system/lists.js';
import type { ChangeSet, EditStep, FileState, Judgement, Verdict } from '../changes/change-set.js';
import { CompiledBatch, type RelintedFile } from './batch.js';
import { checkSpans, conflict, notEditable } from '../changes/file-scope.js';
import type { JudgeContext, RepoView } from '../changes/context.js';
import type { CompiledKind } from '../kinds/all-kinds.js';
import { CHANGES_NOTHING, unanswered } from '../changes/refusals.js';

const MAX_FOLLOW_ON_PASSES = 4;

/** What is known of a batch that nothing speaks against. */
interface Cleared {
  assessments: Assessment[];
  relinted: RelintedFile[];
  resolved: Map<ChangeSet, Finding[]>;
}

async function checkScope(
  changeSet: ChangeSet,
  kind: CompiledKind,
  repo: RepoView,
  context: JudgeContext,
  states: Map<string, FileState>,
): Promise<Refusal | undefined> {
  if ([...changeSet.edits.values()].flat().length === 0) return CHANGES_NOTHING;
  for (const [file, edits] of changeSet.edits) {
    const state = states.get(file) ?? (await repo.editable(file));
    if (!state) return notEditable(file);
    states.set(file, state);
    const refusal = checkSpans(state.source, edits, kind, context);
    if (refusal) return refusal;
  }
  return undefined;
}

function checkLimits(batch: CompiledBatch, context: JudgeContext): Problem[] {
  const problems: Problem[] = [];
  let lines = 0;
  for (const [index, member] of batch.members.entries()) {
    const refusal = context.checkRoom(lines + batch.linesOf(member), member.isInDraft);
    if (refusal) problems.push({ refusal, suspects: [index] });
    else if (!member.isInDraft) lines += batch.linesOf(member);
  }
  return problems;
}

/** The cheap checks come first. The text that is cleared is the very text that was compiled and linted. */
async function examine(
  batch: CompiledBatch,
  kind: CompiledKind,
  repo: RepoView,
  context: JudgeContext,
): Promise<Cleared | Problem[]> {
  for (let pass = 1; ; pass += 1) {
    const unfit = await batch.checkSyntax(kind);
    if (unfit.length > 0) return unfit;
    batch.lintAhead();
    const { problems, assessments, affected } = await context.compiler.ask('verify', batch.firstFile, {
      ...batch.request,
      emit: kind.evidence,
    });
    if (problems.length > 0) return problems;
    const unwanted = checkLimits(batch, context);
    if (unwanted.length > 0) return unwanted;

    const exporting = unique(
      batch.members.flatMap(({ edits }, index) => (assessments[index]!.changesExports ? [...edits.keys()] : [])),
    );
    const { relinted, problems: unlinted } = await batch.relint(await repo.linted(affected), exporting);
    if (unlinted.length > 0) return unlinted;
    if (pass < MAX_FOLLOW_ON_PASSES && batch.followOn(relinted)) continue;
    const added = await batch.checkAdded(relinted);
    if (added.length > 0) return added;
    const { resolved, problems: unresolved } = await batch.resolvedBy(relinted);
    return unresolved.length > 0 ? unresolved : { assessments, relinted, resolved };
  }
}

function accept(
  batch: CompiledBatch,
  { assessments, relinted, resolved }: Cleared,
  verdicts: Map<ChangeSet, Verdict>,
  number: number,
): Judgement {
  // A finding on a method's name lies outside the method's own node.
  const functionAround = ({ file, start }: Finding): string => {
    const { source } = relinted.find(({ state }) => state.source.file === file)!.state;
    return source.functions.findLast(({ whole }) => contains(whole, { start, end: start + 1 }))?.id ?? TOP_LEVEL;
  };
  const fixes = new Map(
    batch.members.map((member, index): [ChangeSet, Fix] => {
      const { kind, by, tool, isInDraft = false } = member;
      const { evidence, changesExports, typeLabel, needsChecks } = assessments[index]!;
      const findings = resolved.get(member)!;
      const { file, line, ruleId } = findings[0]!;
      const place = { file, line, function: functionAround(findings[0]!), files: [...member.edits.keys()] };
      const facts = { kind, ruleId, by, tool, evidence, typeLabel, changesExports: changesExports || undefined };
      const ids = findings.map(({ anchor }) => anchor);
      return [
        member,
        {
          ...place,
          ...facts,
          ids,
          resolved: findings,
          needsChecks,
          lines: batch.linesOf(member),
          isInDraft,
          batch: number,
          before: '',
          after: '',
        },
      ];
    }),
  );
  for (const [member, fix] of fixes) verdicts.set(member, { kind: 'accepted', fix });
  // One change set's edits after another's, each moved by those that came before it.
  const steps = [...batch.files].flatMap(([file, { layers }]) =>
    layers.flatMap((layer) => {
      const owners = [...groupBy(layer, ({ owner }) => owner)].sort(
        ([a], [b]) => batch.members.indexOf(a) - batch.members.indexOf(b),
      );
      return owners.map(([owner, edits], turn): EditStep => {
        const done = new Set(owners.slice(0, turn).map(([other]) => other));
        const moved = edits.map((edit) => {
          const earlier = layer.slice(0, layer.indexOf(edit)).filter((other) => done.has(other.owner));
          return shift(
            { start: edit.start, end: edit.end, text: edit.text },
            mapOffset(edit.start, earlier) - edit.start,
          );
        });
        return { fix: fixes.get(owner)!, file, edits: moved };
      });
    }),
  );
  return { verdicts, steps, files: relinted.map(({ state, source, kept }) => ({ ...state, source, findings: kept })) };
}

/**
 * Adds the waiting change sets that fit within the limits, so that the compiler checks no others. Each newcomer can cost
 * another check, so none is added while half of the room is taken.
 */
function fillRoom(
  members: ChangeSet[],
  waiting: ChangeSet[],
  linesOf: (changeSet: ChangeSet) => number,
  room: number,
): ChangeSet[] {
  let taken = members.reduce((sum, member) => sum + linesOf(member), 0);
  if (taken > 0 && taken >= room / 2) return members;
  const filled = [...members];
  for (const changeSet of waiting) {
    if (linesOf(changeSet) > 0 && taken + linesOf(changeSet) > room) continue;
    taken += linesOf(changeSet);
    filled.push(changeSet);
  }
  return filled;
}

/**
 * Judges change sets whose evidence comes from the compiler. They go into one program together. A problem with one
 * suspect refuses that one. Of several suspects, half leave the batch, to be proposed again.
 */
export async function judgeCompiled(
  changeSets: ChangeSet[],
  kind: CompiledKind,
  repo: RepoView,
  context: JudgeContext,
): Promise<Judgement> {
  const verdicts = new Map<ChangeSet, Verdict>();
  const states = new Map<string, FileState>();
  let waiting: ChangeSet[] = [];
  for (const changeSet of changeSets) {
    const refusal = await checkScope(changeSet, kind, repo, context, states);
    if (refusal) verdicts.set(changeSet, refusal);
    else if (!waiting.some((other) => conflict(other, changeSet))) waiting.push(changeSet);
  }
  const whole = new CompiledBatch(waiting, states, repo, context);
  const linesOf = (changeSet: ChangeSet): number => (changeSet.isInDraft ? 0 : whole.linesOf(changeSet));
  let members: ChangeSet[] = [];

  const refuseForRoom = (accepted: ChangeSet[]): void => {
    const taken = accepted.reduce((sum, member) => sum + linesOf(member), 0);
    for (const changeSet of waiting) {
      const refusal = context.checkRoom(taken + linesOf(changeSet));
      if (refusal) verdicts.set(changeSet, refusal);
    }
  };
  let batch: CompiledBatch | undefined;
  let lastRefused = new Map<ChangeSet, Refusal>();
  try {
    for (;;) {
      members = fillRoom(members, waiting, linesOf, context.room);
      waiting = waiting.filter((changeSet) => !members.includes(changeSet));
      if (members.length === 0) break;
      batch = new CompiledBatch(members, states, repo, context, batch);
      const result = await examine(batch, kind, repo, context).catch((error: unknown) =>
        members.map((_, index) => ({ refusal: unanswered(error), suspects: [index] })),
      );
      if (!Array.isArray(result)) {
        refuseForRoom(members);
        return accept(batch, result, verdicts, repo.nextBatch());
      }
      // The compiler's error is still there without the change that got the blame, so that one gets another try.
      for (const [member, { reason, detail }] of lastRefused)
        if (reason === 'adds-type-error' && result.some(({ refusal }) => refusal.detail === detail))
          verdicts.delete(member);
      lastRefused = new Map(
        result
          .toReversed()
          .flatMap(({ suspects, refusal }) => (suspects.length === 1 ? [[members[suspects[0]!]!, refusal]] : [])),
      );
      for (const [member, refusal] of lastRefused) verdicts.set(member, refusal);
      const leaving = new Set(lastRefused.keys());
      for (const { suspects } of result) {
        const group = suspects.map((index) => members[index]!);
        if (!group.some((member) => leaving.has(member)))
          for (const member of group.slice(Math.ceil(group.length / 2))) leaving.add(member);
      }
      members = members.filter((member) => !leaving.has(member));
      repo.showCurrentTexts();
    }
    refuseForRoom([]);
    return { verdicts, steps: [], files: [] };
  } finally {
    repo.showCurrentTexts();
  }
}
