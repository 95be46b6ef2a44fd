import type { BlobChange, Clone, Commit } from '../../git/clone.js';
import { isInOneFunction } from '../../judge/dependents.js';
import { applyEdits, carryEdits, editsBetween } from '../../syntax/edits.js';
import { FileVersions } from './file-versions.js';
import { isSealed, sealedBlobs } from './seal.js';
import { readTrailers, type DraftCommit } from './trailers.js';

/** The change from one text to another, made to a third. */
function carryChange(before: string, after: string, onto: string): string | undefined {
  const edits = carryEdits(editsBetween(before, after), before, onto);
  return edits && applyEdits(onto, edits);
}

/** The change as it would be on the blob `original`. Nothing, unless carrying that forward gives this very blob again. */
async function beforeRebase({ git }: Clone, change: BlobChange, original: string): Promise<BlobChange | undefined> {
  if (change.before === original) return change;
  const read = await Promise.all(
    [change.before, change.after, original].map((blob) => git.attempt(['cat-file', 'blob', blob])),
  );
  if (read.some(({ code }) => code !== 0)) return undefined;
  const [before = '', after = '', old = ''] = read.map(({ stdout }) => stdout);
  const written = carryChange(before, after, old);
  const again = written === undefined ? undefined : carryChange(old, written, before);
  // It is stored, because the next commit to that file started from it.
  const store = (text: string): Promise<string> => git.line(['hash-object', '-w', '--stdin', '--no-filters'], text);
  if (!again || !written || (await store(again)) !== change.after) return undefined;
  return { ...change, before: original, after: await store(written) };
}

/** Whether this is a commit of ours that was rebased over other changes to its files, and changed in no other way. */
async function isOnlyRebased(clone: Clone, commit: Commit): Promise<boolean> {
  const originals = sealedBlobs(commit.message);
  if (originals.length !== commit.blobs.length) return false;
  const blobs: BlobChange[] = [];
  for (const [index, change] of commit.blobs.entries()) {
    const original = await beforeRebase(clone, change, originals[index]!);
    if (!original) return false;
    blobs.push(original);
  }
  return isSealed(commit.message, { ...commit, blobs });
}

/** A hash of the diff has no line numbers, so it also holds for the same lines in another function. */
async function editsItsFunctions(versions: FileVersions, { sha, fixes = [] }: DraftCommit): Promise<boolean> {
  for (const fix of fixes.filter(isInOneFunction)) {
    const sides = await versions.functionSides(sha, fix.file, fix.function);
    if (sides && sides.before === sides.after) return false;
  }
  return true;
}

function hasDiffSeal({ version }: DraftCommit): boolean {
  return version === 1;
}

/** A branch's commits, oldest first, each with whether it is still ours. */
export async function readOwnership(
  clone: Clone,
  tip: string,
  without: [base: string, ...others: string[]],
): Promise<DraftCommit[]> {
  let commits = await clone.commitsIn(tip, without);
  if (commits.map(readTrailers).some((commit) => hasDiffSeal(commit) && !commit.isOurs)) {
    // git reads .gitattributes from the work tree, and a new clone has none yet.
    await clone.resetTracked(without[0]);
    commits = await clone.commitsIn(tip, without);
  }
  const versions = new FileVersions(clone);
  const read: DraftCommit[] = [];
  for (const commit of commits) {
    const found = readTrailers(commit);
    if (hasDiffSeal(found)) found.isOurs &&= await editsItsFunctions(versions, found);
    else if (found.version && found.hasOneParent) found.isOurs ||= await isOnlyRebased(clone, commit);
    read.push(found);
  }
  return read;
}

/** The base commit that the newest of our commits under `head` was built on. */
export async function newestBase(clone: Clone, head: string): Promise<string | undefined> {
  const message = await clone.git.output([
    'log',
    '-1',
    '--first-parent',
    '--format=%B',
    '--grep=^Nightmend-Base: ',
    head,
  ]);
  const [, base] = /^Nightmend-Base: ([0-9a-f]{40,})/m.exec(message) ?? [];
  return base && clone.resolve(base);
}
