import { History } from '../../git/history.js';
import { DiskCache } from '../../system/disk-cache.js';
import { parsed, type FileVersions } from '../records/file-versions.js';
import { PlaceTracker, plainText } from '../declines/places.js';
import type { ActiveFix } from '../records/trailers.js';

/** The draft at one commit. */
interface Head {
  versions: FileVersions;
  head: string;
}

const followers = new WeakMap<Head, { tracker: PlaceTracker; history: History }>();

function followersOf(draft: Head): { tracker: PlaceTracker; history: History } {
  const { clone } = draft.versions;
  const { head } = draft;
  if (!followers.has(draft))
    followers.set(draft, {
      tracker: new PlaceTracker(clone, new DiskCache(), head, head),
      history: new History(clone, head, head),
    });
  return followers.get(draft)!;
}

/** Whether a file of this fix has been renamed since, which takes the fix along. */
export async function wasFileMoved(draft: Head, { commit, files }: ActiveFix): Promise<boolean> {
  const steps = await followersOf(draft).history.since(commit);
  return steps.some(({ changes }) =>
    changes.some(({ from, to }) => from && to && from.file !== to.file && files.includes(from.file)),
  );
}

/**
 * The id that a function of a commit has now, in the same file. An id counts namesakes, so it changes when a look-alike
 * is added above. Nothing, if the function has left the file.
 */
export async function currentFunctionId(
  draft: Head,
  { commit, file }: ActiveFix,
  id: string,
): Promise<string | undefined> {
  const [then, now] = await Promise.all(
    [commit, draft.head].map(async (version) => {
      const text = await draft.versions.text(version, file);
      return text === undefined || text === plainText(text)
        ? draft.versions.source(version, file)
        : parsed(file, plainText(text));
    }),
  );
  const offset = then?.functionById(id)?.start;
  const found = offset === undefined ? undefined : await followersOf(draft).tracker.locate({ commit, file, offset });
  if (found?.file !== file) return undefined;
  return now?.functions.find(({ start }) => found.start <= start && start <= found.end)?.id;
}
