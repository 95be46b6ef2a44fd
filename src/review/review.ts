import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { readCheckout } from '../git/checkout.js';
import { replacingDamagedClone } from '../git/damaged-clone.js';
import { repoKey } from '../git/repo-key.js';
import { openRepo, settingsAt, type Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { openSandbox } from '../setup/toolchain.js';
import { RunError, UsageError } from '../system/errors.js';
import { jsonLinesLog, readIfThere, writeWhole } from '../system/files.js';
import { tryLock } from '../system/lock.js';
import { mask } from '../system/secrets.js';
import { withTimeLimit } from '../system/time-limit.js';
import { composeComment, REVIEW_MARK } from './comment.js';
import { examine, type Examination, type Examined } from './examine.js';
import type { ReviewResult } from './result.js';

function whyNotRun(request: SweepRequest, repo: Repo): string | undefined {
  if (!repo.settings.review.runForks) return 'it comes from a fork';
  const why = openSandbox(request, repo).whyNotForStrangers();
  return why && `it comes from a fork and ${why}`;
}

/** A head whose dependencies or ESLint config are broken still gets what the base's tools can say. */
async function examineOrFallBack(job: Examination): Promise<Examined> {
  try {
    return await examine(job);
  } catch (error) {
    if (job.notRun || !(error instanceof RunError) || !['install', 'eslint', 'suppressions'].includes(error.code))
      throw error;
    const notRun = error.code === 'install' ? 'its dependencies do not install' : 'ESLint does not work on it';
    const examined = await examine({ ...job, notRun });
    return { ...examined, notes: [...examined.notes, error.message] };
  }
}

async function reviewIn(
  given: SweepRequest,
  opened: Repo,
  number: number,
  reportFolder: string,
): Promise<ReviewResult> {
  const { forge, remote, clone } = opened;
  if (!forge)
    throw (
      opened.forgeProblem ??
      new UsageError(
        'no-forge',
        `${opened.checkout.root} has no origin.`,
        'Add a remote named origin on GitHub or Gitea.',
      )
    );
  const { url, base, isFork } = await forge.pull(number);
  const [head, baseCommit] = [await remote.fetchPull(number), await remote.branch(base)];
  const from = head && baseCommit && (await clone.mergeBase(head, baseCommit));
  if (!head || !baseCommit || !from)
    throw new RunError(
      'no-head',
      `The commits of #${number} and ${base} could not be fetched, or have nothing in common.`,
      'Run again in a moment.',
    );
  const notes = [...given.owner.warnings];
  const repo = { ...opened, base, baseCommit };
  repo.settings = await settingsAt(given.owner, repo, notes);

  const notRun = isFork ? whyNotRun(given, repo) : undefined;
  // What a stranger's code leaves in `node_modules` or a cache must not meet the next review.
  const runsAFork = isFork && !notRun;
  const cache = runsAFork
    ? path.join(given.owner.home.cache, `packages-fork-${path.basename(clone.root)}`)
    : given.owner.home.cache;
  const request = { ...given, owner: { ...given.owner, home: { ...given.owner.home, cache } } };
  if (runsAFork) writeWhole(taintOf(clone.root), cache);
  const examined = await examineOrFallBack({
    request,
    repo,
    head,
    from,
    notRun,
    audit: jsonLinesLog(path.join(reportFolder, 'audit.jsonl')),
  });

  const threshold = repo.settings.complexityThreshold;
  const body = mask(
    composeComment({ ...examined, head, threshold, link: (file, line) => forge.link(head, file, line) }),
  );
  writeWhole(path.join(reportFolder, 'fixes.patch'), examined.patch);
  const posted = given.dryRun ? { action: 'none' as const } : await forge.ensureComment(number, REVIEW_MARK, body);
  const pull = { number, url, base, head, isFork };
  return {
    version: 1,
    pull,
    threshold,
    ...examined,
    comment: { ...posted, body },
    notes: [...notes, ...examined.notes],
    reportFolder,
  };
}

/** Marks a clone that a fork's code has run in, and names its cache. It outlasts a kill, and confined code cannot remove it. */
function taintOf(cloneRoot: string): string {
  return path.join(cloneRoot, '.git/nightmend-tainted');
}

async function removeIfTainted(cloneRoot: string): Promise<void> {
  const cache = readIfThere(taintOf(cloneRoot));
  if (cache === undefined) return;
  const parts = (await readdir(cloneRoot)).filter((name) => name !== '.git').map((name) => path.join(cloneRoot, name));
  for (const place of [cache, ...parts, cloneRoot]) await rm(place, { recursive: true, force: true });
}

/** Reads one pull request and comments on it. It has a clone of its own, so that it neither waits for a night nor touches one's. */
export async function reviewPull(request: SweepRequest, number: number): Promise<ReviewResult> {
  const { home } = request.owner;
  const checkout = await readCheckout(request.dir);
  const key = `review-${repoKey(checkout)}`;
  const cloneRoot = path.join(home.clones, key);
  const reportFolder = path.join(home.reports, key, new Date().toISOString().replace(/[:.]/g, '-'));
  const lock = await tryLock(cloneRoot);
  if (!lock) throw new RunError('busy', `Another review of ${checkout.root} is under way.`, 'Wait for it to end.');
  try {
    await removeIfTainted(cloneRoot);
    const tryReview = async (): Promise<ReviewResult> =>
      reviewIn(request, await openRepo(request, checkout, cloneRoot), number, reportFolder).finally(() =>
        removeIfTainted(cloneRoot),
      );
    const result = await withTimeLimit(() => replacingDamagedClone(cloneRoot, request.progress, tryReview));
    writeWhole(path.join(reportFolder, 'report.json'), mask(JSON.stringify(result, null, 2)));
    return result;
  } finally {
    lock.release();
  }
}
