import { carryEdits, editsBetween, shift } from '../syntax/edits.js';
import type { Redo } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Deadline } from '../system/deadline.js';
import { fixWithoutModel } from './without-model.js';

async function redoEdit(
  workspace: Workspace,
  { file, before, after, by, tool, ...fix }: Redo,
  reused: boolean,
): Promise<void> {
  if (!workspace.files.get(file)?.findings.length || workspace.files.get(file)?.unmeasured) return;
  const { source, findings } = workspace.use(file).state;
  const fn = source.functionById(fix.function);
  const edits = fn && carryEdits(editsBetween(before, after), before, source.slice(fn));
  const target = findings.find(({ id, key }) => fix.ids.includes(key) || fix.ids.includes(id));
  if (edits)
    await workspace.submit(file, [{ edits: edits.map((edit) => shift(edit, fn.start)), target, by, tool, reused }]);
}

/**
 * Makes earlier fixes again on the text as it is now, without asking the model. They pass the judge like any
 * other edit, and one that no longer fits is simply left for later.
 */
export async function redoFixes(
  workspace: Workspace,
  fixes: Redo[],
  options: { deadline: Deadline; reused?: boolean },
): Promise<void> {
  for (const file of new Set(fixes.map((fix) => fix.file))) {
    const own = fixes.filter((fix) => fix.file === file);
    const only = new Set(own.filter(({ by }) => by !== 'model').flatMap(({ ids }) => ids));
    await fixWithoutModel(workspace, file, { ...options, only });
    for (const fix of own) if (fix.by === 'model') await redoEdit(workspace, fix, options.reused ?? false);
  }
}
