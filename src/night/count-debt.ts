import path from 'node:path';
import type { Start } from '../draft/prepare.js';
import { scanEach } from '../engine/scan.js';
import { isSweptType } from '../frameworks/file-types.js';
import type { Finding } from '../result/finding.js';
import type { Debt, DebtCounts, Progress } from '../result/night.js';
import { isDebt, SILENCING, UNUSED_COMMENT } from '../result/silencing.js';
import type { Repo } from '../setup/open-repo.js';
import { isSweptBy } from '../setup/swept-files.js';
import type { Toolchain } from '../setup/toolchain.js';
import { isInside } from '../system/files.js';
import { groupBy, sum } from '../system/lists.js';
import type { Job } from './job.js';

/** The findings of the whole repo, whichever files the night sweeps. */
export interface Counts {
  /** In the text that the night began with, for each file that the linters have answered for. */
  now: Map<string, Pick<Finding, 'ruleId' | 'skipReason' | 'fix'>[]>;
  /** On the base branch, for each file in which the draft makes a difference. */
  onBase: Map<string, Pick<Finding, 'ruleId'>[]>;
  /** Those of `now` that the night's fixes remove. */
  fixed: Finding[];
}

/** Of the time that is left. Counting must not keep a night from fixing. */
const SHARE_FOR_COUNTING = 0.25;

/** Tells the files that the debt is counted in. */
export function isCountedIn({ settings, checkout }: Repo): (file: string) => boolean {
  const folder = path.relative(checkout.root, checkout.dir);
  const isSwept = isSweptBy(settings, folder);
  return (file) => isSwept(file) && (!folder || isInside(folder, file));
}

/** A file that is skipped or ignored has no debt. One that the time or a broken config kept from the linters is left out. */
async function countIn(tools: Toolchain, files: string[], { request, deadline }: Job): Promise<Counts['now']> {
  const progress: Progress = (_, text) => request.progress('count', text);
  const { findings, skipped, isUnfinished } = await scanEach(
    tools,
    files,
    progress,
    deadline.within(deadline.remainingMs * SHARE_FOR_COUNTING),
    { purpose: 'count' },
  );
  const [byFile, unknown] = [
    groupBy(findings.filter(isDebt), ({ file }) => file),
    new Set(isUnfinished ? skipped.map(({ file }) => file) : []),
  ];
  return new Map(files.flatMap((file) => (unknown.has(file) ? [] : [[file, byFile.get(file) ?? []]])));
}

/** Lints the files that the draft edits or clears findings in, as the base branch has them. */
export async function countOnBase(job: Job, tools: Toolchain, start: Start): Promise<Counts['onBase']> {
  const { clone, baseCommit } = job.repo;
  const changed = await clone.changedFiles(baseCommit, start.commit);
  const texts = new Map<string, string>();
  for (const file of changed.filter(isSweptType)) texts.set(file, (await clone.read(baseCommit, file)) ?? '');
  const cleared = start.active.flatMap(({ places = {} }) => Object.values(places));
  const affected = new Set([...changed, ...[...cleared, ...start.lowered].map(({ file }) => file)]);
  const files = job.tracked.filter(isCountedIn(job.repo)).filter((file) => affected.has(file));
  return files.length > 0 ? countIn(tools.over(texts), files, job) : new Map();
}

/** Lints the files of the installed projects, with those that the night does not sweep. */
export function countNow(job: Job, tools: Toolchain): Promise<Counts['now']> {
  return countIn(tools, job.tracked.filter(isCountedIn(job.repo)).filter(tools.isInstalled), job);
}

/** The comments that silence something, on the base branch and once the draft at `head` is merged. */
export async function countComments(repo: Repo, head: string, rules: Debt['rules']): Promise<DebtCounts> {
  const { clone, baseCommit } = repo;
  const countAt = async (commit: string): Promise<number> => {
    const { stdout } = await clone.git.attempt(['grep', '-I', '-z', '--count', '-E', SILENCING, commit]);
    const rows = [...stdout.matchAll(/:([^\0]*)\0(\d+)\n/g)];
    return sum(rows.map(([, file, lines]) => (isCountedIn(repo)(file!) ? Number(lines) : 0)));
  };
  const onBase = await countAt(baseCommit);
  const change =
    onBase === 0 || head === baseCommit
      ? 0
      : (await countAt(head)) - (await countAt((await clone.mergeBase(head, baseCommit)) ?? baseCommit));
  const unused = rules.find(({ ruleId }) => ruleId === UNUSED_COMMENT) ?? { before: 0, after: 0 };
  return { before: Math.max(onBase - unused.before, 0), after: Math.max(onBase + change - unused.after, 0) };
}
