import type { Clone } from './clone.js';

const FULL_RELEASE = /(^|[^\d.])\d+\.\d+\.\d+(\+[\w.]+)?$/;
const PRERELEASE = /\d+\.\d+(\.\d+)?-?[a-z]|\d+\.\d+\.\d+-\d/i;
const FLOATING = /^(v?\d{1,3}(\.(\d+|x))?|latest|next|nightly|canary|edge|stable|beta)$/i;

/** The tag nearest to a commit. Prereleases and floating tags such as `v10` count only where there is no full release. */
export async function lastTag({ git }: Clone, commit: string): Promise<string | undefined> {
  const tags = (await git.output(['for-each-ref', '--merged', commit, '--format=%(refname:strip=2)', 'refs/tags']))
    .split('\n')
    .filter(Boolean);
  if (tags.length === 0) return undefined;
  const isLesser = (tag: string): boolean => PRERELEASE.test(tag.replace(/\+.*/, '')) || FLOATING.test(tag);
  const lesser = tags.some((tag) => FULL_RELEASE.test(tag) && !isLesser(tag)) ? tags.filter(isLesser) : [];
  return git.line(['describe', '--tags', '--abbrev=0', ...lesser.map((tag) => `--exclude=${tag}`), commit]);
}
