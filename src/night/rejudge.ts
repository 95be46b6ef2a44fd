import { FindingKeys } from '../draft/declines/finding-keys.js';
import { mayPush } from '../draft/policy.js';
import { overlayOf, withoutStale, type Start } from '../draft/prepare.js';
import { FileVersions } from '../draft/records/file-versions.js';
import { readLastVerdict, type StaleFix } from '../draft/records/last-verdict.js';
import { filesOf, type ActiveFix } from '../draft/records/trailers.js';
import type { DraftHead } from '../draft/revert/draft-head.js';
import { fileEdits, lostFix } from '../draft/revert/lost-fixes.js';
import { separateChanges, type StandingChange } from '../draft/revert/standing-changes.js';
import { entriesFor, restoreCounts } from '../draft/revert/suppression-counts.js';
import { scanEach } from '../engine/scan.js';
import { isSweptType, mayBeTyped } from '../frameworks/file-types.js';
import { writeContents } from '../git/write-commits.js';
import { kindOf } from '../kinds/all-kinds.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import type { CheckReport } from '../result/night.js';
import type { Toolchain } from '../setup/toolchain.js';
import { isLintSetting } from '../sources/lint-cache.js';
import { unique } from '../system/lists.js';
import type { Job } from './job.js';
import { recount } from './recount.js';
import { StandingFixes } from './standing-fixes.js';

/** Beside code, these can change a type, or what loading a module does. */
const CONFIGS_AND_LOCKS = /\.(jsonc?|lockb?)$|-lock\.yaml$/;
/** Of the night's time. The rest is for new fixes. */
const SHARE_FOR_REJUDGING = 0.5;

interface Rejudging extends Job {
  tools: Toolchain;
}

interface Verdicts {
  stale: Map<StandingChange, string>;
  /** The judged changes that a person has edited. `contents` may lack those edits. */
  persons: StandingChange[];
  /** The judged files with only the changes that hold. */
  contents: Map<string, string>;

  /** The findings that the changes which hold remove from the merged code. */
  resolved: Finding[];
}

/** These fixes and all others in their files, since a file is judged again as a whole. */
function withFileMates(active: ActiveFix[], fixes: ActiveFix[]): ActiveFix[] {
  const files = new Set(filesOf(fixes));
  const mates = active.filter((fix) => fix.files.some((file) => files.has(file)));
  return mates.length > fixes.length ? withFileMates(active, mates) : mates;
}

/** The evidence for a change to a body in JavaScript rests on its own file. Any other can rest on every file. */
function affectedBy(changed: string[], active: ActiveFix[]): ActiveFix[] {
  // Another config or linter may find other things, and new suppressions may count what the draft has fixed.
  if (changed.some((file) => isLintSetting(file) || /suppress[^/]*\.json$/i.test(file))) return active;
  const reachesTypes = changed.some((file) => isSweptType(file) || CONFIGS_AND_LOCKS.test(file));
  const isAffected = (fix: ActiveFix): boolean =>
    fix.files.some((edited) => changed.includes(edited)) ||
    (reachesTypes && (!kindOf(fix).isInOneFunction || mayBeTyped(fix.file)));
  return withFileMates(active, active.filter(isAffected));
}

function headOf({ repo: { clone, baseCommit }, draft }: Job, start: Start): DraftHead {
  return { versions: new FileVersions(clone), head: start.commit, baseCommit, commits: draft.commits };
}

/** Judges fixes on the merged code without them. Returns why not, if that did not come to an end. */
async function judgeOnMerge(
  job: Rejudging,
  start: Start,
  fixes: ActiveFix[],
  withChecks: boolean,
): Promise<Verdicts | string> {
  const { request, repo, draft, deadline } = job;
  const head = headOf(job, start);
  const others = start.active.filter((fix) => !fixes.includes(fix));
  const { bare, changes: present } = await separateChanges(head, fixes, job.names, others);
  const merged = new Map<string, string>();
  for (const file of bare.keys()) merged.set(file, (await head.versions.text(head.head, file))!);
  if (present.length === 0) return { stale: new Map(), persons: [], contents: new Map(), resolved: [] };

  request.progress('draft', `judging ${count(fixes.length, 'fix', 'fixes')} again, on the merged code`);
  const overlay = new Map([
    ...bare,
    ...(await restoreCounts(
      head,
      present.flatMap((change) => change.fixes),
    )),
  ]);
  const tools = job.tools.over(new Map([...overlayOf(start), ...overlay]));
  const { workspace, checks, compiler } = tools;
  const failures = tools.toolFailures();
  const { findings } = await scanEach(
    tools,
    unique([...bare.keys(), ...fixes.map(({ file }) => file).filter((file) => job.tracked.includes(file))]),
    request.progress,
  );
  const [without] = await writeContents(repo.clone, head.head, [overlay]);
  const keys = await FindingKeys.open(repo, draft, without!.sha, tools);
  const earlier = present.map((change) => {
    const edits = Object.fromEntries([...change.texts].map(([file, sides]) => [file, fileEdits(sides)]));
    return [change, keys.locate(lostFix(change.fixes, edits), findings)] as const;
  });
  const again = new StandingFixes(workspace, new Map(earlier), merged, deadline);
  await again.judge();
  if (deadline.passed) return 'the time ran out';
  if (withChecks && tools.toolFailures() === failures) {
    // The checks need the memory.
    await compiler.close();
    await again.check({ checks, announce: (text) => request.progress('bisect', text) });
  }
  if (tools.toolFailures() > failures) return 'the compiler or the linter failed';

  const kept = workspace.contents();
  const contents = [...bare].map(([file, text]) => [file, kept.get(file) ?? text] as const);
  return {
    stale: again.stale,
    persons: present.filter(({ isPersons }) => isPersons),
    contents: new Map(contents.filter(([file, text]) => text !== merged.get(file))),

    resolved: workspace.fixes.flatMap((fix) => fix.resolved),
  };
}

