import { lstatSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Progress } from '../result/night.js';
import { asRunError } from '../system/errors.js';
import { Git } from './git.js';

/** Errors that a damaged clone causes, and other things too. */
const AMBIGUOUS = ['fetch', 'push', 'network', 'no-base', 'unknown-ref', 'system', 'internal'];

async function isCausedByClone(root: string, error: unknown): Promise<boolean> {
  const { code, message } = asRunError(error);
  const stats = lstatSync(root, { throwIfNoEntry: false });
  // Only the forge's errors have a status.
  if (!stats || 'status' in Object(error)) return false;
  if (code === 'git' || (code === 'system' && message.includes(root))) return true;
  if (!AMBIGUOUS.includes(code)) return false;
  if (/['" ]\.git\//.test(message)) return true;
  const git = new Git(root, { env: { GIT_DIR: path.join(root, '.git') } });
  return git.attempt(['fsck', '--no-dangling', '--no-progress']).then(
    (fsck) => fsck.code !== 0,
    () => false,
  );
}

/**
 * Runs `work` once more on a new clone, if the one from an earlier run made it fail. A clone holds nothing that the
 * remote lacks. Looking for damage only after a failure spares every other night a reading of all objects.
 */
export async function replacingDamagedClone<Result>(
  root: string,
  progress: Progress,
  work: () => Promise<Result>,
): Promise<Result> {
  const isOld = lstatSync(root, { throwIfNoEntry: false }) !== undefined;
  try {
    return await work();
  } catch (error) {
    if (!isOld || !(await isCausedByClone(root, error))) throw error;
    progress('clone', 'the private clone is damaged; making a new one');
    await rm(root, { recursive: true, force: true });
    return work();
  }
}
