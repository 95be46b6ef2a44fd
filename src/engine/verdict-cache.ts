import { mayBeTyped } from '../frameworks/file-types.js';
import { oldestRuntimeOf } from '../project/oldest-runtime.js';
import type { Toolchain } from '../setup/toolchain.js';
import type { CacheStamp } from '../sources/lint-cache.js';
import type { Deadline } from '../system/deadline.js';
import type { OpenFile } from '../workspace/tracked-file.js';
import type { FileVerdicts } from '../workspace/workspace.js';
import { fixBodies } from './fix-bodies.js';

type Tools = Pick<Toolchain, 'workspace' | 'linters' | 'compiler' | 'cache' | 'toolFailures'>;

/** All that the verdicts on some files depend on, but for the linters' configs, which the cache stamp covers. */
function keyFor({ workspace, compiler }: Tools, files: OpenFile[]): unknown[] {
  const { room, hasRejected } = workspace.room;
  const own = files.map(({ name, fingerprint, bom }) => [
    workspace.declinedIn(name),
    oldestRuntimeOf(workspace.root, name),
    fingerprint,
    bom,
  ]);
  const types = files.some(({ name }) => mayBeTyped(name)) && [compiler.stamp, workspace.changedTexts];
  return ['verdicts', workspace.settings, own, types, room, hasRejected];
}

function isUntried({ workspace }: Tools, { initial, findings }: OpenFile): boolean {
  return findings === initial && !initial.some(({ id }) => workspace.refusalOf(id));
}

/** `fixBodies` behind a cache. Files that an earlier run judged under the same conditions are not even parsed. */
export async function fixBodiesCached(tools: Tools, names: string[], deadline: Deadline): Promise<void> {
  const { workspace, linters, cache } = tools;
  const { lintCache, rules } = linters.site;
  const files = names.map((name) => workspace.file(name)!);
  if (!lintCache || workspace.room.exhausted || deadline.passed || !files.every((file) => isUntried(tools, file)))
    return fixBodies(workspace, names, { deadline });
  const { known, keep } = cache.at<{ verdicts: FileVerdicts[]; stamp: CacheStamp }>(...keyFor(tools, files));
  if (known && lintCache.isFresh(known.stamp, rules))
    return names.forEach((name, index) => workspace.restoreVerdicts(name, known.verdicts[index]!));

  // A tool that timed out or crashed may answer the next time.
  const [failuresBefore, wasAmple] = [tools.toolFailures(), workspace.room.isAmple];
  await fixBodies(workspace, names, { deadline });
  // With ample room, other files are worked on meanwhile, and may be what used it up.
  if (deadline.passed || tools.toolFailures() > failuresBefore || (wasAmple && !workspace.room.isAmple)) return;
  keep({ verdicts: names.map((name) => workspace.verdictsOn(name)), stamp: lintCache.cacheStampOf(names, rules) });
}
