import type { Git } from './git.js';

/** The work tree's files that git does not ignore. One that is tracked and ignored all the same is left out. */
export async function unignoredFiles(git: Git): Promise<string[]> {
  const [all, ignored] = await Promise.all([
    git.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']),
    git.list(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
  ]);
  const left = new Set(all);
  for (const file of ignored) left.delete(file);
  return [...left];
}
