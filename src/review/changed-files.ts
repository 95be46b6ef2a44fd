import type { Clone } from '../git/clone.js';
import { lineEditsBetween } from '../syntax/edits.js';
import { MAX_FILE_BYTES } from '../workspace/read-source.js';
import { lineNumberAt } from '../syntax/lines.js';
import type { Scan } from '../result/night.js';

const MAX_FILES = 300;

export interface ChangedFile {
  file: string;
  /** Empty for a new file. Neither has a byte order mark. */
  before: string;
  after: string;
}

/** The lines of the new text that the diff adds, and the one after each place where it only removes. */
export function changedLines({ before, after }: ChangedFile): Set<number> {
  const lines = new Set<number>();
  for (const { start, end } of lineEditsBetween(after, before)) {
    const first = lineNumberAt(after, start);
    const { length } = after.slice(start, end).replace(/\n$/, '').split('\n');
    for (let line = first; line < first + length; line += 1) lines.add(line);
  }
  return lines;
}

/** Reads the text files that differ from git's objects, so that nothing of the head need be on disk. A renamed file keeps its past. */
export async function readChangedFiles(
  clone: Clone,
  from: string,
  head: string,
): Promise<{ changed: ChangedFile[]; deleted: ChangedFile[]; skipped: Scan['skipped'] }> {
  const raw = await clone.git.output(['diff', '--raw', '-z', '--no-abbrev', '--find-renames', from, head]);
  const rows = [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0[^\0]*|\w)\0([^\0]*)\0/g)].filter(
    ([, oldMode, mode, was, is]) => (mode === '000000' ? oldMode : mode)!.startsWith('100') && was !== is,
  );
  const hashes = rows
    .slice(0, MAX_FILES)
    .flatMap(([, oldMode, , was, is]) => (oldMode!.startsWith('100') ? [was!, is!] : [is!]));
  const listed = hashes.length > 0 ? await clone.git.line(['cat-file', '--batch-check'], `${hashes.join('\n')}\n`) : '';
  const sizes = new Map(listed.split('\n').map((row) => [row.split(' ')[0], Number(row.split(' ')[2])]));
  const fits = (sha: string): boolean => (sizes.get(sha) ?? Infinity) <= MAX_FILE_BYTES;
  const text = async (sha: string): Promise<string> =>
    fits(sha) ? (await clone.git.output(['cat-file', 'blob', sha])).replace(/^\uFEFF/, '') : '';

  const changed: ChangedFile[] = [];
  const deleted: ChangedFile[] = [];
  const skipped: Scan['skipped'] = [];
  for (const [index, [, , mode, was, is, file]] of rows.entries()) {
    if (mode === '000000') {
      deleted.push({ file: file!, before: await text(was!), after: '' });
      continue;
    }
    if (index >= MAX_FILES || !fits(is!)) {
      skipped.push({
        file: file!,
        why: index >= MAX_FILES ? `only ${MAX_FILES} files are reviewed` : `it is over ${MAX_FILE_BYTES / 1e6} MB`,
      });
      continue;
    }
    const [before, after] = await Promise.all([text(was!), text(is!)]);
    if (!after.includes('\0')) changed.push({ file: file!, before, after });
  }
  return { changed, deleted, skipped };
}
