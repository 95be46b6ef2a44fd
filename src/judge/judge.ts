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
import { related, type FileState, type OpenFinding, type Proposal } from './proposal.js';
import { amend, editsOf, settle, type Settled, type Trial } from './format-and-relint.js';
import { checkStatically } from './static-checks.js';
import { isTrusted } from './trusted-rules.js';

export interface Court extends Bounds {
  linter: Linter;
  grader: Grader;
  budget: LineBudget;
  trustedRules: string[];
  flagOnlyRules: string[];
  policy?: Policy;
  typesAreChecked: boolean;
  declined: ReadonlySet<string>;
}

export function rulesOfCourt(
  settings: Settings,
): Omit<Court, 'linter' | 'grader' | 'budget' | 'typesAreChecked' | 'declined'> {
  const { complexityThreshold: threshold, moduleLevel, trustedRules, flagOnlyRules, policy } = settings;
  return { threshold, moduleLevel, trustedRules, flagOnlyRules, policy };
}

export interface Acceptance {
  kind: 'accepted';
  trial: Trial;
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

function admit({ source }: FileState, proposal: Proposal, { threshold, moduleLevel }: Bounds): Trial | Refusal {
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
  const trial: Trial = { proposal, fn: fence.fn, text: source.slice(fence.fn), fixers: [] };
  amend(trial, fence.fn.start, edits, proposal.by === 'eslint' ? target : undefined);
  return trial;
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
  trial: Trial,
  settled: Settled,
  court: Court,
): Pick<Acceptance, 'resolved' | 'ids'> | Refusal {
  const alone = settled.spans.size === 1;
  const added = settled.added.find((finding) => alone || contains(settled.spans.get(trial)!, at(finding)));
  const resolved = settled.resolved.filter((finding) => alone || contains(trial.fn, at(finding)));
  const { target } = trial.proposal;
  if (target ? !resolved.includes(target) : resolved.length === 0) {
    const detail = target
      ? `The finding is still there. ${target.ruleId}: ${target.message}`
      : 'The edit fixes no finding.';
    return refuse('unsafe-edit', detail, 'Change the code that the finding names.');
  }
  if (added) return addsFinding(added);

  // Of two findings that are alike, the one that stays takes the first id, whichever was fixed. So go by the ids that vanish.
  const remaining = new Set(settled.kept.map(({ id }) => id));
  const vanished = file.findings.filter(
    ({ id, fn }) => !remaining.has(id) && (alone || related(fn?.path ?? '', trial.fn.path)),
  );
  if ([...vanished, ...resolved].some(({ id, key }) => court.declined.has(id) || court.declined.has(key))) {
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

async function weigh(trial: Trial, change: Change, court: Court): Promise<Evidence | Refusal> {
  const grade = await court.grader.grade(change, ['replace_function', 'suggestion'].includes(trial.proposal.tool));
  if (grade.kind === 'identical' || grade.kind === 'compared') return grade.kind;
  if (grade.kind === 'differs')
    return refuse('changes-behaviour', grade.counterexample, 'Keep the same result for that input too.');
  const vouchedFor =
    trial.proposal.tool === 'autofix' && trial.fixers.every((fixer) => isTrusted(fixer, court.trustedRules));
  return vouchedFor
    ? 'checked'
    : refuse(
        'no-evidence',
        `The two versions could not be compared: ${grade.why}.`,
        'Make a smaller edit, or leave this finding to a person.',
      );
}

async function examine(
  file: FileState,
  trial: Trial,
  settled: Settled,
  court: Court,
  pendingLines: number,
): Promise<Verdict> {
  const span = settled.spans.get(trial)!;
  const { functions, topLevel } = settled.source;
  const fn =
    trial.fn.id === topLevel.id
      ? topLevel
      : functions.find(({ start, end }) => start === span.start && end === span.end);
  if (!fn) return LEAVES_FUNCTION;
  const change = { before: { source: file.source, fn: trial.fn }, after: { source: settled.source, fn } };
  const lines = countChangedLines(file.source.slice(trial.fn), trial.text);

  const findings =
    checkComplexity(file.source, trial.fn, settled.source, fn, court.threshold) ??
    checkStatically(change, trial.proposal, court.typesAreChecked) ??
    (await checkPolicy(change, court.policy)) ??
    checkFindings(file, trial, settled, court);
  if ('kind' in findings) return findings;
  const evidence =
    court.budget.check(pendingLines + lines, trial.proposal.reused) ?? (await weigh(trial, change, court));
  if (typeof evidence !== 'string') return evidence;
  return { kind: 'accepted', trial, edits: editsOf(file, trial), ...findings, evidence, lines };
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
function attributable(settled: Settled): boolean {
  const batch = [...settled.spans];
  return (
    settled.added.every((finding) => batch.some(([, span]) => contains(span, at(finding)))) &&
    settled.resolved.every((finding) => batch.some(([trial]) => contains(trial.fn, at(finding))))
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
  court: Court,
): Promise<{ verdicts: Map<Proposal, Verdict>; file: FileState }> {
  const verdicts = new Map<Proposal, Verdict>();
  let trials: Trial[] = [];
  for (const proposal of proposals) {
    const admitted = admit(file, proposal, court);
    if ('kind' in admitted) verdicts.set(proposal, admitted);
    else if (!trials.some(({ fn }) => related(fn.path, admitted.fn.path))) trials.push(admitted);
  }

  while (trials.length > 0) {
    const settled = await settle(file, trials, court.linter);
    if (trials.length > 1 && (settled.kind === 'refused' || !attributable(settled))) {
      trials = trials.slice(0, Math.ceil(trials.length / 2));
      continue;
    }
    const accepted: Acceptance[] = [];
    for (const trial of trials) {
      const pendingLines = accepted.reduce((sum, { lines }) => sum + lines, 0);
      const verdict =
        settled.kind === 'refused'
          ? settled
          : await examine(file, trial, settled, court, pendingLines).catch(unanswered);
      if (verdict.kind === 'accepted') accepted.push(verdict);
      else verdicts.set(trial.proposal, verdict);
    }
    if (settled.kind === 'settled' && accepted.length === trials.length) {
      for (const acceptance of accepted) verdicts.set(acceptance.trial.proposal, acceptance);
      return { verdicts, file: { ...file, source: settled.source, findings: settled.kept } };
    }
    // The text that is kept must be the very text that was linted, so the rest settle again without the refused.
    trials = accepted.map(({ trial }) => trial);
  }
  return { verdicts, file };
}
