import { editsIn } from '../changes/change-set.js';
import type { Redo } from '../result/fix.js';
import { carryEdits, editsBetween, shift } from '../syntax/edits.js';
import type { Deadline } from '../system/deadline.js';
import { groupBy, unique } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import { fixBodies } from './fix-bodies.js';
import { fixAcrossFiles } from './fix-across-files.js';

async function redoEdit(
  workspace: Workspace,
  { file, before, after, by, tool, ...fix }: Redo,
  isInDraft: boolean,
): Promise<void> {
  if (!workspace.file(file)?.findings.length || workspace.file(file)?.unmeasured) return;
  const { source, findings } = workspace.stateOf(file);
  const fn = source.functionById(fix.function);
  const edits = fn && carryEdits(editsBetween(before, after), before, source.slice(fn));
  const target = findings.find(({ id, currentId }) => fix.ids.includes(id) || fix.ids.includes(currentId));
  if (!edits) return;
  const moved = edits.map((edit) => shift(edit, fn.start));
  const [verdict] = (
    await workspace.submit([{ kind: 'body', edits: editsIn(file, moved), target, by, tool, isInDraft }])
  ).values();
  // A rename that is no longer identical has missed a use that was added since.
  if (verdict?.kind === 'accepted' && fix.evidence === 'identical' && verdict.fix.evidence !== 'identical')
    await workspace.drop(verdict.fix);
}

/**
 * Makes earlier fixes again on the text as it is now, without asking the model. They pass the judge like any
 * other edit, and one that no longer fits is simply left for later.
 */
export async function redoFixes(
  workspace: Workspace,
  fixes: Redo[],
  options: { deadline: Deadline; isInDraft?: boolean },
): Promise<void> {
  const bodies = fixes.filter(({ kind }) => kind === 'body');
  for (const file of new Set(bodies.map((fix) => fix.file))) {
    const own = bodies.filter((fix) => fix.file === file);
    const only = new Set(own.filter(({ by }) => by !== 'model').flatMap(({ ids }) => ids));
    await fixBodies(workspace, file, { ...options, only });
    for (const fix of own) if (fix.by === 'model') await redoEdit(workspace, fix, options.isInDraft ?? false);
  }
  await workspace.checkTypesOfBodies();
  const others = fixes.filter(({ kind }) => kind !== 'body');
  const only = new Set(others.flatMap(({ ids }) => ids));
  for (const files of groupBy(unique(others.map(({ file }) => file)), (file) => workspace.projectOf(file)).values())
    await fixAcrossFiles(workspace, files, { ...options, only });
}
