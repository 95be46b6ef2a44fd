import type { Clone } from '../git/clone.js';
import type { Redo } from '../result/fix.js';
import { applyEdits } from '../syntax/edits.js';
import { functionsOverlap, TOP_LEVEL } from '../syntax/functions.js';
import { Source, tryParse } from '../syntax/source.js';
import { isSuppressionsFile } from '../workspace/suppressions.js';
import type { ActiveFix, DraftCommit } from './trailers.js';

/** New text for the files, and every fix that it lacks: the unticked, and the later ones in their functions. */
export interface Revert {
  contents: Map<string, string>;
  withdrawn: ActiveFix[];
}

function functionIn(
  file: string,
  text: string | undefined,
  id: string,
): { start: number; end: number; text: string } | undefined {
  const source = text === undefined ? undefined : tryParse(file, text);
  const fn = source instanceof Source ? source.functionById(id) : undefined;
  return fn && { start: fn.start, end: fn.end, text: text!.slice(fn.start, fn.end) };
}

/** A function's text before and after a commit. */
async function sidesOf(
  clone: Clone,
  commit: string,
  file: string,
  id: string,
): Promise<{ before: string; after: string } | undefined> {
  const [before, after] = (await Promise.all([clone.read(`${commit}^`, file), clone.read(commit, file)])).map(
    (text) => functionIn(file, text, id)?.text,
  );
  return before === undefined || after === undefined ? undefined : { before, after };
}

/** Whether a person has reverted this fix already. */
export async function isUndone(clone: Clone, head: string, commits: DraftCommit[], fix: ActiveFix): Promise<boolean> {
  if (commits.some(({ reverts }) => reverts.includes(fix.commit))) return true;
  const text = await clone.read(head, fix.file);
  const sides = await sidesOf(clone, fix.commit, fix.file, fix.function);
  return text === undefined || (sides !== undefined && functionIn(fix.file, text, fix.function)?.text === sides.before);
}

/** Reads from git what it takes to make these fixes again. ESLint and the recipes need only to be told which. */
export async function redosFrom(clone: Clone, fixes: ActiveFix[]): Promise<Redo[]> {
  const redos: Redo[] = [];
  for (const fix of fixes) {
    const sides =
      fix.by !== 'model' ? { before: '', after: '' } : await sidesOf(clone, fix.commit, fix.file, fix.function);
    if (sides) redos.push({ ...fix, ...sides });
  }
  return redos;
}

/**
 * Puts each function with an unticked fix back to its text before that fix, which is a text that was once judged.
 * Nothing, if that would also undo anything but nightmend's own fixes.
 */
export async function planRevert(
  clone: Clone,
  head: string,
  active: ActiveFix[],
  unticked: ActiveFix[],
  ours: ReadonlySet<string>,
): Promise<Revert | undefined> {
  const revert: Revert = { contents: new Map(), withdrawn: [] };
  for (const fix of unticked) {
    if (revert.withdrawn.includes(fix)) continue;
    const { file } = fix;
    const since = active
      .slice(active.findIndex(({ commit }) => commit === fix.commit))
      .filter((other) => other.file === file && !revert.withdrawn.includes(other));
    const [outermost = fix.function] = since
      .map((other) => other.function)
      .filter((id) => functionsOverlap(id, fix.function))
      .sort((a, b) => Number(b === TOP_LEVEL) - Number(a === TOP_LEVEL) || a.length - b.length);
    const undone = since.filter((other) => functionsOverlap(other.function, outermost));

    const text = revert.contents.get(file) ?? (await clone.read(head, file));
    const fn = functionIn(file, text, outermost);
    if (text === undefined || !fn) return undefined;
    let restored = fn.text;
    for (const commit of new Set(undone.map((other) => other.commit).reverse())) {
      const sides = ours.has(commit) ? await sidesOf(clone, commit, file, outermost) : undefined;
      // A finding that comes back would need its suppression back.
      if (sides?.after !== restored || (await clone.changedFiles(`${commit}^`, commit)).some(isSuppressionsFile))
        return undefined;
      restored = sides.before;
    }
    revert.contents.set(file, applyEdits(text, [{ ...fn, text: restored }]));
    revert.withdrawn.push(...undone);
  }
  return revert;
}
