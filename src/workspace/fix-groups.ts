import type { Fix } from '../result/fix.js';
import { editsBetween, mapOffset } from '../syntax/edits.js';
import { lineNumberAt } from '../syntax/lines.js';
import { groupBy } from '../system/lists.js';
import type { OpenFile } from './tracked-file.js';

/** One group per rule and file. A fix that rewrites a later group's text has to come after it, in a group of its own. */
export function groupFixes(fixes: readonly Fix[], prerequisitesOf: (fix: Fix) => Fix[]): Fix[][] {
  const groups: Fix[][] = [];
  for (const fix of fixes) {
    const needs = prerequisitesOf(fix);
    const earliest = groups.findLastIndex((group) => group.some((other) => needs.includes(other)));
    const group = groups.find(
      ([first], index) =>
        index >= earliest && first!.ruleId === fix.ruleId && first!.file === fix.file && first!.kind === fix.kind,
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
export function atTheirLines(group: Fix[], { original, initial }: OpenFile, text: string): Fix[] {
  const edits = editsBetween(original, text);
  return group.map((fix) => {
    const finding = initial.find(
      ({ id, ruleId }) => ruleId === fix.ruleId && fix.resolved.some((gone) => gone.id === id),
    );
    return finding ? { ...fix, line: lineNumberAt(text, mapOffset(finding.start, edits)) } : fix;
  });
}
