import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as FirstClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as FirstStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as FirstHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished, vi } from 'vitest';
import { freePort } from './http.js';
import { CLI, runCli } from './repo.js';

export const TOKEN = 'a-token-for-this-test';
/** The two lines of the official client. */
const LINES = {
  1: { Client: FirstClient, Stdio: FirstStdio, Http: FirstHttp },
  2: { Client, Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport },
};

export async function serveOverHttp(repo, ...flags) {
  const port = await freePort();
  const server = runCli(['mcp', repo.dir, '--http', `--port=${port}`, ...flags], {
    ...repo.environment(),
    NIGHTMEND_MCP_TOKEN: TOKEN,
  });
  onTestFinished(() => (server.child.kill(), server));
  return vi.waitFor(async () => (await fetch(`http://127.0.0.1:${port}`), `http://127.0.0.1:${port}`), 30_000);
}

/** An editor's view of `nightmend mcp`: over stdio, or over HTTP at `site`. */
export async function connectEditor(repo, { line = 2, site = undefined, flags = [], command = undefined } = {}) {
  const { Client, Stdio, Http } = LINES[line];
  const client = new Client({ name: 'editor', version: '1.0.0' });
  const started = command ?? {
    command: process.execPath,
    args: [CLI, 'mcp', repo.dir, ...flags],
    env: { ...process.env, ...repo.environment() },
  };
  await client.connect(
    site
      ? new Http(new URL(`${site}/mcp`), { requestInit: { headers: { authorization: `Bearer ${TOKEN}` } } })
      : new Stdio({ ...started, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  async function call(name, args, options = undefined) {
    const { content, structuredContent } = await client.callTool(
      { name, arguments: args },
      ...(line === 1 ? [undefined, options] : [options]),
    );
    return { ...structuredContent, text: content[0].text };
  }
  return { client, call };
}
