import path from 'node:path';
import type { Start } from '../draft/prepare.js';
import type { RemoteDraft } from '../draft/records/remote-draft.js';
import type { NightOutcome } from '../draft/writes.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { isSweptBy } from '../setup/swept-files.js';
import { lastTag } from '../git/last-tag.js';
import { UsageError } from '../system/errors.js';
import { isInside } from '../system/files.js';
import { entriesOf, readSuppressions } from '../sources/suppressions.js';

export interface Choice {
  files: string[];
  /** Files with older debt, in the order in which they are worked on while the night has room. */
  backlog: string[];
  /** Reads after "N files". */
  scope: string;
  /** The tag or ref since which only changed files were chosen. */
  onlySince: string | undefined;
  since: NightOutcome['since'];
}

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

async function range(repo: Repo, { all, since }: SweepRequest): Promise<{ from: string; scope: string; ref?: string }> {
  const changedSince = (ref: string, from: string): Awaited<ReturnType<typeof range>> => ({
    from,
    ref,
    scope: `changed since ${ref}`,
  });
  if (since !== undefined) return changedSince(since, await resolveSince(repo, since));
  if (all || repo.settings.scope === 'all') return { from: ALL, scope: 'in the repo' };
  const tag = await lastTag(repo.clone, repo.baseCommit);
  if (tag === undefined) return { from: ALL, scope: `in the repo (${repo.base} has no tag, so all of them)` };
  return changedSince(tag, (await repo.clone.resolve(`refs/tags/${tag}`))!);
}

/** The files that the draft's fixes edit or clear findings in. Those of reverted fixes too, so that their boxes stay. */
export function filesOfDraft({ isLeftover, commits }: RemoteDraft, { lowered, lost }: Start): string[] {
  const fixes = isLeftover ? [] : commits.flatMap((commit) => commit.fixes ?? []);
  return [...[...fixes, ...lost].flatMap(({ file, files }) => [file, ...files]), ...lowered.map(({ file }) => file)];
}

function suppressedFirst({ clone }: Repo, tracked: string[], files: string[]): string[] {
  const entries = readSuppressions(clone.root, tracked).flatMap(entriesOf);
  const suppressed = new Set(entries.map(({ file }) => file));
  return files.toSorted((a, b) => Number(suppressed.has(b)) - Number(suppressed.has(a)));
}

/** The files changed since the last tag, those with work left over from earlier nights, the draft's own, and the backlog. */
export async function chooseFiles(
  repo: Repo,
  request: SweepRequest,
  draft: { since: string | undefined; files: string[] },
  tracked: string[],
): Promise<Choice> {
  const { clone, baseCommit, checkout } = repo;
  const { from, scope, ref } = await range(repo, request);
  // A commit that a force push took away leaves no way to tell what was finished.
  const earlier =
    draft.since === undefined || draft.since === ALL ? draft.since : ((await clone.resolve(draft.since)) ?? ALL);
  const changedSince = (commit: string | undefined): Promise<string[]> | string[] =>
    commit === undefined ? [] : commit === ALL ? tracked : clone.changedFiles(commit, baseCommit);

  const folder = path.relative(checkout.root, checkout.dir);
  const code = tracked.filter(isSweptBy(repo.settings, folder));
  const hasBacklog = repo.settings.scope === 'backlog' && !request.all && request.since === undefined;
  const changed = new Set(hasBacklog && from === ALL ? [] : await changedSince(from));
  const inDraft = new Set(draft.files);
  const leftOver = new Set(request.since === undefined && !hasBacklog ? await changedSince(earlier) : []);
  const isHere = (file: string): boolean => !folder || isInside(folder, file);
  const files = code.filter((file) => inDraft.has(file) || (isHere(file) && (changed.has(file) || leftOver.has(file))));
  // A look at a part of the work says nothing about the rest.
  const isPartial = request.since !== undefined || folder !== '';
  const chosen = new Set(files);
  const older = hasBacklog ? code.filter((file) => isHere(file) && !chosen.has(file)) : [];
  const which = !hasBacklog ? scope : from === ALL ? 'from the backlog' : `${scope} or from the backlog`;
  const where = folder ? `${which}, under ${folder}` : which;

  const oldest =
    from === ALL || earlier === ALL
      ? ALL
      : earlier === undefined
        ? from
        : ((await clone.mergeBase(from, earlier)) ?? ALL);
  return {
    files,
    backlog: hasBacklog ? suppressedFirst(repo, tracked, older) : [],
    scope:
      hasBacklog || files.every((file) => changed.has(file)) ? where : `${where}, or left over from earlier nights`,
    onlySince: hasBacklog ? undefined : ref,
    since: { ifUnfinished: oldest, ifFinished: isPartial ? (earlier ?? baseCommit) : baseCommit },
  };
}
