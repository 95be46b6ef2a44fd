import type { Pull } from '../../forge/forge.js';
import { withoutWip } from '../../forge/wip.js';
import { configuredAcceptances } from '../../setup/judge-options.js';
import type { SweepRequest } from '../../setup/request.js';
import type { DraftContext } from '../context.js';
import { collectAccepted } from '../declines/acceptances.js';
import { latestCopy, type DeclineRecord } from '../declines/decline-record.js';
import { collectDeclines, isDeclinedFix, type Declines } from '../declines/declines.js';
import type { DraftRecord } from '../declines/draft-record.js';
import { readAllBoxes, ruleKey } from '../text/boxes.js';
import { findPulls } from './branches.js';
import { readMarker, type Marker } from './marker.js';
import { newestBase, readOwnership } from './own-commits.js';
import { activeFixes, idsOf, type ActiveFix, type DraftCommit } from './trailers.js';

/** All that the forge and git say about the draft. Nothing about it is stored anywhere else. */
export interface RemoteDraft {
  /** `nightmend/<base>`, unless the open pull request is from before the base was renamed. */
  branch: string;
  formerBranches: string[];
  /** Every pull request from those branches. */
  pulls: Pull[];
  open: Pull | undefined;
  /** The open one's. */
  marker: Marker | undefined;
  /** Its declines, if a person removed the marker. */
  copy: DeclineRecord | undefined;
  duplicates: Pull[];
  /** An open pull request from the branch that is not ours, or is aimed at another base. */
  foreign: Pull | undefined;
  tip: string | undefined;
  commits: DraftCommit[];
  active: ActiveFix[];
  /** The branch belongs to a pull request that has ended. */
  isLeftover: boolean;
  /** It has commits of a person's that would be nowhere else if it were replaced. */
  holdsPersonsWork: boolean;
  baseRewritten: boolean;
  declines: Declines;
  since: string | undefined;
  /** The last pull request, if it was merged with fixes that a person had unticked. */
  mergedUnticked: { number: number; commits: DraftCommit[]; fixes: ActiveFix[] } | undefined;
}

export function isReady(pull: Pull, marker: Marker | undefined): boolean {
  const hasWipTitle = withoutWip(pull.title) !== pull.title;
  return !pull.isDraft && !(hasWipTitle && marker?.byTitle !== false);
}

/** What must be the same just before a write as when the night began. */
export function fingerprint(pulls: Pull[]): string {
  return JSON.stringify(
    pulls.map((pull) => {
      const marker = readMarker(pull.body);
      return [
        pull.number,
        pull.state,
        pull.base,
        pull.state === 'open' && [isReady(pull, marker), readAllBoxes(pull.body), marker?.round],
      ];
    }),
  );
}

/** The branch's own commits. After a force push to the base, the base's old commits are not among them. */
async function readCommits(
  { clone, baseCommit }: DraftContext,
  tip: string,
): Promise<{ commits: DraftCommit[]; baseRewritten: boolean }> {
  const all = await readOwnership(clone, tip, [baseCommit]);
  const formerBases = all.flatMap(({ base }) => (all.some(({ sha }) => sha === base) ? [base!] : []));
  if (formerBases.length === 0) return { commits: all, baseRewritten: false };
  return {
    commits: await readOwnership(clone, tip, [baseCommit, ...new Set(formerBases)]),
    baseRewritten: true,
  };
}

/** What an ended pull request's branch held. After a merge commit or a fast-forward, the base holds all of it too. */
async function readEndedCommits(context: DraftContext, head: string): Promise<DraftCommit[]> {
  const { clone, baseCommit } = context;
  const builtOn = (await clone.isAncestor(head, baseCommit)) ? await newestBase(clone, head) : undefined;
  return (await readCommits({ ...context, baseCommit: builtOn ?? baseCommit }, head)).commits;
}

async function readRecord({ forge }: DraftContext, pull: Pull, commits: DraftCommit[]): Promise<DraftRecord> {
  const marker = readMarker(pull.body);
  const copy = marker ? undefined : latestCopy(commits, await forge!.authorsComments(pull));
  return { body: pull.body, marker, commits, copy, isMerged: pull.state === 'merged' };
}

