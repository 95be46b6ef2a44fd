import { FailedTasks } from '../agent/failed-tasks.js';
import { ModelRouter } from '../agent/model-routing.js';
import { Models } from '../agent/models.js';
import { mayBeTyped } from '../frameworks/file-types.js';
import { Proposer } from '../proposals/proposer.js';
import { TeamCode } from '../proposals/team-code.js';
import type { Cause, Finding, FindingId, ReportedFinding } from '../result/finding.js';
import type { EarlierFix, Fix } from '../result/fix.js';
import { NONE_ACCEPTED, withProposals, type Acceptances, type Proposal } from '../result/proposal.js';
import type { Reason } from '../result/reasons.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { SHARE_FOR_CHECKS, type Toolchain } from '../setup/toolchain.js';
import { awakeMs } from '../system/awake-clock.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { inLanes } from '../system/lanes.js';
import { groupBy, unique } from '../system/lists.js';
import { FILES_AT_ONCE } from '../workspace/file-set.js';
import { dropOffenders } from './bisect.js';
import { traceCauses } from './causes.js';
import { isBeyondAnyFix, reportFindings } from './findings.js';
import { fixAcrossFiles } from './fix-across-files.js';
import { fixBodies } from './fix-bodies.js';
import { guardPush } from './guard-push.js';
import { listProposals, tryOpenProposals, type OpenProposals } from './open-proposals.js';
import { remake } from './remake.js';
import { toolboxFor, type ToolboxExtras } from './toolbox.js';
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

  /** The model's fixes from a run that could not push them. */
  unpushed?: EarlierFix[];
  onModelFix?(): void;
  /** For more work on all of the findings, while the compiler is still running. */
  beforeChecks?(findings: Finding[], deadline: Deadline): Promise<void>;
}

/** The models of one run, and the one sequence that fixes findings and verifies the fixes. */
export class Engine {
  readonly models: Models;
  readonly proposer: Proposer;
  readonly team: TeamCode;
  private readonly router: ModelRouter;
  private readonly began = awakeMs();
  private causes = new Map<FindingId, Cause>();
  private open: OpenProposals = { tried: [], waitsFor: new Map(), bugs: new Map() };

  constructor(
    private readonly request: SweepRequest,
    repo: Repo,
    private readonly tools: Toolchain,
    audit: Log,
    extras: ToolboxExtras & { acceptances?: Acceptances } = {},
  ) {
    const { owner, progress } = request;
    this.proposer = new Proposer(tools.workspace, extras.acceptances ?? NONE_ACCEPTED);
    this.team = new TeamCode(tools.linters.site);
    this.models = new Models(request, repo.settings.model, toolboxFor(owner, repo, tools, extras), audit);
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
    const fix = (files: string[]): Promise<void> =>
      only ? fixBodies(workspace, files, { deadline, only }) : fixBodiesCached(this.tools, files, deadline);
    let done = 0;
    while (pending.length > 0) {
      const files = this.nextBatch(pending, byFile);
      this.tools.compiler.keepOnly(files);
      const first = workspace.fixes.length;
      const fixUnit = (unit: string[]): Promise<void> => {
        this.request.progress('fix', `${(done += unit.length)} of ${byFile.size}: ${unit.at(-1)}`);
        return fix(unit);
      };
      // Typed files share the compiler's checks. Each other file has a cache entry of its own.
      const [typed, others] = [files.filter(mayBeTyped), files.filter((file) => !mayBeTyped(file))];
      await inLanes(
        others,
        FILES_AT_ONCE,
        (file) => fixUnit([file]),
        () => workspace.room.isAmple,
      );
      if (typed.length > 0) await fixUnit(typed);
      workspace.sortFixes(first, files);
      await fixAcrossFiles(workspace, files, { deadline, only }, (text) => this.request.progress('types', text));
      await this.proposer.fixAccepted(files, { deadline, only }, (text) => this.request.progress('accepted', text));
    }
  }

  /** Tries the proposals for what is left of these findings, and makes none of their edits. */
  async tryProposals(findings: Finding[], deadline: Deadline): Promise<void> {
    const ids = new Set(findings.map(({ id }) => id));
    const left = this.proposer.openFindings(unique(findings.map(({ file }) => file))).filter(({ id }) => ids.has(id));
    if (left.length === 0) return;
    this.request.progress('propose', 'trying the edits that need a decision');
    const { tried, waitsFor, bugs } = await tryOpenProposals(this.tools, this, left, deadline);
    this.open = {
      tried: withProposals(this.open.tried, tried),
      waitsFor: new Map([...waitsFor, ...this.open.waitsFor]),
      bugs: new Map([...bugs, ...this.open.bugs]),
    };
  }

  /** Traces what is left in these files to its causes, for the report. */
  async traceCauses(files: string[]): Promise<void> {
    this.causes = await traceCauses(this.tools.workspace, this.proposer.openFindings(files));
  }

  /** The id of the proposal that a finding waits for. */
  waitsFor(id: FindingId): string | undefined {
    return this.open.waitsFor.get(id);
  }

  get spentMs(): number {
    return awakeMs() - this.began;
  }

  get proposals(): Proposal[] {
    return listProposals(this.proposer, this.open.tried);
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

      announce: (text) => progress('bisect', text),
    });
  }

  /** ESLint and the recipes, then the model, then the repo's checks. The model gets a second try where a check failed. */
  async fixAndVerify(plan: FixPlan): Promise<void> {
    const { workspace } = this.tools;
    const findings = [...plan.findings];
    const { unpushed = [], onModelFix } = plan;
    const deadline = plan.deadline.within(plan.deadline.remainingMs * (1 - SHARE_FOR_CHECKS));

    // Where the limits leave little room, what the owner has asked for goes first.
    const wanted = workspace.room.isAmple ? [] : findings.filter((finding) => this.proposer.mayFix(finding));
    if (wanted.length < findings.length)
      await this.fixWithoutModel({ ...plan, findings: wanted, isExclusive: true }, deadline);
    await this.fixWithoutModel(plan, deadline);
    while (!workspace.room.exhausted && !deadline.passed) {
      const more = await plan.scanMore?.();
      if (!more) break;
      findings.push(...more);
      await this.fixWithoutModel({ ...plan, findings: more }, deadline);
    }
    await remake(workspace, unpushed, { deadline });
    await this.router.fix(findings, deadline, onModelFix);

    await plan.beforeChecks?.(findings, deadline);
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
    const reported = reportFindings(
      this.tools.workspace,
      findings,
      (finding) => untried ?? this.router.untried(finding),
    );
    const { waitsFor, bugs } = this.open;
    return reported.map((finding) => {
      const { id, status } = finding;
      return status === 'fixed'
        ? finding
        : { ...finding, proposal: waitsFor.get(id), cause: this.causes.get(id), bug: bugs.get(id) };
    });
  }

  get notes(): string[] {
    const { notes, linters, checks } = this.tools;
    return [...notes, ...linters.notes, ...checks.notes, ...this.router.notes, ...this.proposer.notes];
  }

  close(): Promise<void> {
    return this.models.close();
  }
}
