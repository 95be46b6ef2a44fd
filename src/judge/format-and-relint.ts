import { editOfFixer, identifyFindings } from '../sources/findings.js';
import type { Linter } from '../sources/eslint/eslint.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import { contains, type Span } from '../syntax/ast.js';
import { applyEdits, byPosition, compatibleEdits } from '../syntax/edits.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { Source, tryParse } from '../syntax/source.js';
import { applyToCandidate, editsOf, targetsOf, type Candidate, type FixerEdit } from './candidate.js';
import type { FileState } from '../changes/change-set.js';
import { matchFindings, type Matched } from './match-findings.js';
import { reformat } from './reformat.js';
import { CHANGES_SILENCED, doesNotParse } from '../changes/refusals.js';

export interface Relinted extends Matched {
  kind: 'relinted';
  source: Source;
  /** Where each candidate's text stands in `source`. */
  spans: Map<Candidate, Span>;
}

const MAX_PASSES = 8;

function compose(
  { source }: FileState,
  candidates: Candidate[],
  known?: Source,
): { source: Source; spans: Map<Candidate, Span> } | Refusal {
  const spans = new Map<Candidate, Span>();
  let distance = 0;
  for (const candidate of candidates.toSorted((a, b) => byPosition(a.region, b.region))) {
    spans.set(candidate, {
      start: candidate.region.start + distance,
      end: candidate.region.start + distance + candidate.text.length,
    });
    distance += candidate.text.length - (candidate.region.end - candidate.region.start);
  }
  const text = applyEdits(
    source.text,
    candidates.map(({ region, text }) => ({ start: region.start, end: region.end, text })),
  );
  const parsed = known?.text === text ? known : tryParse(source.file, text);
  return parsed instanceof Source ? { source: parsed, spans } : doesNotParse(parsed.message);
}

/** Where a candidate's function stands in the new text. */
export function functionOf(candidate: Candidate, { source, spans }: Relinted): MeasuredFunction | undefined {
  if (candidate.fn.id === source.topLevel.id) return source.topLevel;
  if (candidate.region !== candidate.fn) return source.functionById(candidate.fn.id);
  const span = spans.get(candidate)!;
  return source.functions.find(({ start, end }) => start === span.start && end === span.end);
}

/**
 * Applies follow-on autofixes, such as `let` to `const` after `var` to `let`, and the edits for targets that had to
 * wait for another's. Says whether there was any.
 */
function followOn(file: FileState, relinted: Relinted): boolean {
  const { source, spans, added, kept } = relinted;
  const byFixer = (fixer: Finding): FixerEdit[] =>
    fixer.fix ? [{ ...editOfFixer(source.text, fixer.fix), fixer }] : [];
  let changed = false;
  for (const [candidate, span] of spans) {
    const { changeSet, isOwnFix } = candidate;
    const ids = new Set(targetsOf(changeSet).map(({ id }) => id));
    // Fixing one `else` of a chain brings up the next, which looks like the same finding.
    const again = kept
      .filter(({ id }) => ids.has(id))
      .map((finding) =>
        isOwnFix
          ? byFixer(finding)
          : (changeSet.companions?.editsFor({ ...file, source, findings: kept }, finding) ?? []),
      );
    const bounds = candidate.region === candidate.fn ? span : functionOf(candidate, relinted);
    const lists = [...added.map(byFixer), ...again].filter((list) =>
      list.every((edit) => bounds && contains(bounds, edit)),
    );
    const edits = compatibleEdits(lists);
    if (edits.length > 0) applyToCandidate(candidate, span.start, edits);
    changed ||= edits.length > 0;
  }
  return changed;
}

/**
 * Puts a batch of candidates into the file together, with formatting and follow-on autofixes,
 * each within its own function. One lint serves them all. A refusal is of the batch as a whole.
 */
export async function formatAndRelint(
  file: FileState,
  candidates: Candidate[],
  linter: Linter,
): Promise<Relinted | Refusal> {
  const targets = new Set(candidates.flatMap(({ changeSet }) => targetsOf(changeSet)));
  for (let pass = 1; ; pass += 1) {
    const raw = compose(file, candidates);
    if ('kind' in raw) return raw;
    const composed = (await reformat(file, raw.source, raw.spans, linter)) ?? compose(file, candidates, raw.source);
    if ('kind' in composed) return composed;

    const { source } = composed;
    const outcome = await linter.lint(source.file, file.bom + source.text);
    if (outcome.kind !== 'linted') return doesNotParse(outcome.kind === 'failed' ? outcome.why : 'ESLint ignores it');
    const findings = identifyFindings(source.file, source.text, source, outcome.messages);
    const edits = candidates.flatMap((candidate) => editsOf(file, candidate)).sort(byPosition);
    const relinted: Relinted = {
      kind: 'relinted',
      ...composed,
      ...matchFindings(file.findings, findings, [edits], targets),
    };
    if (pass < MAX_PASSES && followOn(file, relinted)) continue;
    if (outcome.silenced === file.silenced) return relinted;
    return CHANGES_SILENCED;
  }
}
