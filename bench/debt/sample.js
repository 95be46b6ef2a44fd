import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { parsePatch } from 'diff';
import { git, SUPPRESSIONS } from './checkout.js';

const MORE_CONTEXT = 8;

function withContext({ root, commit }, { file, isNew, oldStart, oldLines, lines }) {
  const original = isNew ? [] : git(root, 'show', `${commit}:${file}`).split('\n');
  const context = (from, to) => original.slice(Math.max(from, 0), to).map((line) => ` ${line}`);
  const [start, end] = [oldStart - 1, oldStart - 1 + oldLines];
  return [...context(start - MORE_CONTEXT, start), ...lines, ...context(end, end + MORE_CONTEXT)].join('\n');
}

/** The same seed gives the same hunks, and a larger count only adds more. Suppressions files are left out. */
export function sampleHunks(checkout, patch, count, seed) {
  const hunks = parsePatch(fs.readFileSync(patch, 'utf8'))
    .flatMap(({ oldFileName, newFileName, hunks }) => {
      const isNew = oldFileName === '/dev/null';
      return hunks.map((hunk) => ({
        ...hunk,
        isNew,
        file: (isNew ? newFileName : oldFileName).replace(/^[ab]\//, ''),
      }));
    })
    .filter(({ file }) => !SUPPRESSIONS.test(file));
  const rankOf = ({ file, oldStart }) => createHash('sha256').update(`${seed} ${file}:${oldStart}`).digest('hex');
  return hunks
    .map((hunk) => ({ hunk, rank: rankOf(hunk) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, count)
    .map(({ hunk }, index) => {
      const title = `=== ${index + 1} (of ${hunks.length} hunks) ${hunk.file}:${hunk.oldStart}`;
      return `${title}\n${withContext(checkout, hunk)}`;
    });
}
