import { constants, lstatSync, readFileSync, statSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import type { Checkout } from './checkout.js';
import type { Clone } from './clone.js';

/** They are copied before each run of the checks. */
const MAX_BYTES = 500_000_000;
const MAX_POINTER_LENGTH = 1024;

interface Pointer {
  file: string;
  oid: string;
  size: number;
}

function readPointer(file: string): Pointer[] {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_POINTER_LENGTH) return [];
  const [, oid, size] = /^oid sha256:([0-9a-f]{64})\nsize (\d+)$/m.exec(readFileSync(file, 'utf8')) ?? [];
  return oid ? [{ file, oid, size: Number(size) }] : [];
}

/**
 * Puts LFS files' contents in their pointers' place until the clone is next reset, since tests often read them. They come
 * from the owner's checkout, so no server is asked. Returns how many stay pointers.
 */
export async function fillLfsFiles(clone: Clone, checkout: Checkout): Promise<number> {
  const names = await clone.git
    .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
    .list(['ls-files', '-z', '--', ':(attr:filter=lfs)']);
  const pointers = names.flatMap((name) => readPointer(path.join(clone.root, name)));
  if (pointers.length === 0) return 0;
  const gitDir = await checkout.git.line(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  let room = MAX_BYTES;
  let unfilled = 0;
  for (const { file, oid, size } of pointers.sort((a, b) => a.size - b.size)) {
    const object = path.join(gitDir, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid);
    const isUsable = statSync(object, { throwIfNoEntry: false })?.size === size && (room -= size) >= 0;
    if (isUsable) await copyFile(object, file, constants.COPYFILE_FICLONE);
    else unfilled += 1;
  }
  return unfilled;
}
