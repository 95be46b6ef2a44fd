import type { Policy } from '../config/schema.js';
import type { Settings } from '../config/settings.js';
import { contains, type Span } from '../syntax/ast.js';
import type { Finding } from '../linter/findings.js';
import type { Linter } from '../linter/linter.js';
import type { Evidence } from '../result/fix.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { messageOf } from '../system/errors.js';
import type { LineBudget } from '../workspace/budget.js';
import type { Change } from '../syntax/function-change.js';
import { countChangedLines, narrow, type Edit } from '../syntax/edits.js';
import type { Grader } from '../evidence/grader.js';
import { checkComplexity, closedFence, fenceAround, fenceOfFinding, type Bounds } from './fence.js';
import { checkPolicy } from './policy.js';
import { pathsOverlap, type FileState, type OpenFinding, type Proposal } from './proposal.js';
import { applyToCandidate, editsOf, formatAndRelint, type Relinted, type Candidate } from './format-and-relint.js';
import { checkStatically } from './static-checks.js';
import { isTrusted } from './trusted-rules.js';

export interface JudgeContext extends Bounds {
  linter: Linter;
  grader: Grader;
  budget: LineBudget;
  trustedRules: string[];
  flagOnlyRules: string[];
  policy?: Policy;
  typesAreChecked: boolean;
  declined: ReadonlySet<string>;
}

export function judgeOptions(
  settings: Settings,
): Omit<JudgeContext, 'linter' | 'grader' | 'budget' | 'typesAreChecked' | 'declined'> {
  const { complexityThreshold: threshold, moduleLevel, trustedRules, flagOnlyRules, policy } = settings;
  return { threshold, moduleLevel, trustedRules, flagOnlyRules, policy };
}

export interface Acceptance {
  kind: 'accepted';
  candidate: Candidate;
  /** To the text as it was before the batch. */
  edits: Edit[];
  resolved: OpenFinding[];
  ids: string[];
  evidence: Evidence;
  lines: number;
}

export type Verdict = Acceptance | Refusal;

const LEAVES_FUNCTION = refuse(
  'unsafe-edit',
  'The edit reaches outside its function.',
  'Send that one function and nothing else.',
);
const CHANGES_NOTHING = refuse(
  'unsafe-edit',
  'The code is unchanged, so the finding is still there.',
  'Change the code that the finding names.',
);

const at = ({ start }: Span): Span => ({ start, end: start });

