import { isDeepStrictEqual } from 'node:util';
import { contains } from '../../syntax/ast.js';
import { applyEdits, carryEdits, editsBetween, lineEditsBetween, shift, type Edit } from '../../syntax/edits.js';
import { topLevelVariables } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { sum } from '../../system/lists.js';
import { parsed, type FileVersions, type Sides } from '../records/file-versions.js';

/** Whether a text is on the way from one to another: some of the same changes were made to it, and no others. */
function isBetween(from: string, text: string, to: string): boolean {
  const size = (a: string, b: string): number =>
    sum(editsBetween(a, b).map((edit) => (a.slice(edit.start, edit.end) + edit.text).replace(/\s/g, '').length));
  return size(from, text) + size(text, to) === size(from, to);
}

function conflict(a: Edit, b: Edit): boolean {
  if ((a.start < b.end && b.start < a.end) || isDeepStrictEqual(a, b)) return true;
  const [first, second] = [a, b].map(({ text }) => text.split('\n').flatMap((line) => line.trim() || []));
  // Somebody has put one of the lines back already, along with other changes.
  return a.start <= b.end && b.start <= a.end && first!.some((line) => second!.includes(line));
}

/**
 * The edits that undo a change in a later version of the text. Lines that are back to their old text already are left as they are.
 * Nothing, if one of the changed lines was changed again. Whole lines are compared, because a diff by words can take a
 * word of somebody's new code for one of ours.
 */
export function reversingEdits(
  { before, after }: Sides<string>,
  text: string,
): { edits: Edit[]; wasIntact: boolean } | undefined {
  const since = lineEditsBetween(after, text);
  const distanceAt = (offset: number, among: Edit[]): number =>
    sum(among.map(({ start, end, text: { length } }) => (end <= offset ? length - (end - start) : 0)));
  const edits: Edit[] = [];
  let wasIntact = true;
  for (const edit of lineEditsBetween(after, before)) {
    const inner = since.filter((other) => conflict(edit, other));
    if (!inner.every((other) => contains(edit, other))) return undefined;
    const was = after.slice(edit.start, edit.end);
    const is = applyEdits(
      was,
      inner.map((other) => shift(other, -edit.start)),
    );
    // An untick has taken out one of the commit's fixes, or a person has put some of the lines back.
    if (inner.length > 0 && !isBetween(was, is, edit.text)) return undefined;
    wasIntact &&= inner.length === 0;
    const start =
      edit.start +
      distanceAt(
        edit.start,
        since.filter((other) => !inner.includes(other)),
      );
    if (is !== edit.text) edits.push({ start, end: start + is.length, text: edit.text });
  }
  return { edits, wasIntact };
}

function reverseLines(
  { before, after }: Sides<Source>,
  text: string,
): { text: string; wasIntact: boolean } | undefined {
  const reversal = reversingEdits({ before: before.text, after: after.text }, text);
  return reversal && { text: applyEdits(text, reversal.edits), wasIntact: reversal.wasIntact };
}

/** Whether every line that a commit wrote in a file is still as the commit left it. */
export function isIntact(sides: Sides<Source>, text: string): boolean {
  return reverseLines(sides, text)?.wasIntact ?? false;
}

/** The names that a file uses and does not declare, or declares twice. */
function doubtfulNames(source: Source): string[] {
  const undeclared = (source.scopes.globalScope?.through ?? []).map(
    ({ identifier }) => `undeclared ${identifier.name}`,
  );
  const doubled = topLevelVariables(source).flatMap(({ name, defs }) => (defs.length > 1 ? `doubled ${name}` : []));
  return [...undeclared, ...doubled];
}

/** A text without a commit's change. Nothing, if later changes overlap it, or use or declare a name that it is about. */
export function reverseChange(sides: Sides<Source>, text: string): string | undefined {
  const { file } = sides.after;
  if (text === sides.after.text) return sides.before.text;
  const [current, result] = [parsed(file, text), parsed(file, reverseLines(sides, text)?.text)];
  if (!current || !result) return undefined;
  const known = new Set([sides.before, current].flatMap(doubtfulNames));
  return doubtfulNames(result).every((name) => known.has(name)) ? result.text : undefined;
}

/** Whether the base branch has since made a change that the commit also makes. Reversing the commit would undo both. */
export async function isAlsoOnBase(
  versions: FileVersions,
  commit: string,
  baseCommit: string,
  file: string,
): Promise<boolean> {
  const fork = (await versions.clone.mergeBase(commit, baseCommit)) ?? baseCommit;
  if (fork === baseCommit) return false;
  const [then = '', now = '', ours = ''] = await Promise.all(
    [fork, baseCommit, commit].map((version) => versions.text(version, file)),
  );
  return carryEdits(editsBetween(then, now), then, ours) === undefined;
}
