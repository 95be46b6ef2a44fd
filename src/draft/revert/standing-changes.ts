import { isInOneFunction } from '../../judge/dependents.js';
import type { FixRecord } from '../../result/fix.js';
import { contains, distance, type Span } from '../../syntax/ast.js';
import { applyEdits, carryEdits, editsBetween, lineEditsBetween, type Edit } from '../../syntax/edits.js';
import { counterpart, outlineOf, partAround } from '../../syntax/follow.js';
import type { Source } from '../../syntax/source.js';
import { groupBy, unique } from '../../system/lists.js';
import { parsed, type Sides } from '../records/file-versions.js';
import { filesOf, type ActiveFix } from '../records/trailers.js';
import type { DraftHead } from './draft-head.js';
import { reversingEdits } from './reverse-commit.js';

/** Fixes that are judged again and withdrawn together: those of one commit to one function, or else the whole commit. */
export interface StandingChange {
  fixes: ActiveFix[];
  /** Without and with the change, by each file's present name. */
  texts: Map<string, Sides<string>>;
  /** A person has amended its commit or edited one of its lines, so nightmend may not revert it. */
  isPersons: boolean;
  /** git has merged it into other code that looks alike. */
  isMisplaced?: boolean;
}

/** Splits a commit's change to a file into steps of one function each, the last step first. */
function stepsByFunction({ before, after }: Sides<Source>, fixes: FixRecord[]): [FixRecord[], Sides<string>][] {
  const spanOf = (fix: FixRecord): Span => after.functionById(fix.function) ?? after.topLevel;
  const outerFirst = fixes.map(spanOf).sort((a, b) => a.start - b.start || b.end - a.end);
  const groups = groupBy(fixes, (fix) => outerFirst.find((fn) => contains(fn, spanOf(fix)))!);
  // Prettier may have wrapped the statement around a function anew.
  const nearest = (edit: Edit): Span => [...groups.keys()].sort((a, b) => distance(a, edit) - distance(b, edit))[0]!;
  const edits = groupBy(editsBetween(after.text, before.text), nearest);
  const undone: Edit[] = [];
  return [...groups].map(([fn, own]) => {
    const withStep = applyEdits(after.text, undone);
    undone.push(...(edits.get(fn) ?? []));
    return [own, { before: applyEdits(after.text, undone), after: withStep }];
  });
}

/** A commit's changes as it made them, the last first. */
async function changesIn(
  { versions, commits }: DraftHead,
  sha: string,
  active: ActiveFix[],
): Promise<StandingChange[]> {
  const { fixes = [], isOurs } = commits.find((commit) => commit.sha === sha)!;
  const sides = new Map<string, Sides<Source>>();
  for (const file of unique(active.flatMap(({ files }) => files))) {
    const found = await versions.sides(sha, file);
    if (found) sides.set(file, found);
  }
  const [only] = sides;
  if (!only || !fixes.every(isInOneFunction)) {
    const texts = [...sides].map(
      ([file, { before, after }]) => [file, { before: before.text, after: after.text }] as const,
    );
    return [{ fixes: active, texts: new Map(texts), isPersons: !isOurs }];
  }
  return stepsByFunction(only[1], fixes)
    .map(([own, step]) => ({
      fixes: active.filter((fix) => own.some((other) => other.function === fix.function)),
      texts: new Map([[only[0], step]]),
      isPersons: !isOurs,
    }))
    .filter((change) => change.fixes.length > 0);
}

/** The present name of each file that these fixes edit. git carries a fix into a file that the base has moved. */
export async function presentNames({ versions, head }: DraftHead, fixes: ActiveFix[]): Promise<Map<string, string>> {
  const { clone } = versions;
  const present = await clone.entries(head);
  const names = new Map<string, string>();
  for (const { commit, files } of fixes) {
    for (const file of files) if (present.has(file)) names.set(file, file);
    if (files.every((file) => names.has(file))) continue;
    const rows = await clone.git.list([
      'diff',
      '--name-status',
      '-z',
      '--find-renames=30%',
      '--diff-filter=R',
      commit,
      head,
    ]);
    for (let row = 0; row < rows.length; row += 3)
      if (files.includes(rows[row + 1]!)) names.set(rows[row + 1]!, rows[row + 2]!);
    for (const file of files) if (!names.has(file)) names.set(file, file);
  }
  return names;
}

