import type { Clone } from '../git/clone.js';
import type { ReportedFinding } from '../result/finding.js';

/** A run of changed lines. With a count of 0, git gives the line before the gap. */
interface Hunk {
  oldStart: number;
  oldCount: number;
  start: number;
  count: number;
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** git quotes an unusual name as C would, byte by byte, and puts a tab after one with a space. */
function fileNamed(header: string): string {
  const name = header.replace(/\t$/, '');
  if (!name.startsWith('"')) return name;
  const unescape = (_: string, mark: string): string =>
    mark.length === 3 ? String.fromCharCode(parseInt(mark, 8)) : (ESCAPES[mark] ?? mark);
  return Buffer.from(name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, unescape), 'latin1').toString();
}

/** By each file's name in `to`. Moving a file or indenting a line changes nothing. */
async function hunksBetween(
  { git }: Clone,
  from: string,
  to: string,
  files: Set<string>,
): Promise<Map<string, Hunk[]>> {
  const diff = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--find-renames', from, to];
  // A rename shows only if the old name is asked for too.
  const statuses = await git.output([...diff, '--name-status', '-z']);
  const changes = [...statuses.matchAll(/(?:R\d*\0([^\0]+)|[A-Z]\d*)\0([^\0]+)\0/g)];
  const names = changes.flatMap(([, old, name]) => (files.has(name!) ? [old ?? [], name!].flat() : []));
  if (names.length === 0) return new Map();
  const bare = ['--no-prefix', '--text', '--ignore-all-space', '--unified=0', '--inter-hunk-context=0'];
  const patches = (await git.output([...diff, ...bare, '--', ...names])).split('\ndiff --git ');
  return new Map(
    patches.map((patch) => [
      fileNamed(/\n\+\+\+ (.*)/.exec(patch)?.[1] ?? ''),
      [...patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map(
        ([, oldStart, oldCount = 1, start, count = 1]) => ({
          oldStart: Number(oldStart),
          oldCount: Number(oldCount),
          start: Number(start),
          count: Number(count),
        }),
      ),
    ]),
  );
}

/** Where a line was before these changes. */
function lineBefore(hunks: Hunk[], line: number): number {
  const hunk = hunks.findLast(({ start, count }) => (count === 0 ? start < line : start <= line));
  if (!hunk) return line;
  const { oldStart, oldCount, start, count } = hunk;
  const [oldEnd, end] = [oldStart + Math.max(oldCount, 1), start + Math.max(count, 1)];
  return line < end ? Math.min(oldStart + line - start, oldEnd - 1) : oldEnd + line - end;
}

/** Marks the flagged findings on lines that the base branch has added or edited since the tag. Their lines count in `head`. */
export async function markNew(
  clone: Clone,
  { tag, base, head }: { tag: string | undefined; base: string; head: string },
  findings: ReportedFinding[],
): Promise<ReportedFinding[]> {
  const files = new Set(findings.flatMap(({ status, file }) => (status === 'flagged' ? file : [])));
  if (tag === undefined || files.size === 0) return findings;
  const [sinceTag, byDraft] = await Promise.all([
    hunksBetween(clone, `refs/tags/${tag}`, base, files),
    head === base ? undefined : hunksBetween(clone, base, head, files),
  ]);
  return findings.map((finding) => {
    if (finding.status !== 'flagged') return finding;
    const line = lineBefore(byDraft?.get(finding.file) ?? [], finding.line);
    const isNew = sinceTag.get(finding.file)?.some(({ start, count }) => start <= line && line < start + count);
    return isNew ? { ...finding, isNew } : finding;
  });
}
