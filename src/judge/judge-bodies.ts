import type { Finding } from '../result/finding.js';
import type { Fix } from '../result/fix.js';
import { mayHaveValueOf, refuse, type Refusal } from '../result/reasons.js';
import { contains } from '../syntax/ast.js';
import { countChangedLines } from '../syntax/edits.js';
import type { Change } from '../syntax/function-change.js';
import { functionsOverlap } from '../syntax/functions.js';
import { statementAt } from '../syntax/statements.js';
import { unique } from '../system/lists.js';
import { checkScope, LEAVES_FUNCTION, startOf } from '../kinds/body/scope.js';
import { editsOf, targetsOf, type Candidate } from './candidate.js';
import type { ChangeSet, FileState, Judgement, Verdict } from '../changes/change-set.js';
import type { JudgeContext } from '../changes/context.js';
import { checkComplexity } from '../changes/fence.js';
import { checkEveryKind } from '../changes/file-guards.js';
import { formatAndRelint, functionOf, type Relinted } from './format-and-relint.js';
import { checkGuards, KINDS } from '../kinds/all-kinds.js';
import { checkRuntime } from '../kinds/body/new-features.js';
import { addsFinding, findingStays, TOUCHES_DECLINED, unanswered } from '../changes/refusals.js';
import { assumedPrimitives } from '../kinds/body/string-conversions.js';

