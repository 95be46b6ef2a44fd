import type { CacheStamp } from '../sources/lint-cache.js';
import { oldestRuntimeOf } from '../project/oldest-runtime.js';
import type { Deadline } from '../system/deadline.js';
import type { OpenFile } from '../workspace/tracked-file.js';
import type { FileVerdicts } from '../workspace/workspace.js';
import { fixBodies } from './fix-bodies.js';
import type { Toolchain } from '../setup/toolchain.js';

type Tools = Pick<Toolchain, 'workspace' | 'linter' | 'grader' | 'cache'>;

/** All that the verdicts on a file depend on, but for ESLint's config, which the cache stamp covers. */
function keyFor({ workspace }: Tools, { name, fingerprint, bom }: OpenFile): unknown[] {
  const { room, hasRejected } = workspace.room;
  return [
    'verdicts',
    workspace.settings,
    workspace.declinedIn(name),
    oldestRuntimeOf(workspace.root, name),
    fingerprint,
    bom,
    room,
    hasRejected,
  ];
}

function isUntried({ workspace }: Tools, { initial, findings }: OpenFile): boolean {
  return initial.length > 0 && findings === initial && !initial.some(({ id }) => workspace.refusalOf(id));
}

/** `fixBodies` behind a cache. A file that an earlier run judged under the same conditions is not even parsed. */
export async function fixBodiesCached(tools: Tools, name: string, deadline: Deadline): Promise<void> {
  const { workspace, linter, grader, cache } = tools;
  const file = workspace.file(name);
  if (!file || workspace.room.exhausted || deadline.passed || !isUntried(tools, file))
    return fixBodies(workspace, name, { deadline });
  const { known, keep } = cache.at<FileVerdicts & { stamp: CacheStamp }>(...keyFor(tools, file));
  if (known && linter.isFresh(known.stamp)) return workspace.restoreVerdicts(name, known);

  // A tool that timed out or crashed may answer the next time.
  const toolFailures = (): number => linter.toolFailures + grader.toolFailures;
  const [failuresBefore, wasAmple] = [toolFailures(), workspace.room.isAmple];
  await fixBodies(workspace, name, { deadline });
  const stamp = linter.cacheStampOf(name);
  // With ample room, other files are worked on meanwhile, and may be what used it up.
  if (!stamp || deadline.passed || toolFailures() > failuresBefore || (wasAmple && !workspace.room.isAmple)) return;
  keep({ ...workspace.verdictsOn(name), stamp });
}