function listed(stale: Iterable<[StandingChange, string]>): StaleFix[] {
  return [...stale].flatMap(([{ fixes }, why]) => fixes.map((fix) => ({ ...fix, why })));
}

/** The start without those of some fixes that no longer hold. Its verdict lists the ones that have to stay all the same. */
async function withdrawStale(job: Rejudging, start: Start, given: ActiveFix[], withChecks: boolean): Promise<Start> {
  const staying: StaleFix[] = [];
  for (let fixes = given; ;) {
    const verdicts = await judgeOnMerge(job, start, fixes, withChecks);
    const verdict = { base: job.repo.baseCommit, checks: [], stale: staying };
    if (typeof verdicts === 'string')
      return { ...start, verdict: { ...verdict, ...readLastVerdict(job.draft), whyNotJudged: verdicts } };
    const { stale, persons, resolved } = verdicts;
    // The base may have a new user of a type that a fix changes, with suppressions for findings that the merge lacks.
    const lowered = mayPush(start.plan) ? [...start.lowered, ...entriesFor(job.tools.suppressions, resolved)] : [];
    const stuck = [...stale].filter(([change]) => change.isPersons || !mayPush(start.plan));
    staying.push(...listed(stuck));
    if (stuck.length === stale.size) return { ...start, lowered, verdict };
    if (persons.length === 0) {
      const withdrawn = [...stale.keys()].flatMap((change) => change.fixes);
      const contents = new Map([...verdicts.contents, ...(await restoreCounts(headOf(job, start), withdrawn))]);
      return withoutStale(job.repo, { ...start, lowered, verdict }, { contents, withdrawn, stale: listed(stale) });
    }
    // What a person has edited stays whatever its verdict, so the rest is judged once more on top of it.
    fixes = fixes.filter((fix) => !persons.some((change) => change.fixes.includes(fix)));
  }
}

/** Judges fixes again, corrects the counts, and only then runs the checks. Their result serves as tonight's baseline too. */
async function judgeAndCheck(job: Rejudging, given: Start, fixes: ActiveFix[], withChecks: boolean): Promise<Start> {
  const judged = await withdrawStale(job, given, fixes, withChecks);
  const start = await recount(job, job.tools, judged);
  const { checks } = job.tools.over(overlayOf(start));
  if (start.verdict!.whyNotJudged || checks.commands.length === 0) return start;
  job.request.progress('checks', `${checks.commands.join(', ')}, on the merged draft`);
  await job.tools.compiler.close();
  await checks.baseline();
  return { ...start, verdict: { ...start.verdict!, checks: checks.report() } };
}

/**
 * Where the base has moved since the draft's fixes were judged, judges them again on the merged code and runs the
 * repo's checks on it. Returns the start without the fixes that no longer hold, and with the right suppression counts.
 */
export async function rejudge(night: Job, tools: Toolchain, start: Start): Promise<Start> {
  const { repo, draft, names } = night;
  const { clone, baseCommit } = repo;
  const { plan, active } = start;
  if (active.length === 0) return recount(night, tools, start);
  const last = readLastVerdict(draft);
  const hasNoMerge = plan.kind === 'pause' && !(await clone.isAncestor(baseCommit, start.commit));
  if (hasNoMerge || (last.base === baseCommit && !last.hasStale))
    return recount(night, tools, { ...start, verdict: { ...last, stale: [] } });

  const job = { ...night, tools, deadline: night.deadline.within(night.deadline.remainingMs * SHARE_FOR_REJUDGING) };
  const isRed = (checks: CheckReport[]): boolean => checks.some(({ outcome }) => outcome !== 'passed');
  if (isRed(last.checks) || last.hasStale) return judgeAndCheck(job, start, active, true);
  const since = last.base && (await clone.resolve(last.base));
  const moved = [...names].flatMap(([old, now]) => (old === now ? [] : old));
  const affected = since ? affectedBy([...(await clone.changedFiles(since, baseCommit)), ...moved], active) : active;
  const judged = await judgeAndCheck(job, start, affected, false);
  // Any of the fixes may be why a check is red.
  return isRed(judged.verdict!.checks) && judged.active.length > 0
    ? judgeAndCheck(job, judged, judged.active, true)
    : judged;
}
