import { parsePatch, type StructuredPatchHunk } from 'diff';
import type { Clone } from '../git/clone.js';
import type { ReportedFinding } from '../result/finding.js';

/** By each file's name in `to`. Moving a file or indenting a line changes nothing. */
async function hunksBetween(
  { git }: Clone,
  from: string,
  to: string,
  files: Set<string>,
): Promise<Map<string, StructuredPatchHunk[]>> {
  const diff = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--find-renames', from, to];
  // A rename shows only if the old name is asked for too.
  const statuses = await git.output([...diff, '--name-status', '-z']);
  const changes = [...statuses.matchAll(/(?:R\d*\0([^\0]+)|[A-Z]\d*)\0([^\0]+)\0/g)];
  const names = changes.flatMap(([, old, name]) => (files.has(name!) ? [old ?? [], name!].flat() : []));
  if (names.length === 0) return new Map();
  const bare = ['--no-prefix', '--text', '--ignore-all-space', '--unified=0', '--inter-hunk-context=0'];
  const patches = parsePatch(await git.output([...diff, ...bare, '--', ...names]));
  return new Map(patches.map(({ newFileName = '', hunks }) => [newFileName, hunks]));
}

/** Where a line was before these changes. */
function lineBefore(hunks: StructuredPatchHunk[], line: number): number {
  const hunk = hunks.findLast(({ newStart }) => newStart <= line);
  if (!hunk) return line;
  const { oldStart, oldLines, newStart, newLines } = hunk;
  const [oldEnd, end] = [oldStart + oldLines, newStart + newLines];
  return line < end ? Math.min(oldStart + line - newStart, oldEnd - 1) : oldEnd + line - end;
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
    const isNew = sinceTag
      .get(finding.file)
      ?.some(({ newStart, newLines }) => newStart <= line && line < newStart + newLines);
    return isNew ? { ...finding, isNew } : finding;
  });
}
