import { McpServer, type CallToolResult, type ServerContext, type Tool as Listing } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { refuse, type Refusal } from '../result/reasons.js';
import { messageOf, RunError } from '../system/errors.js';
import type { Log } from '../system/files.js';
import { VERSION } from '../system/own-package.js';
import { mask } from '../system/secrets.js';
import { clientRoots } from './client-roots.js';
import { RESOURCES, uriOf } from './resources.js';
import type { Answer, Call, Tool, Toolbox } from './tool.js';
import { TOOLS } from './tools/all.js';

const PROGRESS_EVERY_MS = 500;
const INSTRUCTIONS = 'Call lint_file for the findings of a file. Each result then names the next step.';

function listing({ name, description, effect, input, schema }: Tool): Listing {
  const inputSchema: Record<string, unknown> = { ...(schema ?? z.toJSONSchema(input, { io: 'input' })) };
  delete inputSchema.$schema;
  const annotations = {
    readOnlyHint: effect === 'reads',
    // They overwrite code. In MCP, a tool that is not destructive only adds.
    destructiveHint: effect === 'writes',
    idempotentHint: true,
    openWorldHint: false,
  };
  return { name, description, inputSchema: inputSchema as Listing['inputSchema'], annotations };
}

async function run(tools: Tool[], name: string, args: unknown, call: Call): Promise<Answer | Refusal> {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool)
    return refuse(
      'unsafe-edit',
      `There is no tool ${JSON.stringify(name)}.`,
      `Call one of: ${tools.map((known) => known.name).join(', ')}.`,
    );
  const input = tool.input.safeParse(args ?? {});
  if (input.success) return tool.run(input.data, call);
  const problems = input.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; ');
  return refuse(
    'unsafe-edit',
    `The arguments are wrong. ${problems}.`,
    `Call ${name} with: ${Object.keys(listing(tool).inputSchema.properties ?? {}).join(', ')}.`,
  );
}

/** Some editors give their model only the structured result. Each string is masked by itself, before JSON escapes it. */
function masked(data: object): Record<string, unknown> {
  return JSON.parse(
    JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? mask(value) : value)),
  ) as Record<string, unknown>;
}

function present(result: Answer | Refusal): CallToolResult {
  if (result.kind === 'answer') {
    return {
      content: [{ type: 'text', text: mask(`${result.text}\nNext: ${result.next}`) }],
      structuredContent: masked({ ...result.data, next: result.next }),
    };
  }
  const text = mask(`REFUSED, nothing was written. ${result.detail}\nRemedy: ${result.remedy}`);
  return { content: [{ type: 'text', text }], structuredContent: masked(result), isError: true };
}

function unanswered(error: unknown): Refusal {
  return refuse(
    'no-evidence',
    messageOf(error).slice(0, 2000),
    error instanceof RunError ? error.remedy : 'Try again, or leave this to a person.',
  );
}

/** Repeats the latest word on a call while it lasts, which also keeps a client's timeout at bay. */
function reportProgress({ mcpReq }: ServerContext, first: string): { progress(text: string): void; stop(): void } {
  const progressToken = mcpReq._meta?.progressToken;
  let [message, count] = [first, 0];
  const send = (): void => {
    if (progressToken !== undefined)
      mcpReq
        .notify({ method: 'notifications/progress', params: { progressToken, progress: (count += 1), message } })
        .catch(() => undefined);
  };
  const timer = setInterval(send, PROGRESS_EVERY_MS);
  return {
    progress(text) {
      message = text;
      if (count === 0) send();
    },
    stop: () => clearInterval(timer),
  };
}

/** A client that names roots of its own narrows ours. */
async function narrowedFor(mcp: McpServer, toolbox: Toolbox): Promise<Toolbox> {
  const roots = await clientRoots(mcp);
  return roots.length === 0 ? toolbox : { ...toolbox, files: toolbox.files.within(roots) };
}

/** Makes a server for each connection. All share one toolbox, and every call and its outcome goes to the audit log. */
export function serverFactory(
  toolbox: Toolbox,
  audit: Log,
  tools = [...TOOLS, ...(toolbox.externalTools ?? [])],
): () => McpServer {
  // One call at a time, since an edit is judged against the text as it is now. Tests work on a copy, and wait apart.
  const queues = new Map<boolean, Promise<unknown>>();
  function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const runs = tools.some((tool) => tool.name === name && tool.effect === 'runs');
    const running = Promise.resolve(queues.get(runs)).then(work);
    queues.set(
      runs,
      running.catch(() => undefined),
    );
    return running;
  }

  return () => {
    const mcp = new McpServer({ name: 'nightmend', version: VERSION }, { instructions: INSTRUCTIONS });
    for (const { name, description, read } of RESOURCES)
      mcp.registerResource(name, uriOf(name), { description, mimeType: 'text/plain' }, async () => ({
        contents: [{ uri: uriOf(name), text: mask(await read(await narrowedFor(mcp, toolbox))) }],
      }));
    // The SDK's own registry would reject bad arguments in its own words, without a remedy and past the audit log.
    mcp.server.registerCapabilities({ tools: {} });
    mcp.server.setRequestHandler('tools/list', () => ({ tools: tools.map(listing) }));
    mcp.server.setRequestHandler('tools/call', async ({ params: { name, arguments: args, _meta } }, context) => {
      const { signal } = context.mcpReq;
      const { progress, stop } = reportProgress(context, name);
      const result = await inTurn(name, async () => {
        signal.throwIfAborted();
        return run(tools, name, args, { ...(await narrowedFor(mcp, toolbox)), signal, progress });
      })
        .catch(unanswered)
        .finally(stop);
      const outcome =
        result.kind === 'answer'
          ? {
              outcome: result.data.written ? 'written' : 'answered',
              evidence: result.data.evidence,
              approvedByPerson: result.data.approved,
            }
          : { outcome: 'refused', reason: result.reason, detail: result.detail };
      audit({ event: 'tool', caller: _meta?.['nightmend/caller'], tool: name, arguments: args, ...outcome });
      return present(result);
    });
    return mcp;
  };
}
