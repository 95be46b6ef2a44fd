import { withGiven } from '../draft/declines/acceptances.js';
import { isDeclinedRule } from '../draft/declines/declined-rules.js';
import { allowAgain, withDeclined, type Declines } from '../draft/declines/declines.js';
import { FindingKeys } from '../draft/declines/finding-keys.js';
import { overlayOf, withKept, type Start } from '../draft/prepare.js';
import { FileVersions } from '../draft/records/file-versions.js';
import { mergedFixes } from '../draft/records/merged-fixes.js';
import { idsOf, type ActiveFix } from '../draft/records/trailers.js';
import type { LostFix } from '../draft/revert/lost-fixes.js';
import { isUndone, isUntouched } from '../draft/revert/revert.js';
import { Engine } from '../engine/engine.js';
import { classifyFindings } from '../engine/findings.js';
import { remake, stillStanding, type Remade } from '../engine/remake.js';
import { scan, type Scanned } from '../engine/scan.js';
import { kindOf } from '../kinds/all-kinds.js';
import type { Finding, ReportedFinding } from '../result/finding.js';
import type { Key } from '../result/fix-labels.js';
import type { EarlierFix, Fix, FixGroup } from '../result/fix.js';
import type { CheckReport, ModelUsage, Scan } from '../result/night.js';
import { isAccepted, type Proposal } from '../result/proposal.js';
import { isDebt } from '../result/silencing.js';
import { openToolchain, SHARE_FOR_CHECKS, type Toolchain } from '../setup/toolchain.js';
import { Deadline } from '../system/deadline.js';
import { RunError } from '../system/errors.js';
import { unique } from '../system/lists.js';
import { countNow, countOnBase, type Counts } from './count-debt.js';
import type { Job } from './job.js';
import { propose } from './propose.js';
import { rejudge } from './rejudge.js';

export interface FixResult {
  /** As judging the draft's fixes again has left it. */
  start: Start;
  /** The draft's, with what the scan has shown. */
  declines: Declines;
  /** Tonight's fixes, as commits. */
  groups: FixGroup[];
  /** It was the draft's limit, not the night's, that left no room. */
  draftIsFull?: boolean;
  findings: ReportedFinding[];
  proposals: Proposal[];
  checks: CheckReport[];
  model: ModelUsage;
  scan: Pick<Scan, 'files' | 'eslint' | 'skipped'>;
  counts: Counts;
  /** The files that the night has worked on, or would have if they had findings. */
  swept: string[];
  isUnfinished?: boolean;

  notes: string[];
}

/** Even a night with no time left says what it found in this much. */
const SHORTEST_SCAN_MS = 60_000;

/** A finding that the draft fixed and that is there again was put back by a person: by a revert, an amend or by hand. */
async function findReverted(
  { repo, draft }: Job,
  start: Start,
  declines: Declines,
  present: Set<Key>,
): Promise<ActiveFix[]> {
  const head = {
    versions: new FileVersions(repo.clone),
    head: start.commit,
    baseCommit: repo.baseCommit,
    commits: draft.commits,
  };
  const reverted: ActiveFix[] = [];
  for (const fix of draft.holdsPersonsWork ? start.active : []) {
    if (!fix.ids.some((id) => present.has(id) && !declines.toRemake.has(id) && !declines.declined.has(id))) continue;
    // A change elsewhere can bring a typed rule's finding back, with the fix still in place.
    if (!kindOf(fix).isInOneFunction && (await isUntouched(head, fix))) continue;
    // Tonight's merge of the base can move a fix into a new look-alike, though nobody touched it on the branch.
    const pushed = { ...head, head: draft.tip ?? head.head };
    if (!(await isUntouched(pushed, fix)) || (await isUndone(pushed, fix))) reverted.push(fix);
  }
  return reverted;
}

/** The findings that a change across files cleared in files that were not chosen. */
function fixedElsewhere(tools: Toolchain, chosen: string[]): Finding[] {
  const resolved = tools.workspace.fixes.flatMap((fix) => fix.resolved);
  const [ids, known] = [new Set(resolved.map(({ id }) => id)), new Set(chosen)];
  const files = unique(resolved.map(({ file }) => file)).filter((file) => !known.has(file));
  return files.flatMap((file) => classifyFindings(tools, file)).filter(({ id }) => ids.has(id));
}

/** Of the fixes that had to go with an unticked one, those that were remade and have passed the checks. */
function keptOf(
  start: Start,
  earlier: Map<LostFix, EarlierFix>,
  remade: Remade,
  keys: FindingKeys,
): { records: ActiveFix[]; fixes: Fix[] } {
  const dependents = start.revert?.dependents ?? [];
  const lost = start.lost.filter(({ records }) => dependents.includes(records[0]!));
  const fixes = unique(lost.flatMap((each) => remade.get(earlier.get(each)!) ?? []));
  const gone = new Set(fixes.flatMap(({ resolved }) => resolved.flatMap((finding) => keys.of(finding))));
  return { records: dependents.filter(({ ids }) => ids.some((id) => gone.has(id))), fixes };
}

