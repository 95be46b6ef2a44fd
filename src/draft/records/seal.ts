import type { BlobChange, Commit } from '../../git/clone.js';
import { shortHash } from '../../system/hash.js';

const SEAL = /\nNightmend-Patch: (\w+)(?=(\nSigned-off-by: .*)?\s*$)/;

/** A merge needs only its tree and parents. */
export type SealedChange = Pick<Commit, 'tree' | 'parents'> & Partial<Pick<Commit, 'diff' | 'blobs'>>;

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
function sealOf(message: string, { tree, parents, blobs = [], diff = '' }: SealedChange, version?: number): string {
  // Version 1 holds a hash of the diff's text.
  const edits = version === 1 ? describeDiff(diff) : describeBlobs(blobs);
  return shortHash([message.trim(), parents.length > 1 ? [tree, ...parents] : edits], 16);
}

/** How the trailers are laid out. */
export interface Layout {
  convention: { lineLength: number };
  /** `Name <email>` */
  signOff?: string;
}

/** Goes on in indented lines, as git allows for a trailer. No line ends in a space, which a rebase would strip. */
function folded(trailer: string, width: number): string {
  // `git log --grep` must find the base on one line.
  if (trailer.length <= width || trailer.startsWith('Nightmend-Base:')) return trailer;
  const line = trailer.slice(0, Math.max(width, 30)).trimEnd();
  return line === trailer ? line : `${line}\n${folded(` ${trailer.slice(line.length)}`, width)}`;
}

/** The values of a message's `Nightmend-<key>` trailers. */
export function trailerValues(message: string, key: string): string[] {
  const trailers = message.matchAll(new RegExp(`^Nightmend-${key}: (.*(?:\\r?\\n .*)*)`, 'gm'));
  return [...trailers].map(([, value]) => value!.replace(/\r?\n /g, '').trim());
}

/** The whole message: these trailers, the blobs that the change starts from, and the seal. */
export function sealed(
  text: string,
  trailers: string[],
  change: SealedChange,
  { convention, signOff }: Layout,
): string {
  const before = (change.blobs ?? []).map((blob) => blob.before);
  const all = before.length > 0 ? [...trailers, `Nightmend-Blobs: ${before.join(' ')}`] : trailers;
  const message = `${text}\n\n${all.map((trailer) => folded(trailer, convention.lineLength)).join('\n')}`;
  // commitlint wants the sign-off on the last line. The seal covers it all the same.
  const end = signOff ? `\nSigned-off-by: ${signOff}` : '';
  return `${message}\nNightmend-Patch: ${sealOf(message + end, change)}${end}\n`;
}

export function isSealed(message: string, change: SealedChange, version?: number): boolean {
  return SEAL.exec(message)?.[1] === sealOf(message.replace(SEAL, ''), change, version);
}

/** The blobs that a commit started from when it was sealed, in the order of their paths. */
export function sealedBlobs(message: string): string[] {
  return trailerValues(message, 'Blobs')[0]?.match(/\b[0-9a-f]{40,}\b/g) ?? [];
}
