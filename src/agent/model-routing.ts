import { needsAName } from '../recipes/naming/naming.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Role } from '../model/find-model.js';
import { count } from '../report/text.js';
import type { Progress } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { FailedTasks } from './failed-tasks.js';
import type { ClassifiedFinding } from '../engine/findings.js';
import type { Models } from './models.js';

type RoutedFinding = ClassifiedFinding['finding'];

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
    if (this.workspace.judgeContext.flagOnlyRules.includes(ruleId)) return 'needs-decision';
    return this.models.unavailable ? 'model-unavailable' : 'over-limit';
  }

  private isWorthATry({ id, file, ruleId }: RoutedFinding): boolean {
    const { files, judgeContext, refusals } = this.workspace;
    return (
      !judgeContext.declined.has(id) &&
      !judgeContext.flagOnlyRules.includes(ruleId) &&
      !HOPELESS.includes(refusals.get(id)?.reason ?? 'model-failed') &&
      files.get(file)!.findings.some(({ key }) => key === id)
    );
  }

  private isLarge({ id, file, ruleId }: RoutedFinding): boolean {
    const fn = needsAName(ruleId)
      ? undefined
      : this.workspace.use(file).state.findings.find(({ key }) => key === id)?.fn;
    return fn !== undefined && fn.end - fn.start > LARGE;
  }

  async fix(classified: ClassifiedFinding[], deadline: Deadline, onFixed?: () => void): Promise<void> {
    const { workspace, models } = this;
    const tasks = classified
      .filter(({ finding, skipReason }) => !skipReason && finding.function !== null && this.isWorthATry(finding))
      .map(({ finding }) => finding)
      // Choosing a name is quick and mostly works, so those come before the time runs out.
      .sort((a, b) => Number(needsAName(b.ruleId)) - Number(needsAName(a.ruleId)));
    const tried = new Set<RoutedFinding>();

    const pass = async (role: Role, takes: (task: RoutedFinding) => boolean = () => true): Promise<void> => {
      for (const [index, task] of tasks.entries()) {
        if (deadline.passed || workspace.judgeContext.budget.exhausted || models.unavailable) return;
        const agent = this.isWorthATry(task) && takes(task) ? await models.get(role, deadline) : undefined;
        if (!agent) continue;
        this.progress('model', `${index + 1} of ${tasks.length}: ${task.ruleId} in ${task.file}`);
        const key = agent.keyOf(task.file, task.id);
        const outcome = this.failures.get(key) ?? (await agent.fix(task.file, task.id, deadline));
        if (outcome.kind === 'fixed') onFixed?.();
        if (outcome.kind === 'fixed' || (deadline.passed && outcome.reason === 'model-failed')) continue;
        workspace.flag(task.id, outcome);
        if (LASTING.includes(outcome.reason) && !outcome.transient) this.failures.keep(key, outcome);
        if (outcome.reason === 'model-unavailable') return models.giveUp(role, outcome.detail);
        tried.add(task);
      }
    };
    // One model at a time, since a server with one slot would swap them for every task.
    await pass('fast', (task) => !this.isLarge(task));
    await pass('strong');
    await pass('fast', (task) => !tried.has(task));
    await pass('cloud');

    const waits = ({ id }: RoutedFinding): boolean =>
      (workspace.refusals.get(id)?.reason ?? 'model-unavailable') === 'model-unavailable';
    if (models.unavailable) this.waiting += tasks.filter((task) => this.isWorthATry(task) && waits(task)).length;
  }
}
