import { Client, InMemoryTransport, type Tool } from '@modelcontextprotocol/client';
import { RESOURCES, uriOf, type Resource } from '../mcp/resources.js';
import { serverFactory } from '../mcp/server.js';
import type { Toolbox } from '../mcp/tool.js';
import { TOOLS } from '../mcp/tools/all.js';
import { nameTypeTool } from '../mcp/tools/name-type.js';
import type { ToolCall } from '../model/reply.js';
import type { Refusal } from '../result/reasons.js';
import { timerDelay } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { VERSION } from '../system/own-package.js';

export interface ToolResult {
  text: string;
  data: Record<string, unknown>;
  refusal: Refusal | undefined;
}

/** The agent's only way to the code: an MCP client of nightmend's own server. */
export class ToolClient {
  private constructor(
    private readonly client: Client,
    readonly tools: Tool[],
    /** The server's resources, loaded once. */
    readonly context: Record<Resource['name'], string>,
  ) {}

  /** Our own tools that change and run nothing. */
  get readers(): Tool[] {
    return this.tools.filter(({ name, annotations }) => annotations?.readOnlyHint && !name.startsWith('mcp__'));
  }

  static async connect(toolbox: Toolbox, audit: Log): Promise<ToolClient> {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await serverFactory(toolbox, audit, [...TOOLS, nameTypeTool, ...(toolbox.externalTools ?? [])])().connect(far);
    const client = new Client({ name: 'nightmend-agent', version: VERSION });
    await client.connect(near);
    const context = { rules: '', tree: '', instructions: '' };
    for (const { name } of RESOURCES) {
      const { contents } = await client.readResource({ uri: uriOf(name) });
      context[name] = contents.map((part) => ('text' in part ? part.text : '')).join('');
    }
    return new ToolClient(client, (await client.listTools()).tools, context);
  }

  /** `caller` tells the audit log whether the model made the call, or the loop made it for the model. */
  async call({ name, arguments: args }: ToolCall, caller: 'model' | 'loop'): Promise<ToolResult> {
    const isObject = typeof args === 'object' && args !== null && !Array.isArray(args);
    const { content, structuredContent, isError } = await this.client.callTool(
      { name, arguments: isObject ? (args as Record<string, unknown>) : {}, _meta: { 'nightmend/caller': caller } },
      // Each tool bounds its own time. The SDK's 60 s would give up on a test run that then goes on unseen.
      { timeout: timerDelay(Infinity) },
    );
    const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    return {
      text,
      data: (structuredContent ?? {}) as Record<string, unknown>,
      refusal: isError ? (structuredContent as unknown as Refusal) : undefined,
    };
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
