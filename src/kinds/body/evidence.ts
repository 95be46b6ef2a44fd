import type { Batch } from '../../changes/batch.js';
import type { Member } from '../../changes/change-set.js';
import type { JudgeContext } from '../../changes/context.js';
import type { FileChange } from '../../changes/edited-file.js';
import type { Grading, Gradings } from '../../changes/kind.js';
import { UNCONFIRMED } from '../../changes/refusals.js';
import type { TypeReader } from '../../evidence/declared-types.js';
import type { Finding } from '../../result/finding.js';
import { mayHaveValueOf, refuse, type Refusal } from '../../result/reasons.js';
import type { Change } from '../../syntax/function-change.js';
import { inLanes } from '../../system/lanes.js';
import { inFunction } from './scope.js';
import { assumedPrimitives } from './string-conversions.js';

async function compare(
  batch: Batch,
  member: Member,
  change: Change,
  context: JudgeContext,
): Promise<Grading | Refusal> {
  const file = batch.filesOf(member)[0]!;
  const usesReact = file.state.findings.some(({ ruleId }) => /^(@eslint-)?react(-[\w-]+)?\//.test(ruleId));
  const readTypes: TypeReader = async (places) =>
    context.compiler.hasProjects
      ? context.compiler.ask('shapes', file.name, { texts: batch.before, file: file.name, places })
      : [];
  const grade = await context.grader.grade(change, { thorough: !member.isMechanical, usesReact, readTypes });
  if (grade.kind === 'identical') return { evidence: 'identical' };
  if (grade.kind === 'compared') return { evidence: 'compared', restsOnTypes: grade.restsOnTypes };
  if (grade.kind === 'differs')
    return refuse('changes-behaviour', grade.counterexample, 'Keep the same result for that input too.');
  // Any plugin can call its rule `layout`, so the word counts only for ESLint's own.
  const isTrusted = ({ layout, ruleId }: Finding): boolean =>
    (layout && !ruleId.includes('/')) || context.trustedRules.includes(ruleId);
  return member.isOwnFix && file.fixerEdits.every(({ owner, fixer }) => owner !== member || isTrusted(fixer!))
    ? { evidence: 'checked' }
    : {
        assumption: UNCONFIRMED,
        ...refuse(
          'no-evidence',
          `The two versions could not be compared: ${grade.why}.`,
          'Make a smaller edit, or leave this finding to a person.',
        ),
      };
}

/** A value that the edit takes for a primitive, and whose type does not say so. */
async function doubtedPrimitive(
  batch: Batch,
  member: Member,
  change: Change,
  { compiler }: JudgeContext,
): Promise<string | undefined> {
  const values = assumedPrimitives(change);
  if (values.length === 0 || !change.before.source.isTyped || !compiler.hasProjects) return values[0];
  const { after, changes } = batch.request;
  const { places } = changes[batch.members.indexOf(member)]!;
  return (await compiler.ask('doubtedPrimitives', places[0]!.file, { texts: after, places, values }))[0];
}

/** A batch is examined again each time that a change set leaves it. */
const graded = new WeakMap<Member, { text: string; grading: Grading }>();

export async function gradeMember(
  batch: Batch,
  member: Member,
  change: Change,
  context: JudgeContext,
): Promise<Grading | Refusal> {
  const text = change.after.source.slice(change.after.fn);
  if (graded.get(member)?.text === text) return graded.get(member)!.grading;
  const grading = await compare(batch, member, change, context);
  if ('kind' in grading) return grading;
  const doubted = await doubtedPrimitive(batch, member, change, context);
  if (doubted !== undefined) return mayHaveValueOf(doubted);
  graded.set(member, { text, grading });
  return grading;
}

/** Both versions of each function are minified, or else run on generated inputs. */
export async function byComparison(batch: Batch, context: JudgeContext): Promise<Gradings> {
  const result: Gradings = { gradings: [], problems: [] };
  await inLanes(batch.members, 2, async (member, index) => {
    const change = inFunction(batch.filesOf(member)[0]!.changeOf(member) as FileChange);
    const grading = await gradeMember(batch, member, change, context);
    if ('kind' in grading) result.problems.push({ refusal: grading, suspects: [index] });
    else result.gradings[index] = grading;
  });
  return result;
}
