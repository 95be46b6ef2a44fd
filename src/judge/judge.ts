import type { ChangeSet, FileState, Judgement } from './change-set.js';
import type { JudgeContext } from './context.js';
import { judgeBodies } from './judge-bodies.js';

/** Every edit passes through here. At least one change set gets a verdict. */
export async function judge(
  stateOf: (file: string) => Promise<FileState>,
  changeSets: ChangeSet[],
  context: JudgeContext,
): Promise<Judgement> {
  const [file] = changeSets[0]!.edits.keys();
  return judgeBodies(await stateOf(file!), changeSets, context);
}
