import type { Batch } from '../changes/batch.js';
import type { EditStep, Judgement, Member } from '../changes/change-set.js';
import type { EditedFile, FileChange } from '../changes/edited-file.js';
import type { Finding } from '../result/finding.js';
import type { FileEdits, Fix } from '../result/fix.js';
import { contains } from '../syntax/ast.js';
import { editsBetween, shift, type Edit } from '../syntax/edits.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import type { Cleared } from './pipeline.js';
import { proposalOf } from './proposal.js';

/** A change to a function keeps that function's text, which is all that remaking it needs. */
function editsOf(file: EditedFile, member: Member): FileEdits {
  const { before, after } = file.changeOf(member) as FileChange;
  if (!before.fn) return { before: before.source.text, edits: member.edits.get(file.name)! };
  const text = before.source.slice(before.fn);
  return { function: before.fn.id, before: text, edits: editsBetween(text, after.source.slice(after.fn!)) };
}

/** One change set's edits after another's, each moved by those that came before it. */
function stepsOf({ name, layers, members }: EditedFile, fixes: Map<Member, Fix>): EditStep[] {
  return layers.flatMap((layer) =>
    members.flatMap((member, turn) => {
      const done = new Set(members.slice(0, turn));
      const edits: Edit[] = [];
      let moved = 0;
      for (const { owner, start, end, text } of layer) {
        if (owner === member) edits.push(shift({ start, end, text }, moved));
        if (done.has(owner)) moved += text.length - (end - start);
      }
      return edits.length > 0 ? { fix: fixes.get(member)!, file: name, edits } : [];
    }),
  );
}

/** Turns a cleared batch into fixes. `number` is the batch's. */
export function accept(
  batch: Batch,
  { gradings, assessments, relinted, resolved }: Cleared,
  number: number,
): Omit<Judgement, 'verdicts'> & { fixes: Map<Member, Fix> } {
  // A finding on a method's name lies outside the method's own node.
  const functionAround = ({ file, start }: Finding): string => {
    const { source } = relinted.find(({ state }) => state.source.file === file)!.state;
    return source.functions.findLast(({ whole }) => contains(whole, { start, end: start + 1 }))?.id ?? TOP_LEVEL;
  };
  const fixOf = (member: Member, index: number): Fix => {
    const { kind, by, tool, fn, isInDraft = false } = member;
    const findings = resolved.get(member)!;
    const { file, line, ruleId, linter } = findings[0]!;
    const { changesExports, typeLabel, needsChecks } = assessments[index]!;
    const proposal = proposalOf(batch, member);
    return {
      ...{ file, line, ruleId, linter, function: fn?.id ?? functionAround(findings[0]!), kind: kind.name, by, tool },
      ...(proposal ? { evidence: 'accepted', proposal, value: member.value } : gradings[index]!),
      ...{ changesExports, typeLabel, needsChecks },
      files: [...member.edits.keys()],
      edits: Object.fromEntries(batch.filesOf(member).map((edited) => [edited.name, editsOf(edited, member)])),
      findings: findings.map(({ id, anchor }) => (kind.isInOneFunction ? id : anchor)),
      resolved: findings,
      lines: batch.linesOf(member),
      isInDraft,
      batch: number,
    };
  };
  const fixes = new Map(batch.members.map((member, index) => [member, fixOf(member, index)]));
  return {
    fixes,
    steps: [...batch.files.values()].flatMap((file) => stepsOf(file, fixes)),
    files: relinted.map(({ state, source, kept }) => ({ ...state, source, findings: kept })),
  };
}
