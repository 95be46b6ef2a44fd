import type { BlobChange, Commit } from '../git/clone.js';
import { shortHash } from '../system/hash.js';

const SEAL = /\nNightmend-Patch: (\w+)\s*$/;
/** Trailers before this version hold a hash of the diff's text. */
export const FIRST_VERSION_WITH_BLOBS = 3;

/** A merge needs only its tree and parents. */
export type Change = Pick<Commit, 'tree' | 'parents'> & Partial<Pick<Commit, 'diff' | 'blobs'>>;

function describeBlobs(blobs: BlobChange[]): unknown[] {
  return blobs.map(({ path, before, after, newMode }) => [path, before, after, newMode ?? '']);
}

function describeDiff(diff: string): string[] {
  // Where .gitattributes has git show no lines of a file, only the hashes of its blobs tell an amended commit from ours.
  return diff
    .split('\n')
    .filter((line, index, lines) =>
      line.startsWith('index ')
        ? lines[index + 1]?.startsWith('Binary files ')
        : line !== '' && !line.startsWith('@@ '),
    );
}

/**
 * An amend keeps the author and the trailers, and on a workstation the owner shares our name. So a commit is ours only
 * while this hash holds. It is made of git's object names, which no attribute or diff driver can change.
 */
function sealOf(message: string, { tree, parents, blobs = [], diff = '' }: Change, version: number): string {
  const edits = version < FIRST_VERSION_WITH_BLOBS ? describeDiff(diff) : describeBlobs(blobs);
  return shortHash([message.trim(), parents.length > 1 ? [tree, ...parents] : edits], 16);
}

/** Ends a message with the blobs that the change starts from, and with its seal. */
export function sealed(trailers: string, change: Change): string {
  const before = (change.blobs ?? []).map((blob) => blob.before);
  const message = before.length > 0 ? `${trailers}\nNightmend-Blobs: ${before.join(' ')}` : trailers;
  return `${message}\nNightmend-Patch: ${sealOf(message, change, FIRST_VERSION_WITH_BLOBS)}\n`;
}

export function isSealed(message: string, change: Change, version: number): boolean {
  return SEAL.exec(message)?.[1] === sealOf(message.replace(SEAL, ''), change, version);
}

/** The blobs that a commit started from when it was sealed, in the order of their paths. */
export function sealedBlobs(message: string): string[] {
  return /^Nightmend-Blobs: ([0-9a-f ]+)$/m.exec(message)?.[1]!.split(' ') ?? [];
}
