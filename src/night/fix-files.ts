import { allowAgain } from '../draft/declines/declines.js';
import { FileVersions } from '../draft/records/file-versions.js';
import { FindingKeys } from '../draft/declines/finding-keys.js';
import type { Start } from '../draft/prepare.js';
import type { RemoteDraft } from '../draft/records/remote-draft.js';
import { isUndone, isUntouched } from '../draft/revert/revert.js';
import { Engine } from '../engine/engine.js';
import { classifyFindings } from '../engine/findings.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { scan, type Scanned } from '../engine/scan.js';
import { SHARE_FOR_CHECKS, type Toolchain } from '../setup/toolchain.js';
import type { Tool } from '../mcp/tool.js';
import type { Finding, ReportedFinding } from '../result/finding.js';
import type { FixGroup } from '../result/fix.js';
import type { CheckReport, ModelUsage, Scan } from '../result/night.js';
import { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { unique } from '../system/lists.js';
import type { Backlog } from './backlog.js';
import type { Choice } from './choose-files.js';
import type { JudgedFixes } from './judged-fixes.js';
import { openRecounted } from './recount.js';

export interface Job {
  request: SweepRequest;
  repo: Repo;
  draft: RemoteDraft;
  start: Start;
  tracked: string[];
  choice: Choice;
  backlog: Backlog;
  /** Ids of declined findings to allow again, whose keys are not known yet. */
  reconsidered: string[];
  deadline: Deadline;
  audit: Log;
  judged: JudgedFixes;
  externalTools: Tool[] | undefined;
}

export interface FixResult {
  /** The job's, with any suppression counts corrected. */
  start: Start;
  /** Tonight's fixes, as commits. */
  groups: FixGroup[];
  /** It was the draft's limit, not the night's, that left no room. */
  draftIsFull?: boolean;
  findings: ReportedFinding[];
  checks: CheckReport[];
  model: ModelUsage;
  scan: Pick<Scan, 'files' | 'eslint' | 'skipped'>;
  /** The files that ESLint was asked about in time, and those of them that it linted. */
  tried: string[];
  linted: string[];
  isUnfinished?: boolean;
  notes: string[];
}

const NOTHING: Omit<FixResult, 'start'> = {
  groups: [],
  findings: [],
  checks: [],
  model: { calls: 0, promptTokens: 0, completionTokens: 0 },
  scan: { files: 0, skipped: [] },
  tried: [],
  linted: [],
  notes: [],
};
/** Even a night with no time left says what it found in this much. */
const SHORTEST_SCAN_MS = 60_000;

/** A finding that the draft fixed and that is there again was put back by a person: by a revert, an amend or by hand. */
async function declineReverted({ repo, draft, start }: Job, present: Set<string>): Promise<void> {
  const { holdsPersonsWork, declines, commits } = draft;
  if (!holdsPersonsWork) return;
  const head = { versions: new FileVersions(repo.clone), head: start.commit, baseCommit: repo.baseCommit, commits };
  for (const fix of start.active) {
    if (!fix.ids.some((id) => present.has(id) && !declines.toRemake.has(id) && !declines.declined.has(id))) continue;
    // A change elsewhere can bring a typed rule's finding back, with the fix still in place.
    if (fix.kind !== 'body' && (await isUntouched(head, fix))) continue;
    // Tonight's merge of the base can move a fix into a new look-alike, though nobody touched it on the branch.
    const pushed = { ...head, head: draft.tip ?? head.head };
    if ((await isUntouched(pushed, fix)) && !(await isUndone(pushed, fix))) continue;
    for (const id of fix.ids) declines.declined.add(id);
    declines.changeSets.push(fix.ids);
  }
}

/** The findings that a change across files cleared in files that were not chosen. */
function fixedElsewhere(tools: Toolchain, chosen: string[]): Finding[] {
  const resolved = tools.workspace.fixes.flatMap((fix) => fix.resolved);
  const [ids, known] = [new Set(resolved.map(({ id }) => id)), new Set(chosen)];
  const files = unique(resolved.map(({ file }) => file)).filter((file) => !known.has(file));
  return files.flatMap((file) => classifyFindings(tools, file)).filter(({ id }) => ids.has(id));
}

/** Lints and measures tonight's files, fixes what the judge lets through, and has the repo's checks confirm it. */
export async function fixFiles(job: Job): Promise<FixResult> {
  const { request, repo, draft, choice, backlog, deadline, judged } = job;
  const { plan } = job.start;
  if (choice.files.length + choice.backlog.length === 0) return { ...NOTHING, start: job.start };
  const { toolchain, start } = await openRecounted(job);
  const { linter, workspace, checks } = toolchain;
  const engine = new Engine(request, repo, toolchain, job.audit, job.externalTools);
  const lastMoment = new Deadline(Math.max(deadline.remainingMs * (1 - SHARE_FOR_CHECKS), SHORTEST_SCAN_MS));
  const scans: (Scanned & { files: string[] })[] = [];

  const scanFiles = async (keys: FindingKeys, files: string[]): Promise<Finding[]> => {
    const scanned = await scan(toolchain, files, request.progress, lastMoment);
    const { findings } = scanned;
    scans.push({ ...scanned, files });
    allowAgain(draft.declines, keys.meantBy(job.reconsidered, findings), draft.open !== undefined);
    await declineReverted(job, new Set(findings.flatMap((finding) => keys.of(finding))));
    await keys.placeOldDeclines(findings);
    return findings;
  };
  const scanBacklog = async (keys: FindingKeys): Promise<Finding[] | undefined> => {
    const batch = linter.broken ? [] : backlog.nextBatch();
    return batch.length > 0 ? scanFiles(keys, batch) : undefined;
  };

  try {
    const keys = await FindingKeys.open(repo, draft, start.commit, toolchain);
    workspace.setDeclined(
      (finding) => draft.declines.rules.now.has(finding.ruleId) || keys.declinedAs(finding).length > 0,
    );
    const findings = await scanFiles(keys, choice.files);
    const scanMore = (): Promise<Finding[] | undefined> => scanBacklog(keys);
    const redos = job.start.redos.map((redo) => keys.withCurrentIds(redo, findings));
    const unpushed = request.noModel ? [] : judged.fixes;
    const onModelFix = (): void => judged.keep(workspace.fixes);
    if (plan.kind !== 'pause') await engine.fixAndVerify({ findings, scanMore, deadline, redos, unpushed, onModelFix });

    const whilePaused = plan.kind === 'pause' && plan.why === 'full' ? 'over-limit' : 'draft-paused';
    const chosen = scans.flatMap(({ files }) => files);
    const found = [...scans.flatMap((scanned) => scanned.findings), ...fixedElsewhere(toolchain, chosen)];
    const reported = engine.report(found, plan.kind === 'pause' ? whilePaused : undefined);
    const skipped = scans.flatMap((scanned) => scanned.skipped);
    const late = scans.flatMap((scanned) => (scanned.isUnfinished ? scanned.skipped.map(({ file }) => file) : []));
    if (!request.dryRun && !workspace.room.exhausted) backlog.recordProgress(reported, late);
    const linted = chosen.filter((file) => workspace.file(file));
    return {
      start,
      groups: await keys.record(workspace.fixGroups()),
      draftIsFull: workspace.room.draftIsFull,
      findings: reported.map((finding) => keys.withDecline(finding)),
      checks: checks.report(),
      model: engine.models.usage,
      scan: { files: linted.length, eslint: linter.description, skipped },
      tried: chosen.filter((file) => !late.includes(file)),
      linted,
      isUnfinished: scans[0]!.isUnfinished,
      notes: engine.notes,
    };
  } finally {
    await engine.close();
  }
}
