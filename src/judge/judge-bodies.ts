import { isDeepStrictEqual } from 'node:util';
import { editOfFixer } from '../linter/findings.js';
import type { Finding } from '../result/finding.js';
import type { Evidence, Fix } from '../result/fix.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains, type Span } from '../syntax/ast.js';
import { countChangedLines, narrow, type Edit } from '../syntax/edits.js';
import type { Change } from '../syntax/function-change.js';
import { functionsOverlap } from '../syntax/functions.js';
import { unique } from '../system/lists.js';
import type { ChangeSet, FileState, Judgement, Verdict } from './change-set.js';
import type { JudgeContext } from './context.js';
import { checkComplexity, closedFence, fenceAround, fenceOfFinding, type Bounds } from './fence.js';
import { applyToCandidate, editsOf, formatAndRelint, type Candidate, type Relinted } from './format-and-relint.js';
import { checkGuards, KINDS } from './kinds.js';
import { addsFinding, CHANGES_NOTHING, findingStays, TOUCHES_DECLINED, unanswered } from './refusals.js';

const LEAVES_FUNCTION = refuse(
  'unsafe-edit',
  'The edit reaches outside its function.',
  'Send that one function and nothing else.',
);

const at = ({ start }: Span): Span => ({ start, end: start });

function isSuggested(text: string, edits: Edit[], target: Finding | undefined): boolean {
  return target?.suggestions.some((fix) => isDeepStrictEqual(edits, [editOfFixer(text, fix)])) ?? false;
}

function checkScope({ source }: FileState, changeSet: ChangeSet, given: Bounds): Candidate | Refusal {
  const { target } = changeSet;
  if (changeSet.edits.size > 1) return LEAVES_FUNCTION;
  const { threshold } = given;
  // Only a fixed procedure may write code outside functions.
  const bounds = { threshold, moduleLevel: KINDS.body.outsideFunctions(given) && changeSet.isMechanical };
  const edits = changeSet.edits
    .get(source.file)!
    .map((edit) => narrow(source.text, edit))
    .filter((edit) => edit.text || edit.start < edit.end);
  if (edits.length === 0) return CHANGES_NOTHING;

  const home = target && fenceOfFinding(source, target, bounds);
  if (home && home.kind !== 'open') return closedFence(home, threshold);

  const spans: Span[] = home ? [...edits, home.fn === source.topLevel ? at(target) : home.fn] : edits;
  const reach = { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
  const fence = fenceAround(source, reach, bounds);
  if (fence.kind !== 'open') return closedFence(fence, threshold);
  const ownFix = target?.fix && editOfFixer(source.text, target.fix);
  const isOwnFix = isDeepStrictEqual(edits, [ownFix]);
  const candidate: Candidate = { changeSet, isOwnFix, fn: fence.fn, text: source.slice(fence.fn), fixers: [] };
  applyToCandidate(
    candidate,
    fence.fn.start,
    edits,
    isOwnFix || isSuggested(source.text, edits, target) ? target : undefined,
  );
  return candidate;
}

/** What the edit did to the findings. In a batch of one, findings outside the function are its doing too. */
function checkFindings(
  file: FileState,
  candidate: Candidate,
  relinted: Relinted,
  context: JudgeContext,
): Pick<Fix, 'resolved' | 'ids'> | Refusal {
  const alone = relinted.spans.size === 1;
  const added = relinted.added.find((finding) => alone || contains(relinted.spans.get(candidate)!, at(finding)));
  const resolved = relinted.resolved.filter((finding) => alone || contains(candidate.fn, at(finding)));
  const { target } = candidate.changeSet;
  if (target ? !resolved.includes(target) : resolved.length === 0) return findingStays(target);
  if (added) return addsFinding(added);

  // Of two findings that are alike, the one that stays takes the first id, whichever was fixed. So go by the ids that vanish.
  const remaining = new Set(relinted.kept.map(({ currentId }) => currentId));
  const vanished = file.findings.filter(
    (finding) =>
      !remaining.has(finding.currentId) && (alone || functionsOverlap(finding.function ?? '', candidate.fn.id)),
  );
  if (
    [...vanished, ...resolved].some(
      (finding) => context.isDeclined(finding) || context.isDeclined({ ...finding, id: finding.currentId }),
    )
  ) {
    return TOUCHES_DECLINED;
  }
  const ids = [
    ...resolved.map(({ id }) => id),
    ...vanished
      .filter(({ ruleId }) => resolved.some((gone) => gone.ruleId === ruleId))
      .map(({ currentId }) => currentId),
  ];
  return {
    resolved: unique([target ?? resolved[0]!, ...resolved]),
    ids: [...new Set(ids)].filter((id) => !remaining.has(id)),
  };
}

async function gatherEvidence(
  candidate: Candidate,
  change: Change,
  context: JudgeContext,
): Promise<Evidence | Refusal> {
  const grade = await context.grader.grade(change, !candidate.changeSet.isMechanical);
  if (grade.kind === 'identical' || grade.kind === 'compared') return grade.kind;
  if (grade.kind === 'differs')
    return refuse('changes-behaviour', grade.counterexample, 'Keep the same result for that input too.');
  const vouchedFor =
    candidate.isOwnFix &&
    candidate.fixers.every(({ layout, ruleId }) => layout || context.trustedRules.includes(ruleId));
  return vouchedFor
    ? 'checked'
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
  const span = relinted.spans.get(candidate)!;
  const { functions, topLevel } = relinted.source;
  const fn =
    candidate.fn.id === topLevel.id
      ? topLevel
      : functions.find(({ start, end }) => start === span.start && end === span.end);
  if (!fn) return LEAVES_FUNCTION;
  const change = { before: { source: file.source, fn: candidate.fn }, after: { source: relinted.source, fn } };
  const lines = countChangedLines(file.source.slice(candidate.fn), candidate.text);

  const findings =
    checkComplexity(file.source, candidate.fn, relinted.source, fn, context.threshold) ??
    (await checkGuards(KINDS.body.guards, { ...change, isOwnFix: candidate.isOwnFix }, context)) ??
    checkFindings(file, candidate, relinted, context);
  if ('kind' in findings) return findings;
  const evidence =
    context.checkRoom(pendingLines + lines, candidate.changeSet.reused) ??
    (await gatherEvidence(candidate, change, context));
  if (typeof evidence !== 'string') return evidence;
  const { by, tool, reused = false } = candidate.changeSet;
  const { line, ruleId } = findings.resolved[0]!;
  const place = { file: file.source.file, files: [file.source.file], line, function: candidate.fn.id };
  const texts = { before: file.source.slice(candidate.fn), after: candidate.text };
  return {
    kind: 'accepted',
    fix: { kind: 'body', ...findings, ...place, ...texts, ruleId, by, tool, evidence, lines, reused },
  };
}

/** Whether every finding that came or went lies in one of the batch's functions. */
function attributable(relinted: Relinted): boolean {
  const batch = [...relinted.spans];
  return (
    relinted.added.every((finding) => batch.some(([, span]) => contains(span, at(finding)))) &&
    relinted.resolved.every((finding) => batch.some(([candidate]) => contains(candidate.fn, at(finding))))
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