async function readEnded(
  context: DraftContext,
  pull: Pull,
  isLast: boolean,
): Promise<DraftRecord & { pull: Pull; head?: string }> {
  const marker = readMarker(pull.body);
  // The last one may have been closed after a push and before the edit that would have listed it.
  const isUnticked = pull.state === 'merged' && readAllBoxes(pull.body).unticked.length > 0;
  const head =
    isLast || isUnticked || !marker || marker.partial ? await context.remote.fetchPull(pull.number) : undefined;
  return { pull, head, ...(await readRecord(context, pull, head ? await readEndedCommits(context, head) : [])) };
}

function untickedIn(
  record: (DraftRecord & { pull: Pull }) | undefined,
  declines: Declines,
): RemoteDraft['mergedUnticked'] {
  if (!record?.isMerged) return undefined;
  const { body, commits, pull } = record;
  const { unticked } = readAllBoxes(body);
  const fixes = activeFixes(commits).filter(
    (fix) =>
      [...fix.ids, ruleKey(fix.ruleId), fix.proposal?.id ?? ''].some((key) => unticked.includes(key)) &&
      isDeclinedFix(declines, fix),
  );
  return fixes.length > 0 ? { number: pull.number, commits, fixes } : undefined;
}

export async function readRemoteDraft(
  context: DraftContext,
  reconsider: string[],
  request: Pick<SweepRequest, 'accept' | 'reconsider'> = {},
): Promise<RemoteDraft> {
  const { clone, remote, forge, base } = context;
  const { pulls, former } = forge ? await findPulls(context, forge) : { pulls: [], former: [] };
  // A pull request cannot change its branch, so one from before the base was renamed keeps it until it ends.
  const aimedHere = pulls.filter((pull) => pull.state === 'open' && pull.base === base);
  const branch = (aimedHere.find(({ head }) => head === context.branch) ?? aimedHere[0])?.head ?? context.branch;
  // Without the forge, a branch may as well belong to a closed pull request as to an open one.
  const tip = forge && (await remote.branch(branch));
  const { commits, baseRewritten } = tip ? await readCommits(context, tip) : { commits: [], baseRewritten: false };
  const active = activeFixes(commits);

  const opened = pulls.filter(({ state, head }) => state === 'open' && head === branch);
  const [open, ...others] = opened.filter((pull) => pull.base === base && (readMarker(pull.body) ?? active.length > 0));
  const duplicates = others.filter(({ body }) => readMarker(body));
  const current = open && (await readRecord(context, open, commits));
  const marker = current?.marker;
  const finished = pulls.filter(({ state }) => state !== 'open');
  const ended = [];
  for (const pull of finished)
    ended.push(
      await readEnded(context, pull, !open && pull === finished.findLast(({ body }) => !readMarker(body)?.closedByUs)),
    );

  // Where the first push went through and no pull request was opened, only the commits have the record.
  const unopened =
    pulls.length === 0 ? { body: '', marker: undefined, commits, copy: latestCopy(commits, []) } : undefined;
  const declines = collectDeclines(ended, current, reconsider, {
    recorded: collectAccepted([...ended, current ?? unopened ?? []].flat(), request.reconsider ?? []),
    given: request.accept ?? [],
    configured: configuredAcceptances(context.settings),
  });
  const earlier = new Set(
    ended.flatMap((record) => [
      ...(record.marker?.proposed ?? []),
      ...(record.marker?.declined ?? []),
      ...idsOf(activeFixes(record.commits)),
    ]),
  );
  const isLeftover =
    Boolean(tip) &&
    !open &&
    (commits.length === 0 || (active.length === 0 ? ended.length > 0 : idsOf(active).some((id) => earlier.has(id))));
  const mergedHead = isLeftover ? ended.findLast(({ pull }) => pull.state === 'merged')?.head : undefined;
  const theirs = commits.filter(({ isOurs }) => !isOurs);
  const unmerged = await Promise.all(
    theirs.map(async ({ sha }) => !(mergedHead && (await clone.isAncestor(sha, mergedHead)))),
  );

  return {
    branch,
    formerBranches: former,
    pulls,
    open,
    marker,
    copy: current?.copy,
    duplicates,
    foreign: opened.find((pull) => pull !== open && !duplicates.includes(pull)),
    tip,
    commits,
    active,
    isLeftover,
    holdsPersonsWork: unmerged.includes(true),
    baseRewritten,
    declines,
    mergedUnticked: untickedIn(
      ended.findLast((record) => !record.marker?.closedByUs),
      declines,
    ),
    since: (marker ?? ended.findLast((record) => record.marker)?.marker)?.since,
  };
}
