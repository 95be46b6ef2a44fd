import {
  Client,
  StreamableHTTPClientTransport,
  type Tool as Listing,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { z } from 'zod';
import type { McpServerSettings } from '../config/schema.js';
import { answer, fenced, type Tool } from '../mcp/tool.js';
import { refuse } from '../result/reasons.js';
import { messageOf, RunError } from '../system/errors.js';
import { VERSION } from '../system/own-package.js';
import { timeAllowed } from '../system/time-limit.js';

const MAX_CHARACTERS = 4000;
const ANSWER_MS = 60_000;

export interface ExternalTools {
  tools: Tool[];
  close(): Promise<unknown>;
}

/** A command gets the SDK's few safe variables, its own `env`, and the one secret that was named for it. */
function transportFor(
  { command, args, env, url, tokenEnv }: McpServerSettings,
  ownEnv: NodeJS.ProcessEnv,
  cwd: string,
): Transport {
  const token = tokenEnv && ownEnv[tokenEnv];
  if (command)
    return new StdioClientTransport({
      command,
      args,
      cwd,
      stderr: 'ignore',
      env: { ...env, ...(token && { [tokenEnv]: token }) },
    });
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  return new StreamableHTTPClientTransport(new URL(url!), { requestInit: { headers, redirect: 'error' } });
}

/** The tools to offer the agent. Throws if the server is not the one that the owner described. */
function chooseTools(
  server: string,
  { version, tools: wanted }: McpServerSettings,
  has: string | undefined,
  listed: Listing[],
): Listing[] {
  const mismatch = (what: string, key: string): RunError =>
    new RunError(
      'mcp-mismatch',
      `The MCP server "${server}" ${what}.`,
      `Check the server, then correct "mcpServers.${server}.${key}" in the config.`,
    );
  if (version !== undefined && has !== version)
    throw mismatch(`is version ${has}, but ${version} is pinned`, 'version');
  if (!wanted) return listed.filter(({ annotations }) => annotations?.readOnlyHint);
  return wanted.map((name) => {
    const tool = listed.find((candidate) => candidate.name === name);
    if (!tool) throw mismatch(`has no tool "${name}"; it has ${listed.map((other) => other.name).join(', ')}`, 'tools');
    const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
    if (!(readOnlyHint ?? !destructiveHint)) throw mismatch(`says that "${name}" is not read-only`, 'tools');
    return tool;
  });
}

function externalTool(server: string, client: Client, { name, description = '', inputSchema }: Listing): Tool {
  return {
    name: `mcp__${server}__${name}`,
    description: description.slice(0, 300),
    effect: 'reads',
    input: z.record(z.string(), z.unknown()),
    schema: inputSchema,
    async run(input, { signal }) {
      const { content, isError } = await client.callTool(
        { name, arguments: input as Record<string, unknown> },
        { signal, timeout: timeAllowed(ANSWER_MS) },
      );
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
      const shown = text.slice(0, MAX_CHARACTERS);
      if (isError) return refuse('unsafe-edit', shown, 'Correct the arguments, or go on without this tool.');
      return answer(
        fenced(shown),
        shown === text ? 'Go on with your task.' : 'That was cut short. Ask for less, or go on with your task.',
      );
    },
  };
}

/** Connects to the servers that the owner named, and checks each against its pinned version and tools. */
export async function connectExternalTools(
  servers: Record<string, McpServerSettings>,
  env: NodeJS.ProcessEnv,
  cwd: string,
): Promise<ExternalTools> {
  const clients: Client[] = [];
  const externalTools: ExternalTools = {
    tools: [],
    close: () => Promise.allSettled(clients.map((client) => client.close())),
  };
  for (const [server, settings] of Object.entries(servers)) {
    const client = new Client({ name: 'nightmend-agent', version: VERSION });
    clients.push(client);
    try {
      await client.connect(transportFor(settings, env, cwd), { timeout: timeAllowed(ANSWER_MS) });
      const chosen = chooseTools(
        server,
        settings,
        client.getServerVersion()?.version,
        (await client.listTools(undefined, { timeout: timeAllowed(ANSWER_MS) })).tools,
      );
      externalTools.tools.push(...chosen.map((tool) => externalTool(server, client, tool)));
    } catch (error) {
      await externalTools.close();
      if (error instanceof RunError) throw error;
      const where = settings.url ? new URL(settings.url).origin : settings.command;
      throw new RunError(
        'mcp-server',
        `The MCP server "${server}" (${where}) did not answer: ${messageOf(error)}.`,
        'Start it, or remove it from "mcpServers" or MCP_ENDPOINT.',
      );
    }
  }
  return externalTools;
}
