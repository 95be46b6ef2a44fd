import type { Start } from '../draft/prepare.js';
import type { RemoteDraft } from '../draft/remote-draft.js';
import { redoFixes } from '../engine/redo.js';
import { VerdictCache } from '../engine/verdict-cache.js';
import { dropOffenders } from '../engine/bisect.js';
import type { Checks } from '../project/checks.js';
import type { Redo } from '../workspace/tracked-file.js';
import { FILES_AT_ONCE, type Workspace } from '../workspace/workspace.js';
import type { Tool } from '../mcp/tool.js';
import type { CheckReport, ModelUsage, ReportedFinding, Scan } from '../result/night.js';
import { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { inLanes } from '../system/lanes.js';
import { FailedTasks } from '../agent/failed-tasks.js';
import { reportFindings, type ClassifiedFinding } from '../engine/findings.js';
import { guardPush } from '../engine/guard-push.js';
import type { JudgedFixes } from './judged-fixes.js';
import { ModelRouter } from '../agent/model-routing.js';
import { Models } from '../agent/models.js';
import type { Repo } from '../engine/open-repo.js';
import type { SweepRequest } from '../engine/request.js';
import { scan } from '../engine/scan.js';
import { toolboxFor } from '../engine/toolbox.js';
import { openToolchain, SHARE_FOR_CHECKS } from '../engine/toolchain.js';

export interface Job {
  request: SweepRequest;
  repo: Repo;
  draft: RemoteDraft;
  start: Start;
  tracked: string[];
  files: string[];
  deadline: Deadline;
  audit: Log;
  judged: JudgedFixes;
  externalTools: Tool[] | undefined;
}

export interface FixResult {
  workspace?: Workspace;
  findings: ReportedFinding[];
  checks: CheckReport[];
  model: ModelUsage;
  scan: Pick<Scan, 'files' | 'eslint' | 'skipped'>;
  isUnfinished?: boolean;
  notes: string[];
}

const NOTHING: FixResult = {
  findings: [],
  checks: [],
  model: { calls: 0, promptTokens: 0, completionTokens: 0 },
  scan: { files: 0, skipped: [] },
  notes: [],
};
/** Even a night with no time left says what it found in this much. */
const SHORTEST_SCAN_MS = 60_000;

/** In the files' order, so that the same night always spends its lines on the same fixes. */
async function fixEachFile({ request, files }: Job, workspace: Workspace, deadline: Deadline): Promise<void> {
  const redone = workspace.fixes.length;
  const replay = new VerdictCache(workspace);
  const fix = (file: string, index: number): Promise<void> => {
    request.progress('fix', `${index + 1} of ${files.length}: ${file}`);
    return replay.fix(file, deadline);
  };
  await inLanes(files, FILES_AT_ONCE, fix, () => workspace.judgeContext.budget.isAmple);
  const places = new Map(files.map((file, index) => [file, index]));
  const made = workspace.fixes.slice(redone).sort((a, b) => places.get(a.file)! - places.get(b.file)!);
  workspace.fixes = [...workspace.fixes.slice(0, redone), ...made];
}

/** A finding that the draft fixed and that is there again was put back by a person: by a revert, an amend or by hand. */
function declineReverted({ draft: { holdsPersonsWork, declines }, start }: Job, classified: ClassifiedFinding[]): void {
  const present = new Set(classified.map(({ finding }) => finding.id));
  const reverted = holdsPersonsWork
    ? start.active.filter(({ ids }) => ids.some((id) => present.has(id) && !declines.owed.has(id)))
    : [];
  for (const id of reverted.flatMap(({ ids }) => ids)) declines.declined.add(id);
}

async function fixAndVerify(
  job: Job,
  workspace: Workspace,
  checks: Checks,
  model: ModelRouter,
  classified: ClassifiedFinding[],
): Promise<void> {
  const {
    request: { progress },
    start,
    judged,
  } = job;
  const deadline = job.deadline.within(job.deadline.remainingMs * (1 - SHARE_FOR_CHECKS));
  await redoFixes(workspace, start.redos, { deadline: job.deadline, reused: true });
  await fixEachFile(job, workspace, deadline);
  if (!job.request.noModel) await redoFixes(workspace, judged.fixes, { deadline });
  const keep = (): void => judged.keep(workspace.fixes);
  await model.fix(classified, deadline, keep);

  const verify = async (): ReturnType<typeof dropOffenders> => {
    await guardPush(workspace);
    if (workspace.fixes.length > 0 && checks.commands.length > 0) progress('checks', checks.commands.join(', '));
    const redo = (fixes: Redo[]): Promise<void> => redoFixes(workspace, fixes, { deadline: job.deadline });
    return dropOffenders({
      workspace,
      checks,
      deadline: job.deadline,
      redo,
      announce: (text) => progress('bisect', text),
    });
  };
  const failed = new Set((await verify()).flatMap(({ resolved }) => resolved.map(({ key }) => key)));
  const verified = workspace.fixes.length;
  await model.fix(
    classified.filter(({ finding }) => failed.has(finding.id)),
    deadline,
    keep,
  );
  if (workspace.fixes.length > verified) await verify();
}

/** Lints and measures tonight's files, fixes what the judge lets through, and has the repo's checks confirm it. */
export async function fixFiles(job: Job): Promise<FixResult> {
  const {
    request,
    repo: { clone, settings },
    draft,
    start,
    tracked,
  } = job;
  if (job.files.length === 0) return NOTHING;
  const snapshot = { commit: start.commit, tracked, files: job.files };
  const toolchain = await openToolchain(request, job.repo, snapshot, {
    lines: start.linesInDraft,
    declined: draft.declines.declined,
  });
  const { linter, workspace, checks } = toolchain;
  const models = new Models(
    request,
    settings.model,
    toolboxFor(request.owner, job.repo, toolchain, job.externalTools),
    job.audit,
  );
  const model = new ModelRouter(workspace, models, new FailedTasks(request.owner.home, clone.root), request.progress);
  try {
    const lastMoment = new Deadline(Math.max(job.deadline.remainingMs * (1 - SHARE_FOR_CHECKS), SHORTEST_SCAN_MS));
    const { classified, skipped, isUnfinished } = await scan(workspace, job.files, request.progress, lastMoment);
    declineReverted(job, classified);
    const isPaused = start.plan.kind === 'pause';
    if (!isPaused) await fixAndVerify(job, workspace, checks, model, classified);
    const whilePaused = start.plan.kind === 'pause' && start.plan.why === 'full' ? 'over-limit' : 'draft-paused';
    return {
      workspace,
      findings: reportFindings(workspace, classified, (ruleId) => (isPaused ? whilePaused : model.untried(ruleId))),
      checks: checks.report(),
      model: models.usage,
      scan: { files: workspace.files.size, eslint: linter.description, skipped },
      isUnfinished,
      notes: [...toolchain.notes, ...linter.notes, ...checks.notes, ...model.notes],
    };
  } finally {
    await Promise.all([toolchain.close(), models.close()]);
  }
}
