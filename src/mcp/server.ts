import { McpServer, type CallToolResult, type Tool as Listing } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Log } from '../system/files.js';
import { VERSION } from '../system/own-package.js';
import { instructionsOf } from './instructions.js';
import type { Answer, Tool, Toolbox } from './tool.js';
import { autofixTool } from './tools/autofix.js';
import { copyParameterTool } from './tools/copy-parameter.js';
import { lintFileTool } from './tools/lint-file.js';
import { readFileTool } from './tools/read-file.js';
import { readFunctionTool } from './tools/read-function.js';
import { renameVariableTool } from './tools/rename-variable.js';
import { replaceFunctionTool } from './tools/replace-function.js';
import { runTestsTool } from './tools/run-tests.js';

export const INSTRUCTIONS = 'nightmend://instructions';

export const TOOLS: Tool[] = [
  readFileTool,
  lintFileTool,
  readFunctionTool,
  replaceFunctionTool,
  renameVariableTool,
  copyParameterTool,
  autofixTool,
  runTestsTool,
];

function listing({ name, description, effect, input }: Tool): Listing {
  const inputSchema = z.toJSONSchema(input);
  delete inputSchema.$schema;
  const annotations = {
    readOnlyHint: effect === 'reads',
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  };
  return { name, description, inputSchema: inputSchema as Listing['inputSchema'], annotations };
}

async function call(toolbox: Toolbox, name: string, args: unknown): Promise<Answer | Refusal> {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (!tool)
    return refuse(
      'unsafe-edit',
      `There is no tool ${JSON.stringify(name)}.`,
      `Call one of: ${TOOLS.map((known) => known.name).join(', ')}.`,
    );
  const input = tool.input.safeParse(args ?? {});
  if (input.success) return tool.run(input.data, toolbox);
  const problems = input.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; ');
  return refuse(
    'unsafe-edit',
    `The arguments are wrong. ${problems}.`,
    `Call ${name} with: ${Object.keys(listing(tool).inputSchema.properties ?? {}).join(', ')}.`,
  );
}

function present(result: Answer | Refusal): CallToolResult {
  if (result.kind === 'answer') {
    return {
      content: [{ type: 'text', text: `${result.text}\nNext: ${result.next}` }],
      structuredContent: { ...result.data, next: result.next },
    };
  }
  const text = `REFUSED, nothing was written. ${result.detail}\nRemedy: ${result.remedy}`;
  return { content: [{ type: 'text', text }], structuredContent: { ...result }, isError: true };
}

/** The tools over MCP. Every call and its outcome goes to the audit log. */
export function createServer(toolbox: Toolbox, audit: Log): McpServer {
  const mcp = new McpServer({ name: 'nightmend', version: VERSION });
  // The SDK's own registry would reject bad arguments in its own words, without a remedy and past the audit log.
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler('tools/list', () => ({ tools: TOOLS.map(listing) }));
  mcp.registerResource('instructions', INSTRUCTIONS, { mimeType: 'text/markdown' }, async () => ({
    contents: [{ uri: INSTRUCTIONS, text: await instructionsOf(toolbox) }],
  }));
  let queue: Promise<unknown> = Promise.resolve();
  mcp.server.setRequestHandler('tools/call', async ({ params: { name, arguments: args, _meta } }) => {
    // One call at a time: an edit is judged against the text as it is now.
    const running = queue.then(() => call(toolbox, name, args));
    queue = running.catch(() => undefined);
    const result = await running;
    const outcome =
      result.kind === 'answer'
        ? { outcome: result.data.written ? 'written' : 'answered', evidence: result.data.evidence }
        : { outcome: 'refused', reason: result.reason, detail: result.detail };
    audit({ event: 'tool', caller: _meta?.['nightmend/caller'], tool: name, arguments: args, ...outcome });
    return present(result);
  });
  return mcp;
}
