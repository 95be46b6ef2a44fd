import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const SUPPRESSIONS = /(^|\/)[^/]*eslint[^/]*suppress[^/]*\.json$/;

export const git = (cwd, ...args) =>
  execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 1e9, stdio: 'pipe' });
const changesIn = (root) => git(root, 'status', '--porcelain', '--untracked-files=normal');

/** `dir` may be a subfolder of the repo, whose top is `root`. */
export function openCheckout(folder) {
  const dir = fs.realpathSync(folder);
  const [root, commit] = git(dir, 'rev-parse', '--show-toplevel', 'HEAD').trim().split('\n');
  return { dir, root, commit };
}

export function requireClean({ root }) {
  const changes = changesIn(root);
  if (changes) throw new Error(`${root} has uncommitted changes. Commit or remove them first.\n${changes}`);
}

/** Throws unless the patch applies, and changes code only where it will be measured. */
export function requireInside({ dir, root }, patch) {
  const outside = git(root, 'apply', '--allow-empty', '--check', '--numstat', '-z', patch)
    .split('\0')
    .filter(Boolean)
    .map((row) => row.split('\t').at(-1))
    .filter((file) => !SUPPRESSIONS.test(file) && !path.join(root, file).startsWith(dir + path.sep));
  if (outside.length > 0) throw new Error(`The patch changes ${outside[0]}. Pass a folder that holds that file.`);
}

/** Absolute paths of the tracked files below `dir`, and of those that a patch added. */
export function filesIn(dir) {
  return git(dir, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
    .split('\0')
    .map((file) => path.join(dir, file))
    .filter((file) => fs.lstatSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Runs `action` with the patch, if any, applied. Then undoes the patch and whatever a check wrote, ignored files aside. */
export async function withPatch(checkout, patch, action) {
  const { root } = checkout;
  requireClean(checkout);
  if (patch) git(root, 'apply', patch);
  try {
    return await action();
  } finally {
    // `git apply --reverse` would fail where a check has rewritten a patched file.
    if (changesIn(root)) {
      git(root, 'restore', '.');
      git(root, 'clean', '--force', '-d');
    }
  }
}