/** The findings that must go with the target. A name is chosen for one variable at a time, so that is no half fix. */
function companionsOf({ source, findings }: FileState, changeSet: ChangeSet): Finding[] {
  const { target, isMechanical } = changeSet;
  if (!target || isMechanical) return targetsOf(changeSet);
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

/** What the edit did to the findings. In a batch of one, findings outside the function are its doing too. */
function checkFindings(
  file: FileState,
  candidate: Candidate,
  relinted: Relinted,
  context: JudgeContext,
): Pick<Fix, 'resolved' | 'ids'> | Refusal {
  const alone = relinted.spans.size === 1;
  const added = relinted.added.find((finding) => alone || contains(relinted.spans.get(candidate)!, startOf(finding)));
  const resolved = relinted.resolved.filter((finding) => alone || contains(candidate.fn, startOf(finding)));
  const { target } = candidate.changeSet;
  if (target ? !resolved.includes(target) : resolved.length === 0) return findingStays(target);
  const left = companionsOf(file, candidate.changeSet).find((finding) => !resolved.includes(finding));
  if (left) return leavesCompanion(left);
  if (added) return addsFinding(added);

  if (resolved.some((finding) => context.isDeclined(finding))) return TOUCHES_DECLINED;
  return { resolved: unique([target ?? resolved[0]!, ...resolved]), ids: resolved.map(({ id }) => id) };
}

async function gatherEvidence(
  file: FileState,
  candidate: Candidate,
  change: Change,
  context: JudgeContext,
): Promise<Pick<Fix, 'evidence' | 'restsOnTypes'> | Refusal> {
  const usesReact = file.findings.some(({ ruleId }) => /^(@eslint-)?react(-[\w-]+)?\//.test(ruleId));
  const grade = await context.grader.grade(change, !candidate.changeSet.isMechanical, usesReact);
  if (grade.kind === 'identical') return { evidence: 'identical' };
  if (grade.kind === 'compared') return { evidence: 'compared', restsOnTypes: grade.restsOnTypes };
  if (grade.kind === 'differs')
    return refuse('changes-behaviour', grade.counterexample, 'Keep the same result for that input too.');
  // Any plugin can call its rule `layout`, so the word counts only for ESLint's own.
  const isTrusted = ({ layout, ruleId }: Finding): boolean =>
    (layout && !ruleId.includes('/')) || context.trustedRules.includes(ruleId);
  const vouchedFor = candidate.isOwnFix && candidate.fixers.every(isTrusted);
  return vouchedFor
    ? { evidence: 'checked' }
    : refuse(
        'no-evidence',
        `The two versions could not be compared: ${grade.why}.`,
        'Make a smaller edit, or leave this finding to a person.',
      );
}

async function checkEdit(
  file: FileState,
  candidate: Candidate,
  relinted: Relinted,
  context: JudgeContext,
  pendingLines: number,
): Promise<Verdict> {
  const fn = functionOf(candidate, relinted);
  if (!fn) return LEAVES_FUNCTION;
  const change = { before: { source: file.source, fn: candidate.fn }, after: { source: relinted.source, fn } };
  const lines = countChangedLines(file.source.slice(candidate.region), candidate.text);

  const findings =
    checkComplexity(
      file.source,
      candidate.region,
      relinted.source,
      relinted.spans.get(candidate)!,
      context.threshold,
    ) ??
    (await checkGuards(KINDS.body.guards, { ...change, isOwnFix: candidate.isOwnFix }, context)) ??
    checkEveryKind(
      {
        before: { source: file.source, spans: [candidate.region] },
        after: { source: relinted.source, spans: [relinted.spans.get(candidate)!] },
      },
      context,
    ) ??
    checkRuntime(change, context.oldestRuntimeOf?.(file.source.file)) ??
    checkFindings(file, candidate, relinted, context);
  if ('kind' in findings) return findings;
  // In TypeScript, the compiler has the last word on these.
  const primitives = assumedPrimitives(change);
  if (primitives.length > 0 && !(file.source.isTyped && context.compiler?.hasProjects))
    return mayHaveValueOf(primitives[0]!);
  const evidence =
    context.checkRoom(pendingLines + lines, candidate.changeSet.isInDraft) ??
    (await gatherEvidence(file, candidate, change, context));
  if ('kind' in evidence) return evidence;
  const { by, tool, isInDraft = false } = candidate.changeSet;
  const { line, ruleId } = findings.resolved[0]!;
  const place = { file: file.source.file, files: [file.source.file], line, function: candidate.fn.id };
  const texts = { before: file.source.slice(candidate.fn), after: relinted.source.slice(fn) };
  return {
    kind: 'accepted',
    fix: { kind: 'body', ...findings, ...place, ...texts, ...evidence, primitives, ruleId, by, tool, lines, isInDraft },
  };
}

/** Whether every finding that came or went lies in one of the batch's functions. */
function attributable(relinted: Relinted): boolean {
  const batch = [...relinted.spans];
  return (
    relinted.added.every((finding) => batch.some(([, span]) => contains(span, startOf(finding)))) &&
    relinted.resolved.every((finding) => batch.some(([candidate]) => contains(candidate.fn, startOf(finding))))
  );
}

/**
 * Judges each change to a function on its own, and returns the file with the accepted ones applied whole.
 * Changes in different functions share their lint runs.
 */
export async function judgeBodies(file: FileState, changeSets: ChangeSet[], context: JudgeContext): Promise<Judgement> {
  const verdicts = new Map<ChangeSet, Verdict>();
  let candidates: Candidate[] = [];
  for (const changeSet of changeSets) {
    const inScope = checkScope(file, changeSet, context);
    if ('kind' in inScope) verdicts.set(changeSet, inScope);
    else if (!candidates.some(({ fn }) => functionsOverlap(fn.id, inScope.fn.id))) candidates.push(inScope);
  }

  while (candidates.length > 0) {
    const relinted = await formatAndRelint(file, candidates, context.linter);
    if (candidates.length > 1 && (relinted.kind === 'refused' || !attributable(relinted))) {
      candidates = candidates.slice(0, Math.ceil(candidates.length / 2));
      continue;
    }
    const accepted = new Map<Candidate, Fix>();
    for (const candidate of candidates) {
      const pendingLines = [...accepted.values()].reduce((sum, { lines }) => sum + lines, 0);
      const verdict =
        relinted.kind === 'refused'
          ? relinted
          : await checkEdit(file, candidate, relinted, context, pendingLines).catch(unanswered);
      if (verdict.kind === 'accepted') accepted.set(candidate, verdict.fix);
      else verdicts.set(candidate.changeSet, verdict);
    }
    if (relinted.kind === 'relinted' && accepted.size === candidates.length) {
      for (const [{ changeSet }, fix] of accepted) verdicts.set(changeSet, { kind: 'accepted', fix });
      // From the end of the file, so that each one's offsets still hold.
      const steps = [...accepted]
        .sort(([a], [b]) => b.fn.start - a.fn.start)
        .map(([candidate, fix]) => ({ fix, file: fix.file, edits: editsOf(file, candidate) }));
      return { verdicts, steps, files: [{ ...file, source: relinted.source, findings: relinted.kept }] };
    }
    // The text that is kept must be the very text that was linted, so the rest are linted again without the refused.
    candidates = [...accepted.keys()];
  }
  return { verdicts, steps: [], files: [] };
}
