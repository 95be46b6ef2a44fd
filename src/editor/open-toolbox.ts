import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Home } from '../config/home.js';
import { parseRepoFile, repoFilePlaces, resolveSettings, type OwnerConfig, type Settings } from '../config/settings.js';
import { readCheckout, type Checkout } from '../git/checkout.js';
import { Git } from '../git/git.js';
import { readIfThere } from '../system/files.js';

/** A folder that is no checkout gets an empty repo elsewhere, by which git still reads its .gitignore files. */
export async function openWorkTree(dir: string, home: Home): Promise<Checkout> {
  const isFolder = existsSync(dir) && statSync(dir).isDirectory();
  const isCheckout =
    !isFolder ||
    !/not a git repository/.test((await new Git(path.resolve(dir)).attempt(['rev-parse', '--git-dir'])).stderr);
  if (isCheckout) return readCheckout(dir);
  const [root, empty] = [realpathSync.native(dir), path.join(home.cache, 'empty.git')];
  await mkdir(empty, { recursive: true });
  await new Git(empty).output(['init', '--bare']);
  const git = new Git(root, { env: { GIT_DIR: empty, GIT_WORK_TREE: root } });
  const author = { name: 'nightmend', email: 'nightmend@localhost' };
  return { git, root, dir: root, origin: undefined, branch: undefined, author, sshCommand: undefined };
}

/** By day, the repo's own file counts as it is on disk. */
export function settingsOnDisk(owner: OwnerConfig, checkout: Checkout): Settings {
  const file = repoFilePlaces(checkout)
    .map((place) => path.join(checkout.root, place))
    .find((place) => existsSync(place));
  return resolveSettings(owner, checkout, file ? parseRepoFile(readIfThere(file)!, file).layer : {});
}
