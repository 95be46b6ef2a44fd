import { count } from '../../report/text.js';
import type { DraftContext } from '../context.js';
import type { FileVersions } from '../records/file-versions.js';
import type { RemoteDraft } from '../records/remote-draft.js';
import { activeFixes, idsOf, type ActiveFix } from '../records/trailers.js';
import { readLostFixes, type LostFix } from './lost-fixes.js';
import { isUndone, planRevert, type Revert } from './revert.js';

/** A new draft begins by taking out the fixes that were merged before a night had seen their unticked boxes. */
export async function revertMergedUnticked(
  { clone, baseCommit, notes }: DraftContext,
  { mergedUnticked }: RemoteDraft,
  versions: FileVersions,
): Promise<{ revert: Revert; lost: LostFix[] } | undefined> {
  if (!mergedUnticked) return undefined;
  const { number, commits, fixes } = mergedUnticked;
  // As if the base were the draft, on the commit that it was built on.
  const builtOn = commits.findLast(({ base }) => base)!.base!;
  const head = { versions, head: baseCommit, baseCommit: (await clone.resolve(builtOn)) ?? baseCommit, commits };
  const active = activeFixes(commits);
  const present: ActiveFix[] = [];
  for (const fix of active.filter(({ ids }) => idsOf(fixes).includes(ids[0]!)))
    if (!(await isUndone(head, fix))) present.push(fix);
  if (present.length === 0) return undefined;
  const revert = await planRevert(head, active, present);
  const which = `${count(present.length, 'fix was', 'fixes were')} unticked in #${number} and merged all the same`;
  notes.push(
    revert
      ? `${which}, so the draft takes that back.`
      : `${which}. The code has changed since, so revert by hand: ${placesOf(present)}.`,
  );
  return revert && { revert: { ...revert, undoes: number }, lost: await readLostFixes(head, revert.dependents) };
}

function placesOf(fixes: ActiveFix[]): string {
  return fixes.map(({ ruleId, file, line }) => `${ruleId} at ${file}:${line}`).join(', ');
}
