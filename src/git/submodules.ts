import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { shortHash } from '../system/hash.js';
import type { Checkout } from './checkout.js';
import { SUBMODULE_MODE, type Clone } from './clone.js';

/**
 * Gives the clone its submodules' files for the checks to use, from the objects in the owner's checkout, so that no other
 * remote is asked. Returns those that the checkout does not have at the commit's version.
 */
export async function fillSubmodules(clone: Clone, checkout: Checkout, commit: string): Promise<string[]> {
  const missing: string[] = [];
  for (const [folder, { mode, sha }] of await clone.entries(commit)) {
    if (mode !== SUBMODULE_MODE) continue;
    const env = {
      GIT_DIR: path.join(checkout.root, folder, '.git'),
      GIT_WORK_TREE: path.join(clone.root, folder),
      GIT_INDEX_FILE: path.join(clone.root, '.git', `nightmend-index-${shortHash(folder)}`),
    };
    await mkdir(env.GIT_WORK_TREE, { recursive: true });
    const isFilled =
      existsSync(env.GIT_DIR) &&
      (await clone.git.with({ env }).attempt(['read-tree', '--reset', '-u', sha])).code === 0;
    if (isFilled) continue;
    missing.push(folder);
    await rm(env.GIT_WORK_TREE, { recursive: true });
    await mkdir(env.GIT_WORK_TREE);
  }
  return missing;
}