function checkScope(
  { source }: FileState,
  proposal: Proposal,
  { threshold, moduleLevel }: Bounds,
): Candidate | Refusal {
  const bounds = { threshold, moduleLevel: moduleLevel && proposal.by !== 'model' };
  const edits = proposal.edits
    .map((edit) => narrow(source.text, edit))
    .filter((edit) => edit.text || edit.start < edit.end);
  if (edits.length === 0) return CHANGES_NOTHING;
  const { target } = proposal;
  const home = target && fenceOfFinding(source, target, bounds);
  if (home && home.kind !== 'open') return closedFence(home, threshold);

  const spans: Span[] = home ? [...edits, home.fn === source.topLevel ? at(target) : home.fn] : edits;
  const reach = { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
  const fence = fenceAround(source, reach, bounds);
  if (fence.kind !== 'open') return closedFence(fence, threshold);
  const candidate: Candidate = { proposal, fn: fence.fn, text: source.slice(fence.fn), fixers: [] };
  applyToCandidate(candidate, fence.fn.start, edits, proposal.by === 'eslint' ? target : undefined);
  return candidate;
}

function addsFinding({ ruleId, message }: Finding): Refusal {
  return refuse(
    'adds-finding',
    `The edit adds a finding. ${ruleId}: ${message}`,
    'Fix the finding without causing that one.',
  );
}

/** What the edit did to the findings. In a batch of one, findings outside the function are its doing too. */
function checkFindings(
  file: FileState,
  candidate: Candidate,
  relinted: Relinted,
  judgeContext: JudgeContext,
): Pick<Acceptance, 'resolved' | 'ids'> | Refusal {
  const alone = relinted.spans.size === 1;
  const added = relinted.added.find((finding) => alone || contains(relinted.spans.get(candidate)!, at(finding)));
  const resolved = relinted.resolved.filter((finding) => alone || contains(candidate.fn, at(finding)));
  const { target } = candidate.proposal;
  if (target ? !resolved.includes(target) : resolved.length === 0) {
    const detail = target
      ? `The finding is still there. ${target.ruleId}: ${target.message}`
      : 'The edit fixes no finding.';
    return refuse('unsafe-edit', detail, 'Change the code that the finding names.');
  }
  if (added) return addsFinding(added);

  // Of two findings that are alike, the one that stays takes the first id, whichever was fixed. So go by the ids that vanish.
  const remaining = new Set(relinted.kept.map(({ id }) => id));
  const vanished = file.findings.filter(
    ({ id, fn }) => !remaining.has(id) && (alone || pathsOverlap(fn?.path ?? '', candidate.fn.path)),
  );
  if (
    [...vanished, ...resolved].some(({ id, key }) => judgeContext.declined.has(id) || judgeContext.declined.has(key))
  ) {
    return refuse(
      'declined',
      'The edit touches a finding whose fix a person declined.',
      'Leave this finding as it is.',
    );
  }
  const ids = [
    ...resolved.map(({ key }) => key),
    ...vanished.filter(({ ruleId }) => resolved.some((gone) => gone.ruleId === ruleId)).map(({ id }) => id),
  ];
  return { resolved, ids: [...new Set(ids)].filter((id) => !remaining.has(id)) };
}

async function gatherEvidence(
  candidate: Candidate,
  change: Change,
  judgeContext: JudgeContext,
): Promise<Evidence | Refusal> {
  const grade = await judgeContext.grader.grade(
    change,
    ['replace_function', 'suggestion'].includes(candidate.proposal.tool),
  );
  if (grade.kind === 'identical' || grade.kind === 'compared') return grade.kind;
  if (grade.kind === 'differs')
    return refuse('changes-behaviour', grade.counterexample, 'Keep the same result for that input too.');
  const vouchedFor =
    candidate.proposal.tool === 'autofix' &&
    candidate.fixers.every((fixer) => isTrusted(fixer, judgeContext.trustedRules));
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
  judgeContext: JudgeContext,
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
    checkComplexity(file.source, candidate.fn, relinted.source, fn, judgeContext.threshold) ??
    checkStatically(change, candidate.proposal, judgeContext.typesAreChecked) ??
    (await checkPolicy(change, judgeContext.policy)) ??
    checkFindings(file, candidate, relinted, judgeContext);
  if ('kind' in findings) return findings;
  const evidence =
    judgeContext.budget.check(pendingLines + lines, candidate.proposal.reused) ??
    (await gatherEvidence(candidate, change, judgeContext));
  if (typeof evidence !== 'string') return evidence;
  return { kind: 'accepted', candidate, edits: editsOf(file, candidate), ...findings, evidence, lines };
}

/** A guard that cannot get its answer refuses. */
function unanswered(error: unknown): Refusal {
  return refuse(
    'no-evidence',
    `The edit could not be examined: ${messageOf(error)}.`,
    'Leave this finding to a person.',
  );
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
 * The one door. Judges each edit on its own, and returns the file with the accepted ones applied whole.
 * Edits in different functions share their lint runs. At least one proposal gets a verdict; one that
 * gets none was in another's way, and is to be proposed again on the new text.
 */
export async function judge(
  file: FileState,
  proposals: Proposal[],
  judgeContext: JudgeContext,
): Promise<{ verdicts: Map<Proposal, Verdict>; file: FileState }> {
  const verdicts = new Map<Proposal, Verdict>();
  let candidates: Candidate[] = [];
  for (const proposal of proposals) {
    const inScope = checkScope(file, proposal, judgeContext);
    if ('kind' in inScope) verdicts.set(proposal, inScope);
    else if (!candidates.some(({ fn }) => pathsOverlap(fn.path, inScope.fn.path))) candidates.push(inScope);
  }

  while (candidates.length > 0) {
    const relinted = await formatAndRelint(file, candidates, judgeContext.linter);
    if (candidates.length > 1 && (relinted.kind === 'refused' || !attributable(relinted))) {
      candidates = candidates.slice(0, Math.ceil(candidates.length / 2));
      continue;
    }
    const accepted: Acceptance[] = [];
    for (const candidate of candidates) {
      const pendingLines = accepted.reduce((sum, { lines }) => sum + lines, 0);
      const verdict =
        relinted.kind === 'refused'
          ? relinted
          : await checkEdit(file, candidate, relinted, judgeContext, pendingLines).catch(unanswered);
      if (verdict.kind === 'accepted') accepted.push(verdict);
      else verdicts.set(candidate.proposal, verdict);
    }
    if (relinted.kind === 'settled' && accepted.length === candidates.length) {
      for (const acceptance of accepted) verdicts.set(acceptance.candidate.proposal, acceptance);
      return { verdicts, file: { ...file, source: relinted.source, findings: relinted.kept } };
    }
    // The text that is kept must be the very text that was linted, so the rest settle again without the refused.
    candidates = accepted.map(({ candidate }) => candidate);
  }
  return { verdicts, file };
}
