import { isInOneFunction, withDependents } from '../../judge/dependents.js';
import type { FixRecord } from '../../result/fix.js';
import { contains } from '../../syntax/ast.js';
import { applyEdits } from '../../syntax/edits.js';
import { functionsOverlap } from '../../syntax/functions.js';
import { groupBy, unique } from '../../system/lists.js';
import { functionText, parsed } from '../records/file-versions.js';
import type { StaleFix } from '../records/last-verdict.js';
import { inertName, type ActiveFix, type DraftCommit } from '../records/trailers.js';
import type { DraftHead } from './draft-head.js';
import { currentFunctionId, wasFileMoved } from './fix-location.js';
import { isAlsoOnBase, isIntact, reverseChange } from './reverse-commit.js';
import { restoreCounts } from './suppression-counts.js';

/** New text for the files, and every fix that it lacks: the unticked, and those that may rest on them. */
export interface Revert {
  contents: Map<string, string>;
  withdrawn: ActiveFix[];
  /** Those of them that nobody unticked. They stay in the draft if they can be remade. */
  dependents: ActiveFix[];
  /** Those of them that no longer hold on the base branch. */
  stale?: StaleFix[];
  /** The pull request that was merged with them, if they are no fixes of this draft. */
  undoes?: number;
}

function listOf(fixes: Pick<FixRecord, 'ruleId' | 'file'>[]): string {
  return unique(fixes.map(({ ruleId, file }) => `- ${inertName(ruleId)} in ${inertName(file)}`)).join('\n');
}

export function revertMessage({ withdrawn, dependents, stale = [], undoes }: Revert): string {
  if (stale.length === 0)
    return `Take out the unticked fixes${undoes ? ' that were merged' : ''}${dependents.length > 0 ? `\n\nThese rest on them, and go too:\n\n${listOf(dependents)}` : ''}`;
  const which = withdrawn.length > stale.length ? 'the unticked fixes, and those' : 'the fixes';

  return `Take out ${which} that no longer hold\n\nThe base branch has changed. These are not declined:\n\n${listOf(stale)}`;
}

function isRevertedByGit(commits: DraftCommit[], { commit }: ActiveFix): boolean {
  return commits.some(({ reverts }) => reverts.includes(commit));
}

/** Whether a person has reverted this fix already. */
export async function isUndone(draft: DraftHead, fix: ActiveFix): Promise<boolean> {
  const { versions, head, commits } = draft;
  if (isRevertedByGit(commits, fix)) return true;
  if (await wasFileMoved(draft, fix)) return false;
  const isUndoneIn = async (file: string): Promise<boolean> => {
    const [text, sides] = await Promise.all([versions.text(head, file), versions.sides(fix.commit, file)]);
    if (text === undefined || !sides) return text === undefined;
    if (!isInOneFunction(fix)) return reverseChange(sides, text) === text;
    const before = functionText(sides.before, fix.function);
    const id = await currentFunctionId(draft, fix, fix.function);
    return id !== undefined && functionText(await versions.source(head, file), id) === before;
  };
  return (await Promise.all(fix.files.map(isUndoneIn))).every(Boolean);
}

/** Whether nobody has changed the fix's commit, or any line that it wrote. */
export async function isUntouched({ versions, head, commits }: DraftHead, fix: ActiveFix): Promise<boolean> {
  const isIntactIn = async (file: string): Promise<boolean> => {
    const [text, sides] = await Promise.all([versions.text(head, file), versions.sides(fix.commit, file)]);
    return text !== undefined && sides !== undefined && isIntact(sides, text);
  };
  const isOurs = commits.some((commit) => commit.sha === fix.commit && commit.isOurs);
  return isOurs && (await Promise.all(fix.files.map(isIntactIn))).every(Boolean);
}

