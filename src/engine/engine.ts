import { FailedTasks } from '../agent/failed-tasks.js';
import { ModelRouter } from '../agent/model-routing.js';
import { Models } from '../agent/models.js';
import type { Tool } from '../mcp/tool.js';
import type { Finding, ReportedFinding } from '../result/finding.js';
import type { Fix, Redo } from '../result/fix.js';
import type { Reason } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { inLanes } from '../system/lanes.js';
import { groupBy } from '../system/lists.js';
import { FILES_AT_ONCE } from '../workspace/file-set.js';
import { dropOffenders } from './bisect.js';
import { isBeyondAnyFix, reportFindings } from './findings.js';
import { fixBodies } from './fix-bodies.js';
import { fixAcrossFiles } from './fix-across-files.js';
import { guardPush } from './guard-push.js';
import type { Repo } from '../setup/open-repo.js';
import { redoFixes } from './redo.js';
import type { SweepRequest } from '../setup/request.js';
import { toolboxFor } from './toolbox.js';
import { SHARE_FOR_CHECKS, type Toolchain } from '../setup/toolchain.js';
import { fixBodiesCached } from './verdict-cache.js';

/** In findings that may be fixed. */
const MIN_BATCH = 40;
const MAX_BATCH = 400;

export interface FixPlan {
  /** The findings to work on. Their files are in the workspace. */
  findings: Finding[];
  /** Takes more files into the workspace while the night has room, and returns their findings. Nothing, once none is left. */
  scanMore?(): Promise<Finding[] | undefined>;
  /** Other findings in those files stay as they are. */
  isExclusive?: boolean;
  /** For fixing and checking together. */
  deadline: Deadline;
  /** Fixes that the draft lost, though nobody declined them. They are made again first. */
  redos?: Redo[];
  /** The model's fixes from a run that could not push them. */
  unpushed?: Redo[];
  onModelFix?(): void;
}

/** The tools and the models of one run, and the one sequence that fixes findings and verifies the fixes. */
export class Engine {
  readonly models: Models;
  private readonly router: ModelRouter;

  constructor(
    private readonly request: SweepRequest,
    repo: Repo,
    private readonly tools: Toolchain,
    audit: Log,
    externalTools?: Tool[],
  ) {
    const { owner, progress } = request;
    this.models = new Models(request, repo.settings.model, toolboxFor(owner, repo, tools, externalTools), audit);
    const failures = new FailedTasks(owner.home, repo.clone.root, repo.settings);
    this.router = new ModelRouter(tools.workspace, this.models, failures, progress);
  }

  /** Takes the files whose types are judged together: of one project, and not many more than the night has room for. */
  private nextBatch(pending: string[], byFile: Map<string, Finding[]>): string[] {
    const { workspace } = this.tools;
    const { room } = workspace;
    if (room.exhausted) return pending.splice(0);
    const wanted = Math.min(Math.max(room.room, MIN_BATCH), MAX_BATCH);
    const home = workspace.projectOf(pending[0]!);
    let [size, findings] = [0, 0];
    while (size < pending.length && findings < wanted && workspace.projectOf(pending[size]!) === home)
      findings += byFile.get(pending[size++]!)!.filter((finding) => !isBeyondAnyFix(workspace, finding)).length;
    return pending.splice(0, size);
  }

  /** In the files' order, so that the same night always spends its lines on the same fixes. */
  async fixWithoutModel({ findings, isExclusive }: FixPlan, deadline: Deadline): Promise<void> {
    const { workspace } = this.tools;
    const only = isExclusive ? new Set(findings.map(({ id }) => id)) : undefined;
    const byFile = groupBy(findings, ({ file }) => file);
    const pending = [...byFile.keys()];
    const fix = (file: string): Promise<void> =>
      only ? fixBodies(workspace, file, { deadline, only }) : fixBodiesCached(this.tools, file, deadline);
    while (pending.length > 0) {
      const files = this.nextBatch(pending, byFile);
      this.tools.compiler.keepOnly(files);
      const first = workspace.fixes.length;
      await inLanes(
        files,
        FILES_AT_ONCE,
        (file, index) => {
          this.request.progress(
            'fix',
            `${byFile.size - pending.length - files.length + index + 1} of ${byFile.size}: ${file}`,
          );
          return fix(file);
        },
        () => workspace.room.isAmple,
      );
      workspace.sortFixes(first, files);
      await redoFixes(workspace, await workspace.checkTypesOfBodies(), { deadline });
      await fixAcrossFiles(workspace, files, { deadline, only }, (text) => this.request.progress('types', text));
    }
  }

  /** Drops the fixes that break the policy or a check. Returns those that broke a check. */
  private async verify(deadline: Deadline): Promise<Fix[]> {
    const { workspace, checks } = this.tools;
    const { progress } = this.request;
    await guardPush(this.tools);
    // The checks need the memory.
    await this.tools.compiler.close();
    if (workspace.fixes.length > 0 && checks.commands.length > 0) progress('checks', checks.commands.join(', '));
    return dropOffenders({
      workspace,
      checks,
      deadline,
      redo: (fixes) => redoFixes(workspace, fixes, { deadline }),
      announce: (text) => progress('bisect', text),
    });
  }

  /** ESLint and the recipes, then the model, then the repo's checks. The model gets a second try where a check failed. */
  async fixAndVerify(plan: FixPlan): Promise<void> {
    const { workspace } = this.tools;
    const findings = [...plan.findings];
    const { redos = [], unpushed = [], onModelFix } = plan;
    const deadline = plan.deadline.within(plan.deadline.remainingMs * (1 - SHARE_FOR_CHECKS));
    await redoFixes(workspace, redos, { deadline: plan.deadline, isInDraft: true });
    await this.fixWithoutModel(plan, deadline);
    while (!workspace.room.exhausted && !deadline.passed) {
      const more = await plan.scanMore?.();
      if (!more) break;
      findings.push(...more);
      await this.fixWithoutModel({ ...plan, findings: more }, deadline);
    }
    await redoFixes(workspace, unpushed, { deadline });
    await this.router.fix(findings, deadline, onModelFix);

    const offenders = await this.verify(plan.deadline);
    const failed = new Set(offenders.flatMap(({ resolved }) => resolved.map(({ id }) => id)));
    const verified = workspace.fixes.length;
    await this.router.fix(
      findings.filter(({ id }) => failed.has(id)),
      deadline,
      onModelFix,
    );
    if (workspace.fixes.length > verified) await this.verify(plan.deadline);
  }

  /** `untried` is the reason for findings inside the fence, where no fixing took place. */
  report(findings: Finding[], untried?: Reason): ReportedFinding[] {
    return reportFindings(this.tools.workspace, findings, (ruleId) => untried ?? this.router.untried(ruleId));
  }

  get notes(): string[] {
    const { notes, linter, checks } = this.tools;
    return [...notes, ...linter.notes, ...checks.notes, ...this.router.notes];
  }

  async close(): Promise<void> {
    await Promise.all([this.tools.close(), this.models.close()]);
  }
}
