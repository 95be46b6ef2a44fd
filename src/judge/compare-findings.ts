import type { Batch } from '../changes/batch.js';
import { targetsOf, type ChangeSet, type FileState, type Member } from '../changes/change-set.js';
import type { JudgeContext } from '../changes/context.js';
import { addsFinding, findingStays, TOUCHES_DECLINED } from '../changes/refusals.js';
import type { FileSpan, Problem } from '../compiler/protocol.js';
import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains } from '../syntax/ast.js';
import { statementAt } from '../syntax/statements.js';
import type { RelintedFile } from './relint.js';

/** The findings that must go with the target. A name is chosen for one variable at a time, so that is no half fix. */
function companionsOf({ source, findings }: FileState, changeSet: ChangeSet): Finding[] {
  const { target, isMechanical } = changeSet;
  if (!target || isMechanical || !changeSet.kind.isInOneFunction) return targetsOf(changeSet);
  const statement = statementAt(source, target);
  const isBeside = (other: Finding): boolean =>
    other.ruleId === target.ruleId && other.function === target.function && statementAt(source, other) === statement;
  return [...targetsOf(changeSet), ...findings.filter(isBeside)];
}

function leavesCompanion({ line, message }: Finding): Refusal {
  return refuse(
    'unsafe-edit',
    `The edit leaves a finding of the same rule in its statement, on line ${line}: ${message}`,
    'Fix all of them in one edit.',
  );
}

/** For findings in the new texts, the change sets that they most likely come from. */
async function suspectsOf(batch: Batch, places: FileSpan[], { compiler }: JudgeContext): Promise<Member[][]> {
  if (batch.kind.isInOneFunction)
    return places.map(({ file, start }) => {
      const edited = batch.files.get(file)!;
      const around = edited.members.filter(
        ({ fn }) => edited.moved(fn!.start) <= start && start <= edited.moved(fn!.end),
      );
      return around.length > 0 ? around : edited.members;
    });
  const mustAsk = batch.members.length > 1 && places.length > 0;
  const { after, changes } = batch.request;
  const found = mustAsk ? await compiler.ask('attribute', batch.firstFile, { after, changes, places }) : [];
  return places.map((_, index) =>
    found[index]?.length ? found[index].map((at) => batch.members[at]!) : batch.members,
  );
}

/** Shares out the findings that are gone. Each change set gets its target first. */
async function shareOut(batch: Batch, gone: Finding[], context: JudgeContext): Promise<Compared> {
  const resolved = new Map(batch.members.map((member) => [member, gone.filter(({ id }) => id === member.target?.id)]));
  const targets = new Set(batch.members.map(({ target }) => target?.id));
  const others = gone.filter(({ id }) => !targets.has(id));
  const editorOf = ({ file, start, end }: Finding): Member | undefined =>
    batch.files.get(file)?.members.find(({ edits }) => edits.get(file)!.some((edit) => contains(edit, { start, end })));
  const elsewhere = others.filter((finding) => !editorOf(finding));
  const places = elsewhere.map(({ file, start }) => {
    const at = batch.files.get(file)?.moved(start) ?? start;
    return { file, start: at, end: at };
  });
  const suspects = await suspectsOf(batch, places, context);
  for (const finding of others)
    resolved.get(editorOf(finding) ?? suspects[elsewhere.indexOf(finding)]![0]!)!.push(finding);
  // Such a fix may be reverted alone, so it must be known which one it was.
  const unclear = batch.kind.isInOneFunction ? suspects.filter(({ length }) => length > 1) : [];
  return { resolved, problems: unclear.map((members) => batch.blame(members, findingStays(undefined))) };
}

function checkResolved(batch: Batch, member: Member, resolved: Finding[], context: JudgeContext): Refusal | undefined {
  const { target } = member;
  if (target ? resolved[0]?.id !== target.id : resolved.length === 0) return findingStays(target);
  const left = companionsOf(batch.filesOf(member)[0]!.state, member).find(
    ({ id }) => !resolved.some((gone) => gone.id === id),
  );
  if (left) return leavesCompanion(left);
  return resolved.some(context.isDeclined) ? TOUCHES_DECLINED : undefined;
}

export interface Compared {
  resolved: Map<Member, Finding[]>;
  problems: Problem[];
}

/** Each change set must remove its findings, and none may add one. */
export async function compareFindings(
  batch: Batch,
  relinted: RelintedFile[],
  context: JudgeContext,
): Promise<Compared> {
  const added = relinted.flatMap((file) => file.added);
  const suspects = await suspectsOf(
    batch,
    added.map(({ file, start, end }) => ({ file, start, end })),
    context,
  );
  const additions = added.map((finding, index) => batch.blame(suspects[index]!, addsFinding(finding)));
  // Asking the compiler who removed what can wait until nothing is added.
  if (added.length > 0 && !batch.kind.isInOneFunction) return { resolved: new Map(), problems: additions };
  const { resolved, problems } = await shareOut(
    batch,
    relinted.flatMap((file) => file.resolved),
    context,
  );
  for (const [member, findings] of resolved) {
    const refusal = checkResolved(batch, member, findings, context);
    if (refusal) problems.push(batch.blame([member], refusal));
  }
  return { resolved, problems: [...problems, ...additions] };
}
