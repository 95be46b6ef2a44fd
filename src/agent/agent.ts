import type { ModelSettings } from '../config/schema.js';
import { namingFor } from '../fix/naming.js';
import { idOf } from '../mcp/functions.js';
import type { Toolbox } from '../mcp/tool.js';
import type { Reading } from '../mcp/tools/read-function.js';
import { ModelClient } from '../model/client.js';
import type { Endpoint } from '../model/find-model.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { DIALECTS, type Dialect } from './dialects.js';
import { runTask, type Outcome, type Session } from './task.js';
import { ToolClient } from './tool-client.js';

const TASK_TIMEOUT_MS = 15 * 60_000;

/** A model with nightmend's tools, for one night. */
export class Agent implements Session {
  private constructor(
    readonly model: ModelClient,
    readonly tools: ToolClient,
    readonly audit: Log,
    private readonly toolbox: Toolbox,
    private readonly mode: string,
    /** What is left to try, best first. */
    private dialects: Dialect[],
  ) {}

  static async start(endpoint: Endpoint, mode: ModelSettings['mode'], toolbox: Toolbox, audit: Log): Promise<Agent> {
    const calling = endpoint.nativeTools === false ? [DIALECTS.json] : [DIALECTS.native, DIALECTS.json];
    const dialects = { tools: calling, rewrite: [DIALECTS.rewrite], auto: [...calling, DIALECTS.rewrite] }[
      mode ?? 'auto'
    ];
    return new Agent(
      new ModelClient(endpoint),
      await ToolClient.connect(toolbox, audit),
      audit,
      toolbox,
      mode ?? 'auto',
      dialects,
    );
  }

  dialectFor({ step }: Reading): Dialect | undefined {
    const [best, next] = this.dialects;
    // A model that needs a schema to call tools writes a function better in a code fence than inside a JSON string.
    return best === DIALECTS.json && next && step?.tool === 'replace_function' ? next : best;
  }

  giveUp(dialect: Dialect): void {
    this.dialects = this.dialects.filter((other) => other !== dialect);
  }

  /** The same for two tasks that ask one model the same about one text. */
  keyOf(file: string, key: string): string {
    const { workspace } = this.toolbox;
    const { source, findings } = workspace.use(file).state;
    const finding = findings.find((candidate) => candidate.key === key)!;
    const naming = namingFor(source, finding);
    const { name, digest } = this.model.endpoint;
    const afterChecks = workspace.refusals.get(key)?.reason === 'fails-checks';
    return shortHash(
      [
        name,
        digest,
        this.mode,
        file,
        source.slice(naming?.fn ?? finding.fn ?? finding),
        finding.ruleId,
        naming?.variable.name,
        afterChecks,
      ],
      24,
    );
  }

  async fix(file: string, key: string, deadline: Deadline): Promise<Outcome> {
    const { workspace } = this.toolbox;
    const { source, findings } = workspace.use(file).state;
    const finding = findings.find((candidate) => candidate.key === key);
    const fn = finding && (namingFor(source, finding)?.fn ?? finding.fn);
    if (!fn) return { kind: 'fixed' };
    this.toolbox.focus = { file, key };
    const feedback = workspace.refusals.get(key)?.detail;
    return runTask(this, { functionId: idOf(source, fn), feedback, deadline: deadline.within(TASK_TIMEOUT_MS) });
  }

  async close(): Promise<void> {
    await Promise.all([this.model.close(), this.tools.close()]);
  }
}
