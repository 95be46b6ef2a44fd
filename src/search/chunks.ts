import { isSweptType } from '../frameworks/file-types.js';
import type { Measured } from '../syntax/functions.js';
import { Source, tryParse } from '../syntax/source.js';

/** Lines of a file, counted from 0 and without the last. */
export interface Piece {
  from: number;
  to: number;
  /** The id of the function that they hold. */
  name?: string;
}

const MAX_LINES = 60;

function lineFinder(text: string): (offset: number) => number {
  let [at, line] = [0, 0];
  // Offsets come in order.
  return (offset) => {
    for (let next = text.indexOf('\n', at); next >= 0 && next < offset; next = text.indexOf('\n', at))
      [at, line] = [next + 1, line + 1];
    return line;
  };
}

/** The outermost functions that are not mere wrappers around others, each with the comment above it. */
function functionPieces(source: Source, lines: string[]): Piece[] {
  const parents = new Set(source.functions.map(({ parent }) => parent));
  const isWrapper = (fn: Measured): boolean => parents.has(fn) && source.slice(fn).split('\n').length > MAX_LINES * 2;
  const lineAt = lineFinder(source.text);
  const pieces: Piece[] = [];
  let end = 0;
  for (const fn of source.functions.toSorted((a, b) => a.start - b.start)) {
    if (fn.start < end || isWrapper(fn)) continue;
    const taken = pieces.at(-1)?.to ?? 0;
    let from = Math.max(lineAt(fn.whole.start), taken);
    while (from > taken && /^\s*(\/\/|\/\*|\*)/.test(lines[from - 1]!)) from -= 1;
    end = fn.end;
    pieces.push({ from, to: lineAt(end) + 1, name: fn.id });
  }
  return pieces;
}

/** Cuts a file into pieces that cover it: its functions, and what lies between them. */
export function cutIntoPieces(file: string, text: string): Piece[] {
  const lines = text.split('\n');
  const source = isSweptType(file) ? tryParse(file, text) : undefined;
  const functions = source instanceof Source ? functionPieces(source, lines) : [];
  const all = [...functions, { from: lines.length, to: lines.length }].flatMap((piece, index): Piece[] => [
    { from: functions[index - 1]?.to ?? 0, to: piece.from },
    piece,
  ]);
  return all
    .flatMap(({ from, to, name }) => {
      const parts = Math.ceil((to - from) / MAX_LINES);
      const edge = (part: number): number => from + Math.round(((to - from) * part) / parts);
      return Array.from({ length: parts }, (_, part) => ({ from: edge(part), to: edge(part + 1), name }));
    })
    .filter(({ from, to }) => lines.slice(from, to).some((line) => /[\p{L}\p{N}]/u.test(line)));
}
