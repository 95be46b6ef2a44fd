import { lstatSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { OwnerConfig, Settings } from '../config/settings.js';
import type { Checkout } from '../git/checkout.js';
import { Clone, SUBMODULE_MODE } from '../git/clone.js';
import { replacingDamagedClone } from '../git/damaged-clone.js';
import { repoKey } from '../git/repo-key.js';
import type { Toolbox } from '../mcp/tool.js';
import { isPrivate } from '../mcp/repo-files.js';
import { openToolchain } from '../setup/toolchain.js';
import { RunError } from '../system/errors.js';
import { tryLock } from '../system/lock.js';

/** Commits the work tree as it is now to the clone, without its ignored and private files. The checkout is only read. */
async function snapshot(clone: Clone, { git, root }: Checkout): Promise<string> {
  const [listed, staged] = await Promise.all([
    git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']),
    git.list(['ls-files', '-z', '--stage']),
  ]);
  const isThere = (file: string): boolean =>
    lstatSync(path.join(root, file), { throwIfNoEntry: false })?.isDirectory() === false;
  const files = listed.filter((file) => !isPrivate(file) && !/(^|\/)node_modules(\/|$)/.test(file) && isThere(file));
  const index = path.join(clone.root, '.git/nightmend-snapshot');
  await rm(index, { force: true });
  const inCheckout = clone.git.with({
    env: { GIT_DIR: path.join(clone.root, '.git'), GIT_WORK_TREE: root, GIT_INDEX_FILE: index },
  });
  await inCheckout.output(['update-index', '--add', '-z', '--stdin'], [...files, ''].join('\0'));
  const submodules = staged.filter((row) => row.startsWith(SUBMODULE_MODE));
  if (submodules.length > 0)
    await inCheckout.output(['update-index', '-z', '--index-info'], [...submodules, ''].join('\0'));
  return clone.commitTree(await inCheckout.line(['write-tree']), [], 'The work tree');
}

/** Checks can overwrite files, so by day too they run in a private clone, of the work tree as it is. */
export function checksOnACopy(owner: OwnerConfig, checkout: Checkout, settings: Settings): Toolbox['withChecks'] {
  const cloneRoot = path.join(owner.home.clones, `day-${repoKey(checkout)}`);
  return async (use, progress) => {
    const lock = await tryLock(cloneRoot);
    if (!lock)
      throw new RunError(
        'busy',
        'Another editor is running the checks of this repo.',
        'Call run_tests again in a moment.',
      );
    try {
      progress('clone', 'copying the work tree');
      const [clone, commit] = await replacingDamagedClone(cloneRoot, progress, async () => {
        const copy = await Clone.open(cloneRoot, checkout);
        const taken = await snapshot(copy, checkout);
        await copy.reset(taken);
        return [copy, taken] as const;
      });
      const tracked = await clone.files(commit);
      const toolchain = await openToolchain(
        { dir: checkout.dir, owner, progress, isAttended: true },
        { checkout, clone, settings },
        { commit, tracked, files: tracked },
      );
      return await use(toolchain.checks).finally(toolchain.close);
    } finally {
      lock.release();
    }
  };
}