/** Lints and measures tonight's files, fixes what the judge lets through, and has the repo's checks confirm it. */
async function fixFrom(
  start: Start,
  job: Job,
  tools: Toolchain,
  engine: Engine,
  onBase: Counts['onBase'],
): Promise<FixResult> {
  const { request, repo, draft, choice, backlog, deadline, judged } = job;
  const { linters, workspace, checks } = tools;
  const { plan } = start;
  const keys = await FindingKeys.open(repo, draft, start.commit, tools);
  // A merged fix counts as declined once its finding is back, but not where nightmend took it out to make it again.
  const toRemake = new Set(idsOf(start.revert?.undoes ? start.revert.dependents : []));
  workspace.isDeclined = (finding) =>
    isDeclinedRule(keys.declines.rules, finding.ruleId) || keys.declinedAs(finding).some((key) => !toRemake.has(key));
  const lastMoment = new Deadline(Math.max(deadline.remainingMs * (1 - SHARE_FOR_CHECKS), SHORTEST_SCAN_MS));
  const scans: (Scanned & { files: string[] })[] = [];
  const scanFiles = async (files: string[]): Promise<Finding[]> => {
    const scanned = await scan(tools, files, request.progress, lastMoment);
    const { findings } = scanned;
    scans.push({ ...scanned, files });
    const allowed = allowAgain(keys.declines, keys.meantBy(job.reconsidered, findings), draft.open !== undefined);
    const present = new Set(findings.flatMap((finding) => keys.of(finding)));
    keys.declines = withDeclined(allowed, await findReverted(job, start, allowed, present));
    await keys.placeOldDeclines(findings);
    return findings;
  };
  const scanMore = async (): Promise<Finding[] | undefined> => {
    const batch = scans.at(-1)!.isUnfinished ? [] : backlog.nextBatch();
    return batch.length > 0 ? scanFiles(batch) : undefined;
  };

  const findings = await scanFiles(choice.files);
  const now = await countNow(job, tools);
  const failures = tools.toolFailures();
  const earlier = new Map(start.lost.map((lost) => [lost, keys.locate(lost, findings)]));
  const remade = await remake(workspace, [...earlier.values()], { deadline, isInDraft: true });
  toRemake.clear();
  if (remade.size < earlier.size && tools.toolFailures() > failures)
    throw new RunError(
      'tool-failed',
      "The compiler or the linter failed while the draft's fixes were being remade, so the draft was left as it is.",
      'Check the free memory. The next run tries again.',
    );
  const [unpushed, onModelFix] = [
    request.noModel
      ? []
      : judged.fixes.filter(({ proposal }) => !proposal || isAccepted(keys.declines.acceptances, proposal)),
    (): void => judged.keep(workspace.fixes),
  ];
  const beforeChecks = (all: Finding[], within: Deadline): Promise<void> => propose(job, tools, engine, all, within);
  if (plan.kind !== 'pause')
    await engine.fixAndVerify({ findings, scanMore, deadline, unpushed, onModelFix, beforeChecks });
  else {
    await engine.tryProposals(findings, deadline);
    await engine.traceCauses(choice.files);
  }
  const { proposals } = engine;
  keys.declines = { ...keys.declines, acceptances: withGiven(keys.declines.acceptances, proposals) };

  const kept = keptOf(start, earlier, stillStanding(workspace, remade), keys);
  const fixedEarlier = new Set(kept.fixes.flatMap(({ resolved }) => resolved.map(({ id }) => id)));
  const chosen = scans.flatMap(({ files }) => files);
  const skipped = scans.flatMap((scanned) => scanned.skipped);
  const linted = chosen.filter((file) => workspace.file(file) && !skipped.some((other) => other.file === file));
  const found = [...scans.flatMap((scanned) => scanned.findings), ...fixedElsewhere(tools, linted)];
  const whilePaused = plan.kind === 'pause' ? (plan.why === 'full' ? 'over-limit' : 'draft-paused') : undefined;
  const reported = engine.report(
    found.filter(({ id }) => !fixedEarlier.has(id)),
    whilePaused,
  );
  const late = scans.flatMap((scanned) => (scanned.isUnfinished ? scanned.skipped.map(({ file }) => file) : []));
  if (!workspace.room.exhausted) backlog.recordProgress(reported, late);
  return {
    start: withKept(start, kept.records, workspace.contents(kept.fixes)),
    groups: await keys.record(workspace.fixGroups(kept.fixes)),
    declines: keys.declines,
    draftIsFull: workspace.room.draftIsFull,
    findings: reported.map((finding) => keys.withDecline(finding)),
    proposals,
    checks: checks.report(),
    model: engine.models.usage,
    scan: { files: linted.length, eslint: linters.description, skipped },
    counts: { now, onBase, fixed: workspace.fixes.flatMap(({ resolved }) => resolved.filter(isDebt)) },
    swept: chosen,
    isUnfinished:
      scans[0]!.isUnfinished || tools.toolFailures() > failures || start.verdict?.whyNotJudged !== undefined,
    notes: engine.notes,
  };
}

/** All of a night that needs the tools: the draft's fixes are judged again, its counts are corrected, and new fixes are made. */
export async function fixFiles(job: Job, prepared: Start): Promise<FixResult> {
  const { request, repo, tracked, choice, audit, externalTools } = job;
  const files = [...choice.files, ...choice.backlog];

  const opened = await openToolchain(request, repo, { commit: prepared.commit, tracked, files });
  try {
    const start = await rejudge(job, opened, prepared);
    const onBase = await countOnBase(job, opened, start);
    const tools = opened.over(overlayOf(start), start.linesInDraft);
    const engine = new Engine(request, repo, tools, audit, {
      externalTools,
      mergedFix: mergedFixes(repo),
      acceptances: job.draft.declines.acceptances,
    });
    return await fixFrom(start, job, tools, engine, onBase).finally(() => engine.close());
  } finally {
    await opened.close();
  }
}
