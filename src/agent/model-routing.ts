import { namesRule } from '../linter/rule-ids.js';
import type { Role } from '../model/find-model.js';
import { ruleFor } from '../recipes/all-rules.js';
import { needsAName } from '../recipes/naming/naming.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import type { Progress } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { Workspace } from '../workspace/workspace.js';
import type { FailedTasks } from './failed-tasks.js';
import type { Models } from './models.js';

/** A rewrite of a function with more characters than this is a large task. Choosing a name never is. */
const LARGE = 900;
/** Where an earlier fix failed for one of these, the model's would too. */
const HOPELESS: Reason[] = ['too-complex', 'module-level', 'declined', 'over-limit', 'no-evidence', 'needs-decision'];
/** These say something about the function and the model, and nothing about the night. */
const LASTING: Reason[] = ['model-failed', 'changes-behaviour', 'no-evidence'];

/** The models' part of a run: which finding goes to which. */
export class ModelRouter {
  private waiting = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly models: Models,
    private readonly failures: FailedTasks,
    private readonly progress: Progress,
  ) {}

  get notes(): string[] {
    const waiting = `${count(this.waiting, 'finding waits', 'findings wait')} for a model. ${this.models.unavailable}`;
    return [...(this.waiting > 0 ? [waiting] : []), ...this.models.notes];
  }

  /** The reason for a finding inside the fence that nothing was tried on. */
  untried(ruleId: string): Reason {
    if (this.isForAPerson(ruleId)) return 'needs-decision';
    return this.models.unavailable ? 'model-unavailable' : 'over-limit';
  }

  private isForAPerson(ruleId: string): boolean {
    return ruleFor(ruleId).typeQuestion !== undefined || namesRule(this.workspace.settings.flagOnlyRules, ruleId);
  }

  private isWorthATry(finding: Finding): boolean {
    const { workspace } = this;
    return (
      !workspace.isDeclined(finding) &&
      !this.isForAPerson(finding.ruleId) &&
      !HOPELESS.includes(workspace.refusalOf(finding.id)?.reason ?? 'model-failed') &&
      workspace.file(finding.file)!.findings.some(({ id }) => id === finding.id)
    );
  }

  private isLarge({ id, file, ruleId }: Finding): boolean {
    if (needsAName(ruleId)) return false;
    const { source, findings } = this.workspace.stateOf(file);
    const fn = source.functionOf(findings.find((finding) => finding.id === id)!);
    return fn !== undefined && fn.end - fn.start > LARGE;
  }

  async fix(findings: Finding[], deadline: Deadline, onFixed?: () => void): Promise<void> {
    const { workspace, models } = this;
    const tasks = findings
      .filter((finding) => !finding.skipReason && finding.function !== null && this.isWorthATry(finding))

      // Choosing a name is quick and mostly works, so those come before the time runs out.
      .sort((a, b) => Number(needsAName(b.ruleId)) - Number(needsAName(a.ruleId)));
    const tried = new Set<Finding>();

    const pass = async (role: Role, takes: (task: Finding) => boolean = () => true): Promise<void> => {
      for (const [index, task] of tasks.entries()) {
        if (deadline.passed || workspace.room.exhausted || models.unavailable) return;
        const agent = this.isWorthATry(task) && takes(task) ? await models.get(role, deadline) : undefined;
        if (!agent) continue;
        this.progress('model', `${index + 1} of ${tasks.length}: ${task.ruleId} in ${task.file}`);
        const key = agent.keyOf(task.file, task.id);
        const outcome = this.failures.get(key, role) ?? (await agent.fix(task.file, task.id, deadline));
        if (outcome.kind === 'fixed') onFixed?.();
        if (outcome.kind === 'fixed' || (deadline.passed && outcome.reason === 'model-failed')) continue;
        workspace.flag(task.id, outcome);
        if (LASTING.includes(outcome.reason) && !outcome.transient) this.failures.keep(key, outcome, role);
        if (outcome.reason === 'model-unavailable') return models.giveUp(role, outcome.detail);
        tried.add(task);
      }
    };
    // One model at a time, since a server with one slot would swap them for every task.
    await pass('fast', (task) => !this.isLarge(task));
    await pass('strong');
    await pass('fast', (task) => !tried.has(task));
    await pass('cloud');

    const waits = ({ id }: Finding): boolean =>
      (workspace.refusalOf(id)?.reason ?? 'model-unavailable') === 'model-unavailable';
    if (models.unavailable) this.waiting += tasks.filter((task) => this.isWorthATry(task) && waits(task)).length;
  }
}
