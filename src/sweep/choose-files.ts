import picomatch from 'picomatch';
import type { RemoteDraft } from '../draft/remote-draft.js';
import type { Outcome } from '../draft/writes.js';
import { lastTag } from '../git/last-tag.js';
import { UsageError } from '../system/errors.js';
import type { Repo } from './open-repo.js';
import type { SweepRequest } from './request.js';

export interface Choice {
  files: string[];
  /** Reads after "N files". */
  scope: string;
  since: Outcome['since'];
}

const CODE = /\.([cm]?[jt]s|[jt]sx|vue)$/;
const NEVER = /(^|\/)node_modules\/|\.min\.js$/;
const ALL = 'all';

async function resolveSince({ clone, checkout, baseCommit, base }: Repo, ref: string): Promise<string> {
  const inCheckout = async (): Promise<string | undefined> => {
    const sha = await checkout.git
      .lookUp(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])
      .catch(() => undefined);
    return sha && clone.resolve(sha);
  };
  const inClone = (name: string): Promise<string | undefined> => clone.resolve(name).catch(() => undefined);
  const commit =
    (await inClone(ref.replace(/^(HEAD|@)(?=$|[~^])/, baseCommit))) ??
    (await inClone(`origin/${ref}`)) ??
    (await inCheckout());
  if (!commit)
    throw new UsageError(
      'unknown-ref',
      `${ref} is not a commit of ${checkout.origin?.url ?? checkout.root}.`,
      `Push the tag, name a commit of ${base}, or pass --all.`,
    );
  return commit;
}

async function range(repo: Repo, { all, since }: SweepRequest): Promise<{ from: string; scope: string }> {
  if (since !== undefined) return { from: await resolveSince(repo, since), scope: `changed since ${since}` };
  if (all || repo.settings.scope === 'all') return { from: ALL, scope: 'in the repo' };
  const tag = await lastTag(repo.clone, repo.baseCommit);
  if (tag === undefined) return { from: ALL, scope: `in the repo (${repo.base} has no tag, so all of them)` };
  return { from: (await repo.clone.resolve(`refs/tags/${tag}`))!, scope: `changed since ${tag}` };
}

/** The files changed since the last tag, those with work left over from earlier nights, and the draft's own. */
export async function chooseFiles(
  repo: Repo,
  request: SweepRequest,
  draft: Pick<RemoteDraft, 'since' | 'isLeftover' | 'standing'>,
  tracked: string[],
): Promise<Choice> {
  const {
    clone,
    baseCommit,
    settings: { include, exclude = [] },
  } = repo;
  const { from, scope } = await range(repo, request);
  // A commit that a force push took away leaves no way to tell what was finished.
  const earlier =
    draft.since === undefined || draft.since === ALL ? draft.since : ((await clone.resolve(draft.since)) ?? ALL);
  const changedSince = (commit: string | undefined): Promise<string[]> | string[] =>
    commit === undefined ? [] : commit === ALL ? tracked : clone.changedFiles(commit, baseCommit);

  const matches = (patterns: string[]): ((file: string) => boolean) =>
    picomatch(
      patterns.flatMap((pattern) => [pattern, `${pattern.replace(/\/$/, '')}/**`]),
      { dot: true },
    );
  const [isIncluded, isExcluded] = [include ? matches(include) : () => true, matches(exclude)];
  const code = tracked.filter((file) => CODE.test(file) && !NEVER.test(file) && isIncluded(file) && !isExcluded(file));
  const changed = new Set(await changedSince(from));
  const inDraft = draft.isLeftover ? [] : draft.standing.map(({ file }) => file);
  const leftOver = new Set([...(request.since === undefined ? await changedSince(earlier) : []), ...inDraft]);
  const files = code.filter((file) => changed.has(file) || leftOver.has(file));

  const oldest =
    from === ALL || earlier === ALL
      ? ALL
      : earlier === undefined
        ? from
        : ((await clone.mergeBase(from, earlier)) ?? ALL);
  return {
    files,
    scope: files.every((file) => changed.has(file)) ? scope : `${scope}, or left over from earlier nights`,
    since: { ifUnfinished: oldest, ifFinished: request.since === undefined ? baseCommit : (earlier ?? baseCommit) },
  };
}