/** A text without one change. What the base branch has too stays, and so does what a person has rewritten. */
function without(sides: Sides<string>, text: string, baseText: string): { text: string; isPersons: boolean } {
  const byLines = reversingEdits(sides, text)?.edits;
  const edits = byLines ?? carryEdits(editsBetween(sides.after, sides.before), sides.after, text) ?? [];
  const notOnBase = lineEditsBetween(text, baseText);
  const own = edits.filter((edit) => notOnBase.some((hunk) => distance(edit, hunk) === 0));
  return { text: applyEdits(text, own), isPersons: !byLines };
}

/** Whether a change to one function, as it was made, has ended up outside that function in a later text. */
function hasSlipped(file: string, made: Sides<string>, now: Sides<string>): boolean {
  if (made.after === now.after) return false;
  const [then, later] = [parsed(file, made.before), parsed(file, now.before)];
  const [edit] = editsBetween(made.before, made.after);
  const fn = edit && then?.functions.findLast((other) => contains(other, edit));
  if (!then || !later || !fn) return false;
  const outline = outlineOf(then);
  const part = counterpart(partAround(outline, fn), outline, outlineOf(later));
  return part !== undefined && !editsBetween(now.before, now.after).some((other) => distance(other, part) === 0);
}

/** The files that people's commits have changed, or ours for the sake of an earlier pull request. For a merge, those that differ from both sides. */
async function filesOfPeople({ versions: { clone }, commits }: DraftHead): Promise<string[]> {
  const files: string[] = [];
  for (const { sha } of commits.filter(({ isOurs, undoes }) => !isOurs || undoes))
    files.push(...(await clone.git.list(['diff-tree', '-r', '-c', '-z', '--name-only', '--no-commit-id', sha])));
  return files;
}

/**
 * Takes these fixes out of the merged code, the newest first. Returns the text that is left of each file, and the
 * changes that lead from there to the merged code, oldest first.
 */
export async function separateChanges(
  draft: DraftHead,
  fixes: ActiveFix[],
  names: Map<string, string>,
  /** The draft's other fixes, which stay in the text. */
  others: ActiveFix[],
): Promise<{ bare: Map<string, string>; changes: StandingChange[] }> {
  const { versions, head, baseCommit } = draft;
  const bare = new Map<string, string>();
  const changes: StandingChange[] = [];
  const theirs = new Set([...(await filesOfPeople(draft)), ...filesOf(others)]);
  const isShared = (file: string): boolean =>
    [...names].some(([old, now]) => now === file && (theirs.has(old) || theirs.has(now)));
  for (const [sha, own] of [...groupBy(fixes, ({ commit }) => commit)].reverse()) {
    for (const made of await changesIn(draft, sha, own)) {
      const change: StandingChange = { ...made, texts: new Map() };
      for (const [oldName, sides] of made.texts) {
        const file = names.get(oldName)!;
        const text = bare.get(file) ?? (await versions.text(head, file));
        if (text === undefined) continue;
        const left = without(sides, text, (await versions.text(baseCommit, file)) ?? '');
        bare.set(file, left.text);
        if (left.text !== text) change.texts.set(file, { before: left.text, after: text });
        change.isPersons ||= left.isPersons && isShared(file);
        if (left.text !== text && made.fixes.every(isInOneFunction))
          change.isMisplaced = hasSlipped(file, sides, change.texts.get(file)!);
      }
      changes.unshift(change);
    }
  }
  // Where no person has touched a file, the base is the exact answer, however a diff lines up code that looks alike.
  for (const [file, text] of bare) {
    const baseText = isShared(file) ? undefined : await versions.text(baseCommit, file);
    if (baseText === undefined || baseText === text) continue;
    bare.set(file, baseText);
    for (const change of changes)
      change.isMisplaced ||= change.fixes.some(({ files }) => files.some((old) => names.get(old) === file));
  }
  return { bare, changes: changes.filter(({ texts, isMisplaced }) => texts.size > 0 || isMisplaced) };
}