/** Puts back the functions of one commit's fixes. Returns the fixes whose function has changed since, which stay. */
async function revertFunctions(
  draft: DraftHead,
  contents: Revert['contents'],
  fixes: ActiveFix[],
): Promise<ActiveFix[]> {
  const { versions, head } = draft;
  const { commit, file } = fixes[0]!;
  const sides = await versions.sides(commit, file);
  const text = contents.get(file) ?? (await versions.text(head, file));
  const source = parsed(file, text);
  if (!sides || !source) return fixes;
  const functions = fixes.flatMap((fix) => sides.after.functionById(fix.function) ?? []);
  const outermostId = (fix: ActiveFix): string => {
    const own = sides.after.functionById(fix.function);
    const around = functions.filter((fn) => own && contains(fn, own));
    return around.sort((a, b) => a.start - b.start || b.end - a.end)[0]?.id ?? fix.function;
  };
  const kept: ActiveFix[] = [];
  const groups = [...groupBy(fixes, outermostId)];
  const currentIds = await Promise.all(groups.map(([id]) => currentFunctionId(draft, fixes[0]!, id)));
  const edits = groups.flatMap(([id, inside], index) => {
    const [fn, before] = [source.functionById(currentIds[index] ?? ''), functionText(sides.before, id)];
    if (fn && before !== undefined && source.slice(fn) === functionText(sides.after, id))
      return { start: fn.start, end: fn.end, text: before };
    kept.push(...inside);
    return [];
  });
  if (edits.length > 0) contents.set(file, applyEdits(source.text, edits));
  return kept;
}

/** Reverses one commit in all its files. Returns its fixes if that cannot be done. */
async function revertCommit(
  { versions, head, baseCommit }: DraftHead,
  contents: Revert['contents'],
  fixes: ActiveFix[],
): Promise<ActiveFix[]> {
  const { commit } = fixes[0]!;
  const files = unique(fixes.flatMap((fix) => fix.files));
  const texts = await Promise.all(files.map((file) => contents.get(file) ?? versions.text(head, file)));
  if (texts.every((text) => text === undefined)) return [];
  for (const [index, file] of files.entries()) {
    const [text, sides] = [texts[index], await versions.sides(commit, file)];
    const reversed = text === undefined || !sides ? undefined : reverseChange(sides, text);
    if (reversed === undefined || (await isAlsoOnBase(versions, commit, baseCommit, file))) return fixes;
    contents.set(file, reversed);
  }
  return [];
}

/**
 * Reverts the unticked fixes and those that may rest on them, the newest first, so that what is left was once judged.
 * Nothing, if that would also undo anything but nightmend's own fixes.
 */
export async function planRevert(
  draft: DraftHead,
  active: ActiveFix[],
  unticked: ActiveFix[],
): Promise<Revert | undefined> {
  const { commits } = draft;
  const orderOf = ({ commit }: ActiveFix): number => commits.findIndex(({ sha }) => sha === commit);
  const inText = active.filter((fix) => !isRevertedByGit(commits, fix));
  // A night groups its commits by rule, so their order is not the one in which the judge saw the changes.
  const saw = (fix: ActiveFix, other: ActiveFix): boolean =>
    isInOneFunction(fix) && isInOneFunction(other) ? orderOf(fix) >= orderOf(other) : fix.round >= other.round;
  let due = unticked;
  for (let size = 0; size < due.length;) {
    size = due.length;
    // A fix that is not in one function is reverted with its whole commit.
    const whole = new Set(due.filter((fix) => !isInOneFunction(fix)).map(({ commit }) => commit));
    due = withDependents(
      inText,
      inText.filter((fix) => due.includes(fix) || whole.has(fix.commit)),
      saw,
    );
  }
  // A function that a person has edited is theirs, and only an unticked fix in that function needs it put back.
  const mayStay = (fix: ActiveFix): boolean =>
    isInOneFunction(fix) &&
    !unticked.some(
      (other) => isInOneFunction(other) && other.file === fix.file && functionsOverlap(other.function, fix.function),
    );

  const contents = new Map<string, string>();
  const kept: ActiveFix[] = [];
  for (const [sha, fixes] of [...groupBy(due, ({ commit }) => commit)].reverse()) {
    const revert = fixes.every(isInOneFunction) ? revertFunctions : revertCommit;
    const isOurs = commits.some((commit) => commit.sha === sha && commit.isOurs);
    const isInPlace = !(await wasFileMoved(draft, fixes[0]!));
    kept.push(...(isOurs && isInPlace ? await revert(draft, contents, fixes) : fixes));
    if (!kept.every(mayStay)) return undefined;
  }
  const withdrawn = due.filter((fix) => !kept.includes(fix));
  return {
    contents: new Map([...contents, ...(await restoreCounts(draft, withdrawn))]),
    withdrawn,
    dependents: withdrawn.filter((fix) => !unticked.includes(fix)),
  };
}
