import type { Tool } from '@modelcontextprotocol/client';
import type { ModelSettings } from '../config/schema.js';
import { namingFor } from '../recipes/naming/naming.js';
import { withoutSecrets } from '../syntax/secrets-in-text.js';
import { idOf } from '../mcp/functions.js';
import type { Toolbox } from '../mcp/tool.js';
import type { Reading } from '../mcp/tools/read-function.js';
import { ModelClient } from '../model/client.js';
import type { Endpoint, Role } from '../model/find-model.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { CloudClient } from './cloud-client.js';
import { PROMPT_FORMATS, type PromptFormat } from './prompt-formats.js';
import { runTask, type TaskOutcome, type Session } from './task.js';
import { ToolClient } from './tool-client.js';

const TASK_TIMEOUT_MS = 15 * 60_000;
/** In characters. The fast model's, with its answer, fits a window of 4,096 tokens. */
const MAX_FUNCTION_LENGTH: Record<Role, number> = { fast: 2400, strong: 8000, cloud: 8000 };

/** A model with nightmend's tools, for one night. */
export class Agent implements Session {
  private constructor(
    readonly model: ModelClient,
    readonly tools: ToolClient,
    readonly audit: Log,
    private readonly toolbox: Toolbox,
    private readonly mode: string,
    private readonly role: Role,
    /** What is left to try, best first. */
    private formats: PromptFormat[],
  ) {}

  static async start(
    endpoint: Endpoint,
    given: ModelSettings['mode'],
    toolbox: Toolbox,
    audit: Log,
    role: Role = 'fast',
  ): Promise<Agent> {
    const mode = given ?? 'auto';
    const cloud = role === 'cloud' ? new CloudClient(endpoint, audit) : undefined;
    const local = endpoint.nativeTools === false ? [PROMPT_FORMATS.json] : [PROMPT_FORMATS.native, PROMPT_FORMATS.json];
    const calling = cloud ? [PROMPT_FORMATS.advice] : local;
    const formats = { tools: calling, rewrite: [PROMPT_FORMATS.rewrite], auto: [...calling, PROMPT_FORMATS.rewrite] }[
      mode
    ];
    const tools = await ToolClient.connect(toolbox, (entry) => {
      const { caller, tool, arguments: args } = entry as Record<string, unknown>;
      if (caller === 'model') cloud?.sent.reads.push(`${String(tool)} ${JSON.stringify(args)}`);
      audit(entry);
    });
    return new Agent(cloud ?? new ModelClient(endpoint), tools, audit, toolbox, mode, role, formats);
  }

  get callsNatively(): boolean {
    return this.formats.some(({ name }) => name === 'native' || name === 'advice');
  }

  get offered(): Tool[] {
    return this.role === 'cloud' ? this.tools.readers : this.tools.tools;
  }

  async admits(id: string, code: string): Promise<boolean> {
    if (!(this.model instanceof CloudClient)) return true;
    if ((await withoutSecrets(code)) !== code) return false;
    const { functions } = this.model.sent;
    if (!functions.includes(id)) functions.push(id);
    return true;
  }

  formatFor({ step }: Reading): PromptFormat | undefined {
    const [best, next] = this.formats;
    // A model that needs a schema to call tools writes a function better in a code fence than inside a JSON string.
    return best === PROMPT_FORMATS.json && next && step?.tool === 'replace_function' ? next : best;
  }

  giveUp(format: PromptFormat): void {
    this.formats = this.formats.filter((other) => other !== format);
  }

  /** The same for two tasks that ask one model the same about one text. */
  keyOf(file: string, id: string): string {
    const { workspace } = this.toolbox;
    const { source, findings } = workspace.stateOf(file);
    const finding = findings.find((candidate) => candidate.id === id)!;
    const naming = namingFor(source, finding);
    const { name, digest } = this.model.endpoint;
    const afterChecks = workspace.refusalOf(id)?.reason === 'fails-checks';
    return shortHash(
      [
        name,
        digest,
        this.role,
        this.mode,
        file,
        source.slice(naming?.fn ?? source.functionOf(finding) ?? finding),
        finding.ruleId,
        naming?.variable.name,
        afterChecks,
      ],
      24,
    );
  }

  async fix(file: string, id: string, deadline: Deadline): Promise<TaskOutcome> {
    const { workspace } = this.toolbox;
    const { source, findings } = workspace.stateOf(file);
    const finding = findings.find((candidate) => candidate.id === id);
    const fn = finding && (namingFor(source, finding)?.fn ?? source.functionOf(finding));
    if (!fn) return { kind: 'fixed' };
    this.toolbox.focus = { file, id, longest: MAX_FUNCTION_LENGTH[this.role] };
    const earlier = workspace.refusalOf(id);
    const feedback = earlier?.reason === 'model-unavailable' ? undefined : earlier?.detail;
    return runTask(this, {
      functionId: idOf(source, fn),
      feedback,
      deadline: deadline.within(TASK_TIMEOUT_MS),
    }).finally(() => delete this.toolbox.focus);
  }

  async close(): Promise<void> {
    await Promise.all([this.model.close(), this.tools.close()]);
  }
}
