import type { Tool } from '@modelcontextprotocol/client';
import type { TypeChoice } from '../compiler/protocol.js';
import type { ModelSettings } from '../config/schema.js';
import { idOf } from '../mcp/functions.js';
import { isRefusal, type Toolbox } from '../mcp/tool.js';
import { ModelClient } from '../model/client.js';
import type { Endpoint, Role } from '../model/find-model.js';
import { namingFor } from '../recipes/naming/naming.js';
import type { FindingId } from '../result/finding.js';
import { withoutSecrets } from '../syntax/secrets-in-text.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { typeBriefingFor, type Briefing } from './briefing.js';
import { CloudClient } from './cloud-client.js';
import { isBorrowed, PROMPT_FORMATS, type PromptFormat } from './prompt-formats.js';
import { LONGEST_REWRITE } from './rewrite-rules.js';
import { readTask, runTask, type Session, type TaskOutcome } from './task.js';
import { ToolClient } from './tool-client.js';

const TASK_TIMEOUT_MS = 15 * 60_000;
/** In characters. The fast model's, with its answer, fits a window of 4,096 tokens. */
const MAX_FUNCTION_LENGTH: Record<Role, number> = { fast: 2400, strong: LONGEST_REWRITE, cloud: LONGEST_REWRITE };
const LOOK_AROUND = ['read_file', 'search_codebase'];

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

  offered({ tool, open }: Briefing, failures: number): Tool[] {
    const { tools, readers } = this.tools;
    const lookingAround = readers.filter(({ name }) => LOOK_AROUND.includes(name));
    if (this.role === 'cloud') return lookingAround;
    // Every schema costs about 90 tokens in every request.
    const isStuck = open === 'code' && failures > 0;
    return [
      ...tools.filter(({ name }) => name === tool),
      ...tools.filter(isBorrowed),
      ...(isStuck ? lookingAround : []),
    ];
  }

  mayCall(tool: string): boolean {
    return this.role !== 'cloud' || this.tools.readers.some(({ name }) => name === tool);
  }

  async admits(id: string, code: string): Promise<boolean> {
    if (!(this.model instanceof CloudClient)) return true;
    if ((await withoutSecrets(code)) !== code) return false;
    const { functions } = this.model.sent;
    if (!functions.includes(id)) functions.push(id);
    return true;
  }

  formatFor({ open }: Briefing): PromptFormat | undefined {
    const [best] = this.formats;
    // Models write a function better in a code fence than inside a JSON string. Another server's tools need a call.
    const isInFence =
      open === 'code' && this.role !== 'cloud' && !(this.callsNatively && this.tools.tools.some(isBorrowed));
    return isInFence && this.formats.includes(PROMPT_FORMATS.rewrite) ? PROMPT_FORMATS.rewrite : best;
  }

  giveUp(format: PromptFormat): void {
    this.formats = this.formats.filter((other) => other !== format);
  }

  /** The same for two tasks that ask one model the same about one text. */
  keyOf(file: string, id: FindingId, choices: TypeChoice[] = []): string {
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
        ...choices.map(({ name, members }) => [name, members]),
      ],
      24,
    );
  }

  /** `choices` are those of a finding about a type. */
  async fix(file: string, id: FindingId, deadline: Deadline, choices?: TypeChoice[]): Promise<TaskOutcome> {
    const { workspace } = this.toolbox;
    const { source, findings } = workspace.stateOf(file);
    const finding = findings.find((candidate) => candidate.id === id);
    const fn = finding && (namingFor(source, finding)?.fn ?? source.functionOf(finding));
    if (!finding || !(fn ?? choices)) return { kind: 'fixed' };
    const earlier = workspace.refusalOf(id);
    // The judge has passed the choices, so what it said of the compiler's own types is no news.
    const feedback = choices || earlier?.reason === 'model-unavailable' ? undefined : earlier?.detail;
    this.toolbox.focus = { file, id, longest: MAX_FUNCTION_LENGTH[this.role], isRemote: this.role === 'cloud' };
    try {
      const briefing = choices ? typeBriefingFor(source, finding, choices) : await readTask(this, idOf(source, fn!));
      return isRefusal(briefing)
        ? briefing
        : await runTask(this, briefing, { feedback, deadline: deadline.within(TASK_TIMEOUT_MS) });
    } finally {
      delete this.toolbox.focus;
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.model.close(), this.tools.close()]);
  }
}
