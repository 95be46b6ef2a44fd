import { contains, spanOf, type Span } from '../syntax/ast.js';
import { applyEdits, type Edit } from '../syntax/edits.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { lineStart } from '../syntax/lines.js';
import { Source, tryParse } from '../syntax/source.js';

const COMMENTS_ABOVE = /^(\s*(\/\/.*|\/\*(?:(?!\*\/)[^])*\*\/))*\s*/;

/** The text with what a function needs around it to parse by itself: a method needs a class. */
function parseAlone({ language }: Source, code: string): { parsed: Source; offset: number } | undefined {
  for (const opening of ['', 'class Around {\n', '({\n']) {
    const closing = opening && (opening.startsWith('(') ? '\n})' : '\n}');
    const parsed = tryParse(`answer.${language}`, opening + code + closing);
    if (parsed instanceof Source) return { parsed, offset: opening.length };
  }
  return undefined;
}

function removal(text: string, { start, end }: Span): Edit {
  const before = text.slice(lineStart(text, start), start);
  const after = /^[ \t]*(\r?\n)?/.exec(text.slice(end))!;
  if (before.trim() === '')
    return { start: after[1] ? start - before.length : start, end: end + after[0].length, text: '' };
  const endsLine = after[1] !== undefined || /^[\s,;)\]]|^$/.test(text.slice(end, end + 1));
  return { start: start - /[ \t]*$/.exec(before)![0].length, end, text: endsLine ? '' : ' ' };
}

/** The function in a model's answer, without the comments that the model added and the statements around it. */
export function onlyFunction(source: Source, fn: MeasuredFunction, answer: string): string {
  const code = answer.replace(COMMENTS_ABOVE, '');
  const { parsed, offset = 0 } = parseAlone(source, code) ?? {};
  if (!parsed) return code;
  const outermost = parsed.functions.filter(
    (inner) => !parsed.functions.some((outer) => outer !== inner && contains(outer, inner)),
  );
  const [only, other] = outermost.length > 1 ? outermost.filter(({ name }) => name === fn.name) : outermost;
  // An answer such as `Boolean` or `once(() => {})` holds no function that could stand in the old one's place.
  const isFound = only && !other && !/Call|New/.test(only.node.parent.type);
  const span = isFound ? only.whole : { start: offset, end: offset + code.length };

  const wording = ({ value }: { value: string }): string => value.replace(/\s+/g, ' ').trim();
  const own = source.program.comments.filter((comment) => contains(fn.whole, spanOf(comment))).map(wording);
  const text = parsed.slice(span);
  const added = parsed.program.comments.filter((comment) => {
    if (!contains(span, spanOf(comment))) return false;
    const index = own.indexOf(wording(comment));
    if (index >= 0) own.splice(index, 1);
    return index < 0;
  });
  // The last first, and one at a time, since the removals of neighbours may overlap.
  return added.reduceRight(
    (rest, { range: [start, end] }) =>
      applyEdits(rest, [removal(rest, { start: start - span.start, end: end - span.start })]),
    text,
  );
}
