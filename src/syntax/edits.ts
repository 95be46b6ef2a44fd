import { diffArrays } from 'diff/lib/diff/array.js';
import { diffLines } from 'diff/lib/diff/line.js';
import type { Span } from './ast.js';

export interface Edit extends Span {
  text: string;
}

export function byPosition(a: Span, b: Span): number {
  return a.start - b.start || a.end - b.end;
}

/** The edits must not overlap. Insertions at one place keep their order. */
export function applyEdits(text: string, edits: Edit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits.toSorted(byPosition)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

export function shift<Moved extends Span>(span: Moved, distance: number): Moved {
  return { ...span, start: span.start + distance, end: span.end + distance };
}

/** The one edit that leaves out what both texts begin and end with. */
export function editAround(before: string, after: string): Edit {
  const most = Math.min(before.length, after.length);
  let start = 0;
  while (start < most && before[start] === after[start]) start += 1;
  let tail = 0;
  while (tail < most - start && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return { start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}

/** The part of an edit that changes anything. ESLint widens many fixes to their whole statement or function. */
export function narrow(text: string, edit: Edit): Edit {
  return shift(editAround(text.slice(edit.start, edit.end), edit.text), edit.start);
}

function diffPieces(before: string[], after: string[]): Edit[] {
  const edits: Edit[] = [];
  let offset = 0;
  for (const change of diffArrays(before, after)) {
    const text = change.value.join('');
    const start = offset;
    if (!change.added) offset += text.length;
    if (!change.added && !change.removed) continue;
    const last = edits.at(-1);
    const edit = last?.end === start ? edits.pop()! : { start, end: start, text: '' };
    edits.push({ start: edit.start, end: offset, text: edit.text + (change.added ? text : '') });
  }
  return edits;
}

const lines = (text: string): string[] => text.split(/(?<=\n)/);
const words = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+|[ \t]+|\r\n|[^]/gu) ?? [];

export function lineEditsBetween(before: string, after: string): Edit[] {
  const [old, now] = [lines(before), lines(after)];
  const most = Math.min(old.length, now.length);
  let head = 0;
  while (head < most && old[head] === now[head]) head += 1;
  // Without setting the common end aside, an edit to the first of two equal lines is read as one to the second.
  let tail = 0;
  while (tail < most - head && old.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  return diffPieces(old.slice(0, old.length - tail), now.slice(0, now.length - tail));
}

/** The changed words, in order. */
export function editsBetween(before: string, after: string): Edit[] {
  return lineEditsBetween(before, after).flatMap((hunk) =>
    diffPieces(words(before.slice(hunk.start, hunk.end)), words(hunk.text)).map((edit) => shift(edit, hunk.start)),
  );
}

/** Where an offset lands after ordered edits. One inside an edit lands at its start. */
export function mapOffset(offset: number, edits: Edit[]): number {
  let distance = 0;
  for (const edit of edits) {
    if (edit.end > offset) return Math.min(offset, edit.start) + distance;
    distance += edit.text.length - (edit.end - edit.start);
  }
  return offset + distance;
}

function collide(a: Edit, b: Edit): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && (a.start === a.end) === (b.start === b.end));
}

/** Moves edits that were made to one text over to a later version of it. Nothing, if the same words changed in both. */
export function carryEdits(edits: Edit[], from: string, to: string): Edit[] | undefined {
  const since = editsBetween(from, to);
  if (edits.some((edit) => since.some((other) => collide(edit, other)))) return undefined;
  return edits.map((edit) => shift(edit, mapOffset(edit.start, since) - edit.start));
}

/** Lines added plus lines removed, as `git diff --stat` counts them. */
export function countChangedLines(before: string, after: string): number {
  return diffLines(before, after).reduce((sum, change) => sum + (change.added || change.removed ? change.count : 0), 0);
}

/** The edits of each list that neither overlaps nor touches an earlier one, in order. A list is taken whole or left out. */
export function compatibleEdits<Kept extends Edit>(lists: Kept[][]): Kept[] {
  const kept: Kept[] = [];
  for (const edits of lists)
    if (!edits.some((edit) => kept.some((other) => edit.start <= other.end && other.start <= edit.end)))
      kept.push(...edits);
  return kept.sort(byPosition);
}
