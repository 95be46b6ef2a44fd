import type { Role } from '../model/find-model.js';
import { needsAName } from '../recipes/naming/naming.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import type { Progress } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import type { Deadline } from '../system/deadline.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Agent } from './agent.js';
import type { FailedTasks } from './failed-tasks.js';
import type { Models } from './models.js';
import { hasKnownRewrite } from './rewrite-rules.js';
import { TaskQueue } from './task-order.js';
import type { TaskOutcome } from './task.js';
import { isAboutAType, TypeTasks } from './type-tasks.js';

/** A rewrite of a function with more characters than this is a large task. Choosing a name never is. */
const LARGE = 900;
/** Where an earlier fix failed for one of these, the model's would too. */
const HOPELESS: Reason[] = ['too-complex', 'module-level', 'declined', 'over-limit', 'no-evidence', 'needs-decision'];
/** These say something about the function and the model, and nothing about the night. */
const LASTING: Reason[] = ['model-failed', 'changes-behaviour', 'no-evidence'];

/** The models' part of a run: which finding goes to which. */
export class ModelRouter {
  private waiting = 0;
  private readonly types: TypeTasks;

  constructor(
    private readonly workspace: Workspace,
    private readonly models: Models,
    private readonly failures: FailedTasks,
    private readonly progress: Progress,
  ) {
    this.types = new TypeTasks(workspace);
  }

  get notes(): string[] {
    const waiting = `${count(this.waiting, 'finding waits', 'findings wait')} for a model. ${this.models.unavailable}`;
    return [...(this.waiting > 0 ? [waiting] : []), ...this.models.notes];
  }

  /** The reason for a finding inside the fence that nothing was tried on. */
  untried(finding: Finding): Reason {
    if (this.isForAPerson(finding.ruleId) || !hasKnownRewrite(finding)) return 'needs-decision';
    return this.models.unavailable ? 'model-unavailable' : 'over-limit';
  }

  private isForAPerson(ruleId: string): boolean {
    return isAboutAType(ruleId) || namesRule(this.workspace.settings.flagOnlyRules, ruleId);
  }

  private isWorthATry(finding: Finding): boolean {
    const { workspace } = this;
    if (isAboutAType(finding.ruleId)) return this.types.isOpen(finding);
    return (
      !finding.skipReason &&
      !finding.beyondRewrite &&
      finding.function !== null &&
      !workspace.isDeclined(finding) &&
      !this.isForAPerson(finding.ruleId) &&
      !HOPELESS.includes(workspace.refusalOf(finding.id)?.reason ?? 'model-failed') &&
      workspace.file(finding.file)!.findings.some(({ id }) => id === finding.id)
    );
  }

  private isLarge({ id, file, ruleId }: Finding): boolean {
    if (needsAName(ruleId) || isAboutAType(ruleId)) return false;
    const { source, findings } = this.workspace.stateOf(file);
    const fn = source.functionOf(findings.find((finding) => finding.id === id)!);
    return fn !== undefined && fn.end - fn.start > LARGE;
  }

  /** Nothing, for a type that no answer could get past the judge. */
  private async attempt(agent: Agent, role: Role, task: Finding, deadline: Deadline): Promise<TaskOutcome | undefined> {
    const choices = isAboutAType(task.ruleId) ? await this.types.choicesFor(task) : undefined;
    if (choices?.length === 0) return undefined;
    const key = agent.keyOf(task.file, task.id, choices);
    const outcome = this.failures.get(key, role) ?? (await agent.fix(task.file, task.id, deadline, choices));
    if (outcome.kind === 'fixed') return outcome;
    if (deadline.passed && outcome.reason === 'model-failed') return undefined;
    this.workspace.flag(task.id, outcome);
    if (LASTING.includes(outcome.reason) && !outcome.transient) this.failures.keep(key, outcome, role);
    return outcome;
  }

  async fix(findings: Finding[], deadline: Deadline, onFixed?: () => void): Promise<void> {
    const { workspace, models } = this;
    const isOver = (): boolean => deadline.passed || workspace.room.exhausted || models.unavailable !== undefined;
    const bodies = findings.filter((finding) => !isAboutAType(finding.ruleId) && this.isWorthATry(finding));
    const tasks = [...bodies, ...(isOver() ? [] : await this.types.among(findings))];
    const tried = new Set<Finding>();

    const pass = async (role: Role, takes: (task: Finding) => boolean = () => true): Promise<void> => {
      const queue = new TaskQueue(tasks, new Set(workspace.fixes.map(({ ruleId }) => ruleId)));
      let number = 0;
      for (const task of queue) {
        number += 1;
        if (isOver()) return;
        const agent = this.isWorthATry(task) && takes(task) ? await models.get(role, deadline) : undefined;
        if (!agent) continue;
        this.progress('model', `${number} of ${tasks.length}: ${task.ruleId} in ${task.file}`);
        const outcome = await this.attempt(agent, role, task, deadline);
        if (outcome?.kind === 'refused' && outcome.reason === 'model-unavailable')
          return models.giveUp(role, outcome.detail);
        tried.add(task);
        if (outcome) queue.note(task, outcome.kind === 'fixed');
        if (outcome?.kind === 'fixed') onFixed?.();
      }
    };
    // One model at a time, since a server with one slot would swap them for every task.
    await pass('fast', (task) => !this.isLarge(task));
    await pass('strong');
    await pass('fast', (task) => !tried.has(task));
    // A type's task shows declarations from all over the repo, which the list of what left the machine could not name.
    await pass('cloud', ({ ruleId }) => !isAboutAType(ruleId));

    const waits = (task: Finding): boolean =>
      hasKnownRewrite(task) && (workspace.refusalOf(task.id)?.reason ?? 'model-unavailable') === 'model-unavailable';
    if (models.unavailable) this.waiting += bodies.filter((task) => this.isWorthATry(task) && waits(task)).length;
  }
}
