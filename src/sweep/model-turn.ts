import type { Agent } from '../agent/agent.js';
import type { Settings } from '../config/settings.js';
import { needsAName } from '../fix/naming.js';
import type { Toolbox } from '../mcp/tool.js';
import { downloadedModelFile } from '../model/download.js';
import { findModel, HOW_TO_GET_A_MODEL } from '../model/find-model.js';
import { count } from '../report/text.js';
import type { ModelUsage } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import type { FailedTasks } from './failed-tasks.js';
import type { Surveyed } from './findings.js';
import type { SweepRequest } from './request.js';

/** Where an earlier fix failed for one of these, the model's would too. */
const HOPELESS: Reason[] = ['too-complex', 'module-level', 'declined', 'over-limit', 'no-evidence', 'needs-decision'];
/** These say something about the function and the model, and nothing about the night. */
const LASTING: Reason[] = ['model-failed', 'changes-behaviour', 'no-evidence'];

/** The model's part of a night. It looks for a model only once there is work for one. */
export class ModelTurn {
  private agent: Agent | undefined;
  /** Why the model is of no more use tonight. */
  private unavailable: string | undefined;
  private waiting = 0;

  constructor(
    private readonly request: SweepRequest,
    private readonly settings: Settings,
    private readonly toolbox: Toolbox,
    private readonly audit: Log,
    private readonly failures: FailedTasks,
  ) {
    if (request.noModel) this.unavailable = '--no-model was given.';
  }

  get usage(): ModelUsage {
    return this.agent?.model.usage ?? { calls: 0, promptTokens: 0, completionTokens: 0 };
  }

  get notes(): string[] {
    const waiting = `${count(this.waiting, 'finding waits', 'findings wait')} for a model. ${this.unavailable}`;
    return [...(this.waiting > 0 ? [waiting] : []), ...(this.agent?.model.advice ?? [])];
  }

  /** The reason for a finding inside the fence that nothing was tried on. */
  untried(ruleId: string): Reason {
    if (this.settings.flagOnlyRules.includes(ruleId)) return 'needs-decision';
    return this.unavailable ? 'model-unavailable' : 'over-limit';
  }

  private async start(): Promise<Agent | undefined> {
    if (this.unavailable) return undefined;
    if (this.agent) return this.agent;
    const found = await findModel(
      this.settings.model,
      this.request.owner.env,
      downloadedModelFile(this.request.owner.home),
    );
    if (found.kind === 'no-model') this.unavailable = `${found.why} ${HOW_TO_GET_A_MODEL}`;
    // The MCP SDK and the OpenAI client take a while to load, which a night without a model need not wait for.
    else
      this.agent = await (
        await import('../agent/agent.js')
      ).Agent.start(found, this.settings.model.mode, this.toolbox, this.audit);
    return this.agent;
  }

  async fix(surveyed: Surveyed[], deadline: Deadline, onFixed: () => void): Promise<void> {
    const { workspace } = this.toolbox;
    const isOpen = ({ id, file }: Surveyed['finding']): boolean =>
      workspace.files.get(file)!.findings.some(({ key }) => key === id);
    const tasks = surveyed
      .filter(
        ({ finding, outside }) =>
          !outside && finding.function !== null && isOpen(finding) && !workspace.court.declined.has(finding.id),
      )
      .map(({ finding }) => finding)
      .filter(
        ({ id, ruleId }) =>
          !this.settings.flagOnlyRules.includes(ruleId) &&
          !HOPELESS.includes(workspace.refusals.get(id)?.reason ?? 'model-failed'),
      )
      // Choosing a name is quick and mostly works, so those come before the time runs out.
      .sort((a, b) => Number(needsAName(b.ruleId)) - Number(needsAName(a.ruleId)));

    for (const [index, task] of tasks.entries()) {
      if (deadline.passed || workspace.court.budget.exhausted) return;
      const agent = await this.start();
      if (!agent) {
        this.waiting = tasks.slice(index).filter(({ id }) => !workspace.refusals.has(id)).length + (this.agent ? 1 : 0);
        return;
      }
      if (!isOpen(task)) continue;
      this.request.progress('model', `${index + 1} of ${tasks.length}: ${task.ruleId} in ${task.file}`);
      const key = agent.keyOf(task.file, task.id);
      const outcome = this.failures.get(key) ?? (await agent.fix(task.file, task.id, deadline));
      if (outcome.kind === 'fixed') onFixed();
      if (outcome.kind === 'fixed' || (deadline.passed && outcome.reason === 'model-failed')) continue;
      workspace.flag(task.id, outcome);
      if (LASTING.includes(outcome.reason) && !outcome.byChance) this.failures.keep(key, outcome);
      if (outcome.reason === 'model-unavailable') [this.unavailable, this.waiting] = [outcome.detail, 1];
    }
  }

  async close(): Promise<void> {
    await this.agent?.close();
  }
}
