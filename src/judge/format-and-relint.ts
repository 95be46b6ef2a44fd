import { editOfFixer, identifyFindings } from '../linter/findings.js';
import type { Linter } from '../linter/linter.js';
import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains, type Span } from '../syntax/ast.js';
import { applyEdits, byPosition, editsBetween, shift, type Edit } from '../syntax/edits.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { Source, tryParse } from '../syntax/source.js';
import { tidy } from '../syntax/tidy.js';
import type { ChangeSet, FileState } from './change-set.js';
import { matchFindings, type Matched } from './match-findings.js';
import { CHANGES_SILENCED, doesNotParse } from './refusals.js';

/** A change to one function on its way through the judge. The candidates of one batch lie in different functions. */
export interface Candidate {
  changeSet: ChangeSet;
  /** The edits are ESLint's own fix of the target, whoever sent them. */
  isOwnFix: boolean;
  fn: MeasuredFunction;
  /** The function's new text. */
  text: string;
  /** What a fixer has just written and is still to be tidied, from the function's start. */
  untidy?: Span;
  /** The findings whose fixers made the edit. */
  fixers: Finding[];
}

export interface Relinted extends Matched {
  kind: 'relinted';
  source: Source;
  /** Where each candidate's text stands in `source`. */
  spans: Map<Candidate, Span>;
}

const MAX_PASSES = 8;

/** Applies edits, given in offsets of the file in which the candidate's text starts at `at`. */
export function applyToCandidate(candidate: Candidate, at: number, edits: Edit[], fixer?: Finding): void {
  const local = edits.map((edit) => shift(edit, -at));
  candidate.text = applyEdits(candidate.text, local);
  const [edit] = local;
  candidate.untidy =
    edit && fixer && !fixer.layout ? { start: edit.start, end: edit.start + edit.text.length } : undefined;
  if (fixer) candidate.fixers.push(fixer);
}

function compose(
  { source }: FileState,
  candidates: Candidate[],
  known?: Source,
): { source: Source; spans: Map<Candidate, Span> } | Refusal {
  const spans = new Map<Candidate, Span>();
  let distance = 0;
  for (const candidate of candidates.toSorted((a, b) => byPosition(a.fn, b.fn))) {
    spans.set(candidate, {
      start: candidate.fn.start + distance,
      end: candidate.fn.start + distance + candidate.text.length,
    });
    distance += candidate.text.length - (candidate.fn.end - candidate.fn.start);
  }
  const text = applyEdits(
    source.text,
    candidates.map(({ fn, text }) => ({ start: fn.start, end: fn.end, text })),
  );
  const parsed = known?.text === text ? known : tryParse(source.file, text);
  return parsed instanceof Source ? { source: parsed, spans } : doesNotParse(parsed.message);
}

async function format(
  file: FileState,
  source: Source,
  spans: Map<Candidate, Span>,
  linter: Linter,
): Promise<Refusal | undefined> {
  if (!file.prettierClean) {
    for (const [candidate, span] of spans) {
      if (candidate.untidy)
        applyToCandidate(candidate, span.start, tidy(source, span, shift(candidate.untidy, span.start), file.style));
    }
    return undefined;
  }
  const formatted = (await linter.format(source.file, source.text)) ?? source.text;
  const edits = editsBetween(source.text, formatted.replace(/^\uFEFF/, ''));
  if (edits.some((edit) => ![...spans.values()].some((span) => contains(span, edit)))) {
    return refuse(
      'unsafe-edit',
      'Prettier would have to reformat code outside the function.',
      'Leave this finding to a person.',
    );
  }
  for (const [candidate, span] of spans)
    applyToCandidate(
      candidate,
      span.start,
      edits.filter((edit) => contains(span, edit)),
    );
  return undefined;
}

/** Applies one follow-on autofix per candidate, such as `let` to `const` after `var` to `let`. Says whether there was any. */
function followOn({ source, spans, added, kept }: Relinted): boolean {
  let changed = false;
  for (const [candidate, span] of spans) {
    // Fixing one `else` of a chain brings up the next, which looks like the same finding.
    const again = candidate.isOwnFix ? kept.filter(({ id }) => id === candidate.changeSet.target?.id) : [];
    for (const finding of [...added, ...again]) {
      const edit = finding.fix && editOfFixer(source.text, finding.fix);
      if (!edit || !contains(span, edit)) continue;
      applyToCandidate(candidate, span.start, [edit], finding);
      changed = true;
      break;
    }
  }
  return changed;
}

/** Each candidate's edits to the file, word by word. */
export function editsOf({ source }: FileState, { fn, text }: Candidate): Edit[] {
  return editsBetween(source.slice(fn), text).map((edit) => shift(edit, fn.start));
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
  const targets = new Set(candidates.map(({ changeSet }) => changeSet.target));
  for (let pass = 1; ; pass += 1) {
    const raw = compose(file, candidates);
    if ('kind' in raw) return raw;
    const composed = (await format(file, raw.source, raw.spans, linter)) ?? compose(file, candidates, raw.source);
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
    if (pass < MAX_PASSES && followOn(relinted)) continue;
    if (outcome.silenced === file.silenced) return relinted;
    return CHANGES_SILENCED;
  }
}
