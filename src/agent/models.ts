import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import type { Toolbox } from '../mcp/tool.js';
import { cloudEndpoint, findModel, HOW_TO_GET_A_MODEL, ROLES, settingsFor, type Role } from '../model/find-model.js';
import { count } from '../report/text.js';
import type { ModelUsage } from '../result/night.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { Agent } from './agent.js';

/** The fast, the strong and the cloud model. Each is looked for only once there is work for it. */
export class Models {
  private readonly agents = new Map<Role, Agent>();
  /** Why a model is of no more use in this run. */
  private readonly down = new Map<Role, string>();

  constructor(
    private readonly request: { owner: OwnerConfig; noModel?: boolean },
    private readonly settings: ModelSettings,
    private readonly toolbox: Toolbox,
    private readonly audit: Log,
  ) {}

  private get named(): Role[] {
    return ROLES.filter((role) => settingsFor(role, this.settings));
  }

  /** Why no model can be asked, if none can. */
  get unavailable(): string | undefined {
    if (this.request.noModel) return '--no-model was given.';
    return this.named.every((role) => this.down.has(role))
      ? this.named.map((role) => this.down.get(role)).join(' ')
      : undefined;
  }

  async get(role: Role, deadline: Deadline): Promise<Agent | undefined> {
    const settings = settingsFor(role, this.settings);
    if (!settings || this.request.noModel || this.down.has(role)) return undefined;
    if (this.agents.has(role)) return this.agents.get(role);
    const { env, home } = this.request.owner;
    const found = role === 'cloud' ? cloudEndpoint(settings, env) : await findModel(settings, env, home, deadline);
    if (found.kind === 'no-model')
      return this.giveUp(role, this.named.length > 1 ? found.why : `${found.why} ${HOW_TO_GET_A_MODEL}`);
    // The MCP SDK and the OpenAI client take a while to load, which a night without a model need not wait for.
    const { Agent } = await import('./agent.js');
    return this.agents.set(role, await Agent.start(found, settings.mode, this.toolbox, this.audit, role)).get(role);
  }

  giveUp(role: Role, why: string): undefined {
    this.down.set(role, why);
  }

  get usage(): ModelUsage {
    const all = [...this.agents.values()].map(({ model }) => model.usage);
    const sum = (key: 'calls' | 'promptTokens' | 'completionTokens'): number =>
      all.reduce((total, usage) => total + usage[key], 0);
    return {
      calls: sum('calls'),
      promptTokens: sum('promptTokens'),
      completionTokens: sum('completionTokens'),
      name: all.map(({ name }) => name).join(', ') || undefined,
      cloud: all.find(({ cloud }) => cloud)?.cloud,
    };
  }

  get notes(): string[] {
    const { cloud } = this.usage;
    const sent =
      cloud &&
      `${count(cloud.functions.length, 'function')} and the results of ${count(cloud.reads.length, 'tool call')} left this machine for ${cloud.name} at ${cloud.baseUrl}. The report lists them, and the audit log has the text.`;
    return [
      ...(this.unavailable ? [] : [...this.down].map(([role, why]) => `The ${role} model could not be used. ${why}`)),
      ...(sent ? [sent] : []),
      ...[...this.agents.values()].flatMap(({ model }) => [...model.advice]),
    ];
  }

  async close(): Promise<void> {
    await Promise.all([...this.agents.values()].map((agent) => agent.close()));
  }
}
