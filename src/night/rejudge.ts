import { FileVersions } from '../draft/records/file-versions.js';
import { withoutStale, type Start } from '../draft/prepare.js';
import type { RemoteDraft } from '../draft/records/remote-draft.js';
import { readLastVerdict, type LastVerdict, type StaleFix } from '../draft/records/last-verdict.js';
import type { DraftHead } from '../draft/revert/revert.js';
import { presentNames, separateChanges, type StandingChange } from '../draft/revert/standing-changes.js';
import { restoreCounts } from '../draft/revert/suppression-counts.js';
import { filesOf, type ActiveFix } from '../draft/records/trailers.js';
import type { Repo } from '../setup/open-repo.js';
import { Replay } from '../engine/replay.js';
import type { SweepRequest } from '../setup/request.js';
import { scan } from '../engine/scan.js';
import { openToolchain, type Toolchain } from '../setup/toolchain.js';
import { writeContents } from '../git/write-commits.js';
import { count } from '../report/text.js';
import type { CheckReport } from '../result/night.js';
import { mayBeTyped } from '../syntax/source.js';
import type { Deadline } from '../system/deadline.js';

/** Code, configs and lock files: all that can change a type, or what loading a module does. */
const SEEN_BY_COMPILER = /\.([cm]?[jt]sx?|vue|svelte|jsonc?|lockb?)$|-lock\.yaml$/;
/** Of the night's time. The rest is for new fixes. */
const SHARE_FOR_REJUDGING = 0.5;

interface Rejudging {
  request: SweepRequest;
  repo: Repo;
  head: DraftHead;
  active: ActiveFix[];
  /** Each fixed file's present name. */
  names: Map<string, string>;
  deadline: Deadline;
}

interface Verdicts {
  stale: Map<StandingChange, string>;
  /** The judged changes that a person has edited. `contents` may lack those edits. */
  persons: StandingChange[];
  /** The judged files with only the changes that hold. */
  contents: Map<string, string>;
  /** Missing if they did not have to run. */
  checks?: CheckReport[];
}

/** These fixes and all others in their files, since a file is judged again as a whole. */
function withFileMates(active: ActiveFix[], fixes: ActiveFix[]): ActiveFix[] {
  const files = new Set(filesOf(fixes));
  const mates = active.filter((fix) => fix.files.some((file) => files.has(file)));
  return mates.length > fixes.length ? withFileMates(active, mates) : mates;
}

/** The evidence for a change to a body in JavaScript rests on its own file. Any other can rest on every file. */
function affectedBy(changed: string[], active: ActiveFix[]): ActiveFix[] {
  const reachesTypes = changed.some((file) => SEEN_BY_COMPILER.test(file));
  const isAffected = ({ kind, file, files }: ActiveFix): boolean =>
    files.some((edited) => changed.includes(edited)) || (reachesTypes && (kind !== 'body' || mayBeTyped(file)));
  return withFileMates(active, active.filter(isAffected));
}

async function withTools<Result>(
  { request, repo, head, names }: Rejudging,
  commit: string,
  use: (tools: Toolchain) => Promise<Result>,
): Promise<Result> {
  const { clone } = repo;
  if (commit !== head.head) await clone.reset(commit);
  const tools = await openToolchain(request, repo, {
    commit,
    tracked: await clone.files(commit),
    files: [...names.values()],
  });
  try {
    return await use(tools);
  } finally {
    await tools.close();
    if (commit !== head.head) await clone.reset(head.head);
  }
}

/** The result is cached, and serves as the baseline for tonight's fixes. */
async function checkMerge(job: Rejudging): Promise<CheckReport[]> {
  if (job.repo.settings.checks?.length === 0) return [];
  return withTools(job, job.head.head, async ({ checks }) => {
    if (checks.commands.length > 0)
      job.request.progress('checks', `${checks.commands.join(', ')}, on the merged draft`);
    await checks.baseline();
    return checks.report();
  });
}

