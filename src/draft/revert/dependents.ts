import type { FixRecord } from '../../result/fix.js';
import { contains, spanOf, type Node } from '../../syntax/ast.js';
import { functionsOverlap, TOP_LEVEL } from '../../syntax/functions.js';
import { topLevelVariables } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import type { FileVersions, Sides } from '../records/file-versions.js';
import type { ActiveFix } from '../records/trailers.js';

/** Such a fix can be reverted alone, by putting back its function. Any other is reverted with its whole commit. */
export function isInOneFunction(fix: FixRecord): boolean {
  return fix.kind === 'body' && fix.function !== TOP_LEVEL;
}

/** Each top-level name, with the text that declares it. */
function declarationsIn(source: Source): Map<string, string> {
  const textOf = (node: Node): string => {
    const { parent } = node;
    if (parent?.type === 'ImportDeclaration')
      return [source.slice(spanOf(node)), parent.importKind, parent.source.value].join(' ');
    return source.slice(spanOf(parent?.type === 'VariableDeclaration' ? parent : node));
  };
  return new Map(
    topLevelVariables(source).map(({ name, defs }) => [name, defs.map(({ node }) => textOf(node)).join()]),
  );
}

function changedNames({ before, after }: Sides<Source>): string[] {
  const [old, now] = [declarationsIn(before), declarationsIn(after)];
  return [...old.keys(), ...now.keys()].filter((name) => old.get(name) !== now.get(name));
}

/** Whether a change edited the top-level statement around a fixed function, or a declaration that the function names. */
async function affectsFunction(versions: FileVersions, change: ActiveFix, fix: ActiveFix): Promise<boolean> {
  const [sides, own] = await Promise.all([
    versions.sides(change.commit, fix.file),
    versions.functionSides(fix.commit, fix.file, fix.function),
  ]);
  if (!sides || !own) return true;
  const [before, after] = [sides.before, sides.after].map((source) => {
    const fn = source.functionById(fix.function);
    const statement = fn && source.program.body.find((node) => contains(spanOf(node), fn));
    return statement && source.slice(spanOf(statement));
  });
  const words = new Set(`${own.before} ${own.after}`.match(/[\p{L}\p{N}_$]+/gu));
  return before !== after || changedNames(sides).some((name) => words.has(name));
}

/** `isLater`: the fix is in the other's commit, or in a later one. */
async function mayRestOn(versions: FileVersions, fix: ActiveFix, other: ActiveFix, isLater: boolean): Promise<boolean> {
  const sharesAFile = fix.files.some((file) => other.files.includes(file));
  if (isInOneFunction(fix) && isInOneFunction(other))
    return isLater && sharesAFile && functionsOverlap(fix.function, other.function);
  if (fix.commit === other.commit) return true;
  // A night groups its commits by rule, so their order is not the one in which the judge saw the changes.
  if (!isLater && fix.round !== other.round) return false;
  if (!isInOneFunction(fix)) return sharesAFile || (fix.kind !== 'body' && Boolean(other.changesExports));
  if (!sharesAFile) return false;
  // The inputs of a comparison come from the declared types.
  return (other.typeLabel !== undefined && fix.evidence !== 'identical') || affectsFunction(versions, other, fix);
}

/** These fixes, and those that may have been judged on top of them. `active` and the result are oldest first. */
export async function withDependents(
  versions: FileVersions,
  active: ActiveFix[],
  fixes: ActiveFix[],
): Promise<ActiveFix[]> {
  const found = new Set(fixes);
  for (const gone of found) {
    const first = active.findIndex(({ commit }) => commit === gone.commit);
    for (const [index, fix] of active.entries())
      if (!found.has(fix) && (await mayRestOn(versions, fix, gone, index >= first))) found.add(fix);
  }
  return active.filter((fix) => found.has(fix));
}
