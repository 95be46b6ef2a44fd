import { kindOf } from '../kinds/all-kinds.js';
import type { Fix, FixGroup } from '../result/fix.js';
import { pruneSuppressions, type SuppressionsFile } from '../sources/suppressions.js';
import { editsBetween, mapOffset } from '../syntax/edits.js';
import { lineNumberAt } from '../syntax/lines.js';
import { groupBy, unique } from '../system/lists.js';
import type { FileSet } from './file-set.js';
import type { OpenFile } from './tracked-file.js';

/** No tool can remake a model's fix, so its commit must show which edits are its own. */
function standsAlone(fix: Fix): boolean {
  return fix.by === 'model' && !kindOf(fix).isInOneFunction;
}

/** One group per rule and file. A fix that rewrites a later group's text has to come after it, in a group of its own. */
function groupFixes(fixes: readonly Fix[], prerequisitesOf: (fix: Fix) => Fix[]): Fix[][] {
  const groups: Fix[][] = [];
  for (const fix of fixes) {
    const needs = prerequisitesOf(fix);
    const earliest = groups.findLastIndex((group) => group.some((other) => needs.includes(other)));
    const group = groups.find(
      ([first], index) =>
        index >= earliest &&
        first!.ruleId === fix.ruleId &&
        first!.file === fix.file &&
        first!.kind === fix.kind &&
        first!.proposal?.id === fix.proposal?.id &&
        !standsAlone(first!) &&
        !standsAlone(fix),
    );
    if (group) group.push(fix);
    else groups.push([fix]);
  }
  // Where no change spans files, each file's commits can stand together.
  return fixes.some(({ files, changesExports }) => files.length > 1 || changesExports)
    ? groups
    : [...groupBy(groups, ([first]) => first!.file).values()].flat();
}

/** Moves each fix's line to where it is in `text`, for the link to it. */
function atTheirLines(group: Fix[], { original, initial }: OpenFile, text: string): Fix[] {
  const edits = editsBetween(original, text);
  return group.map((fix) => {
    const finding = initial.find(
      ({ id, ruleId }) => ruleId === fix.ruleId && fix.resolved.some((gone) => gone.id === id),
    );
    return finding ? { ...fix, line: lineNumberAt(text, mapOffset(finding.start, edits)) } : fix;
  });
}

/** The new text of the sources that these fixes change, or of `only` those, and of the suppressions files. */
export function contentsWith(
  files: FileSet,
  suppressions: SuppressionsFile[],
  fixes: readonly Fix[],
  only?: string[],
): Map<string, string> {
  const included = new Set(fixes);
  const contents = new Map(
    (only ?? unique(fixes.flatMap((fix) => fix.files))).map((name) => {
      const { bom, history } = files.get(name);
      return [name, bom + history.render((fix) => included.has(fix))];
    }),
  );
  if (suppressions.length === 0) return contents;

  const resolved = fixes.flatMap((fix) => fix.resolved);
  const gone = new Set(resolved.map(({ id }) => id));
  const fixed = new Map(resolved.map(({ file }) => [file, files.get(file)]));
  for (const file of suppressions) {
    const pruned = pruneSuppressions(file, fixed, gone);
    if (pruned !== file.text) contents.set(file.name, pruned);
  }
  return contents;
}

export function fixGroupsOf(
  files: FileSet,
  suppressions: SuppressionsFile[],
  fixes: readonly Fix[],
  committed: Fix[],
): FixGroup<Fix>[] {
  const prerequisitesOf = (fix: Fix): Fix[] =>
    fix.files.flatMap((name) => files.get(name).history.prerequisitesOf(fix));
  const done = [...committed];
  return groupFixes(
    fixes.filter((fix) => !committed.includes(fix)),
    prerequisitesOf,
  ).map((group) => {
    done.push(...group);
    const file = files.get(group[0]!.file);
    const contents = contentsWith(files, suppressions, done, unique(group.flatMap((fix) => fix.files)));
    const text = contents.get(file.name)?.slice(file.bom.length);
    return { contents, fixes: text === undefined ? group : atTheirLines(group, file, text) };
  });
}