/** Judges fixes on the merged code without them. Nothing, if the time runs out first. */
async function replay(job: Rejudging, fixes: ActiveFix[], isRed: boolean): Promise<Verdicts | undefined> {
  const { request, repo, head, deadline } = job;
  const others = job.active.filter((fix) => !fixes.includes(fix));
  const { bare, changes: present } = await separateChanges(head, fixes, job.names, others);
  const merged = new Map<string, string>();
  for (const file of bare.keys()) merged.set(file, (await head.versions.text(head.head, file))!);
  if (present.length === 0) return { stale: new Map(), persons: [], contents: new Map() };

  request.progress('draft', `judging ${count(fixes.length, 'fix', 'fixes')} again, on the merged code`);
  const counts = await restoreCounts(
    head,
    present.flatMap((change) => change.fixes),
  );
  const [without] = await writeContents(repo.clone, head.head, [new Map([...bare, ...counts])]);
  return withTools(job, without!.sha, async (tools) => {
    const { workspace, checks, compiler } = tools;
    await scan(tools, [...bare.keys()], request.progress);
    const again = new Replay(workspace, present, merged, deadline);
    await again.judge();
    if (deadline.passed) return undefined;
    const mustCheck = isRed || again.stale.size > 0;
    // The checks need the memory.
    await compiler.close();
    if (mustCheck) await again.check({ checks, announce: (text) => request.progress('bisect', text) });
    const kept = workspace.contents();
    const contents = [...bare].map(([file, text]) => [file, kept.get(file) ?? text] as const);
    return {
      stale: again.stale,
      persons: present.filter(({ isPersons }) => isPersons),
      contents: new Map(contents.filter(([file, text]) => text !== merged.get(file))),
      checks: mustCheck && workspace.fixes.length > 0 ? checks.report() : undefined,
    };
  });
}

function listed(stale: Iterable<[StandingChange, string]>): StaleFix[] {
  return [...stale].flatMap(([{ fixes }, why]) => fixes.map((fix) => ({ ...fix, why })));
}

/**
 * Where the base has moved since the draft's fixes were judged, judges them again on the merged code and runs the
 * repo's checks on it. Returns the start without the fixes that no longer hold, and leaves the clone there.
 */
export async function rejudge(
  request: SweepRequest,
  repo: Repo,
  draft: RemoteDraft,
  start: Start,
  night: Deadline,
): Promise<Start> {
  const { clone, baseCommit } = repo;
  const { plan, active } = start;
  if (active.length === 0) return start;
  const last = readLastVerdict(draft);
  const unjudged = { ...start, verdict: { base: last.base, checks: last.checks, stale: [] } };
  const hasNoMerge = plan.kind === 'pause' && !(await clone.isAncestor(baseCommit, start.commit));
  if (hasNoMerge || (last.base === baseCommit && !last.hasStale)) return unjudged;

  const head = { versions: new FileVersions(clone), head: start.commit, baseCommit, commits: draft.commits };
  const names = await presentNames(head, active);
  const deadline = night.within(night.remainingMs * SHARE_FOR_REJUDGING);
  const job = { request, repo, head, active, names, deadline };
  const onMerge = await checkMerge(job);
  const isRed = onMerge.some(({ outcome }) => outcome !== 'passed');
  const since = isRed || last.hasStale ? undefined : last.base && (await clone.resolve(last.base));
  const changed = since ? await clone.changedFiles(since, baseCommit) : undefined;
  const moved = [...names].flatMap(([old, now]) => (old === now ? [] : old));
  let fixes = changed ? affectedBy([...changed, ...moved], active) : active;

  const staying: StaleFix[] = [];
  const verdict: LastVerdict = { base: baseCommit, checks: onMerge, stale: staying };
  for (;;) {
    const verdicts = await replay(job, fixes, isRed);
    if (!verdicts) return { ...unjudged, verdict: { ...unjudged.verdict, stale: staying } };
    const { stale, persons, checks = onMerge } = verdicts;
    const mayPush = plan.kind !== 'pause' || plan.why === 'full';
    const stuck = [...stale].filter(([change]) => change.isPersons || !mayPush);
    staying.push(...listed(stuck));
    if (stuck.length === stale.size) return { ...start, verdict };
    if (persons.length === 0) {
      const withdrawn = [...stale.keys()].flatMap((change) => change.fixes);
      const contents = new Map([...verdicts.contents, ...(await restoreCounts(head, withdrawn))]);
      const revert = { contents, withdrawn, stale: listed(stale) };
      return withoutStale(repo, draft, { ...start, verdict: { ...verdict, checks } }, revert);
    }
    // What a person has edited stays whatever its verdict, so the rest is judged once more on top of it.
    fixes = fixes.filter((fix) => !persons.some((change) => change.fixes.includes(fix)));
  }
}
