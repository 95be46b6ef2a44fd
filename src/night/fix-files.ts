import type { Start } from '../draft/prepare.js';
import type { RemoteDraft } from '../draft/remote-draft.js';
import { Engine } from '../engine/engine.js';
import type { Repo } from '../engine/open-repo.js';
import type { SweepRequest } from '../engine/request.js';
import { scan } from '../engine/scan.js';
import { openToolchain, SHARE_FOR_CHECKS } from '../engine/toolchain.js';
import type { Tool } from '../mcp/tool.js';
import type { Finding, ReportedFinding } from '../result/finding.js';
import type { FixGroup } from '../result/fix.js';
import type { CheckReport, ModelUsage, Scan } from '../result/night.js';
import { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import type { JudgedFixes } from './judged-fixes.js';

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
  /** Tonight's fixes, as commits. */
  groups: FixGroup[];
  /** It was the draft's limit, not the night's, that left no room. */
  draftIsFull?: boolean;
  findings: ReportedFinding[];
  checks: CheckReport[];
  model: ModelUsage;
  scan: Pick<Scan, 'files' | 'eslint' | 'skipped'>;
  isUnfinished?: boolean;
  notes: string[];
}

const NOTHING: FixResult = {
  groups: [],
  findings: [],
  checks: [],
  model: { calls: 0, promptTokens: 0, completionTokens: 0 },
  scan: { files: 0, skipped: [] },
  notes: [],
};
/** Even a night with no time left says what it found in this much. */
const SHORTEST_SCAN_MS = 60_000;

/** A finding that the draft fixed and that is there again was put back by a person: by a revert, an amend or by hand. */
function declineReverted({ draft: { holdsPersonsWork, declines }, start }: Job, findings: Finding[]): void {
  const present = new Set(findings.flatMap(({ id, anchor }) => [id, anchor]));
  const reverted = holdsPersonsWork
    ? start.active.filter(({ ids }) => ids.some((id) => present.has(id) && !declines.pendingRedo.has(id)))
    : [];
  for (const id of reverted.flatMap(({ ids }) => ids)) declines.declined.add(id);
}

/** Lints and measures tonight's files, fixes what the judge lets through, and has the repo's checks confirm it. */
export async function fixFiles(job: Job): Promise<FixResult> {
  const { request, repo, draft, start, tracked, files, deadline, judged } = job;
  if (files.length === 0) return NOTHING;
  const toolchain = await openToolchain(request, repo, { commit: start.commit, tracked, files }, start.linesInDraft);
  const { linter, workspace, checks } = toolchain;
  const engine = new Engine(request, repo, toolchain, job.audit, job.externalTools);
  try {
    const lastMoment = new Deadline(Math.max(deadline.remainingMs * (1 - SHARE_FOR_CHECKS), SHORTEST_SCAN_MS));
    const { findings, skipped, isUnfinished } = await scan(toolchain, files, request.progress, lastMoment);
    const scanned = workspace.fileNames.length;
    declineReverted(job, findings);
    workspace.setDeclined(draft.declines.declined);
    const { plan, redos } = start;
    const unpushed = request.noModel ? [] : judged.fixes;
    if (plan.kind !== 'pause')
      await engine.fixAndVerify({
        findings,
        deadline,
        redos,
        unpushed,
        onModelFix: () => judged.keep(workspace.fixes),
      });
    const whilePaused = plan.kind === 'pause' && plan.why === 'full' ? 'over-limit' : 'draft-paused';
    return {
      groups: workspace.fixGroups(),
      draftIsFull: workspace.room.draftIsFull,
      findings: engine.report(findings, plan.kind === 'pause' ? whilePaused : undefined),
      checks: checks.report(),
      model: engine.models.usage,
      scan: { files: scanned, eslint: linter.description, skipped },
      isUnfinished,
      notes: engine.notes,
    };
  } finally {
    await engine.close();
  }
}
