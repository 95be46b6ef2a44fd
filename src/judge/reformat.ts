import type { Linter } from '../sources/eslint/eslint.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains, spanOf, type Node, type Span } from '../syntax/ast.js';
import { editsBetween, shift } from '../syntax/edits.js';
import type { Source } from '../syntax/source.js';
import { isInStatementList } from '../syntax/statements.js';
import { tidy } from '../syntax/tidy.js';
import { applyToCandidate, type Candidate } from './candidate.js';
import type { FileState } from '../changes/change-set.js';

const REFORMATS_OUTSIDE = refuse(
  'unsafe-edit',
  'Prettier would have to reformat code outside the statement that holds the function.',
  'Leave this finding to a person.',
);

/** Extends a candidate's text to the statement that holds its function, and returns where that stands in `source`. */
function widen(file: FileState, source: Source, candidate: Candidate, span: Span): Span {
  if (candidate.fn === file.source.topLevel) return span;
  if (!source.functions.some(({ start, end }) => start === span.start && end === span.end)) return span;
  let statement: Node = candidate.fn.node;
  while (!isInStatementList(statement)) statement = statement.parent!;
  const region = spanOf(statement);
  const head = file.source.text.slice(region.start, candidate.region.start);
  const tail = file.source.text.slice(candidate.region.end, region.end);
  Object.assign(candidate, { region, text: head + candidate.text + tail });
  return { start: span.start - head.length, end: span.end + tail.length };
}

/** Has the repo's Prettier format the candidates' texts, or else tidies what their fixers wrote. */
export async function reformat(
  file: FileState,
  source: Source,
  spans: Map<Candidate, Span>,
  linter: Linter,
): Promise<Refusal | undefined> {
  if (!file.prettierClean) {
    for (const [candidate, span] of spans) {
      const written = candidate.untidy.map((part) => shift(part, span.start));
      applyToCandidate(candidate, span.start, tidy(source, span, written, file.style));
    }
    return undefined;
  }
  const formatted = (await linter.format(source.file, source.text)) ?? source.text;
  const edits = editsBetween(source.text, formatted.replace(/^\uFEFF/, ''));
  const isWithin = (edit: Span): boolean => [...spans.values()].some((span) => contains(span, edit));
  // A callback that grows or shrinks makes Prettier wrap the call around it anew, which may only touch its edges.
  if (!edits.every(({ start, end }) => isWithin({ start: start - 1, end: end + 1 }))) {
    if (spans.size > 1) return REFORMATS_OUTSIDE;
    for (const [candidate, span] of spans) spans.set(candidate, widen(file, source, candidate, span));
  }
  if (!edits.every(isWithin)) return REFORMATS_OUTSIDE;
  for (const [candidate, span] of spans)
    applyToCandidate(
      candidate,
      span.start,
      edits.filter((edit) => contains(span, edit)),
    );
  return undefined;
}
