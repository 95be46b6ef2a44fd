import { applyEdits, carryEdits, editsBetween, lineEditsBetween, shift, type Edit } from '../../syntax/edits.js';
import { topLevelVariables } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { parsed, type FileVersions, type Sides } from '../records/file-versions.js';

function isSame(a: Edit, b: Edit): boolean {
  return a.start === b.start && a.end === b.end && a.text === b.text;
}

function conflict(a: Edit, b: Edit): boolean {
  if (a.start < b.end && b.start < a.end) return true;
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
  const all = lineEditsBetween(after, before);
  const edits = all.filter((edit) => !since.some((other) => isSame(edit, other)));
  if (edits.some((edit) => since.some((other) => conflict(edit, other)))) return undefined;
  const distanceAt = (offset: number): number =>
    since.reduce((sum, { start, end, text: { length } }) => sum + (end <= offset ? length - (end - start) : 0), 0);
  const moved = edits.map((edit) => shift(edit, distanceAt(edit.start)));
  return { edits: moved, wasIntact: edits.length === all.length };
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
