import { randomUUID } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
  type McpServer,
} from '@modelcontextprotocol/server';
import { VERSION } from '../system/own-package.js';
import { isSameSecret } from '../system/secrets.js';
import { MAX_BYTES, OversizedMessage } from './oversized.js';
import type { Tool } from './tool.js';

const MAX_SESSIONS = 100;

/** Clients that begin with `initialize` get a session. Without one, their cancellations would reach no call. */
function sessionHandler(createServer: () => McpServer): (request: Request) => Promise<Response> {
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();
  return async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response('That session has ended.', { status: 404 });
    const transport: WebStandardStreamableHTTPServerTransport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessionclosed: (ended) => void sessions.delete(ended),
      onsessioninitialized(begun) {
        const [oldest] = sessions.set(begun, transport);
        if (sessions.size > MAX_SESSIONS && sessions.delete(oldest![0])) void oldest![1].close();
      },
    });
    await createServer().connect(transport);
    return transport.handleRequest(request);
  };
}

/** Streamable HTTP at /mcp, and the version and tools at /info. A web page or another user of this machine gets neither. */
export function httpListener(createServer: () => McpServer, tools: Tool[], token: string): RequestListener {
  const [withSession, modern] = [sessionHandler(createServer), createMcpHandler(createServer, { legacy: 'reject' })];
  const mcp = toNodeHandler({
    fetch: async (request) => ((await isLegacyRequest(request)) ? withSession(request) : modern.fetch(request)),
  });
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  return (request, response) => {
    const reply = (status: number, body: object, headers = {}): void =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    if (!guards.every((passes) => passes(request, response))) return;
    if (!isSameSecret(request.headers.authorization?.replace(/^Bearer /i, '') ?? '', token))
      return reply(401, { error: 'Send NIGHTMEND_MCP_TOKEN as a bearer token.' }, { 'www-authenticate': 'Bearer' });
    const [route] = (request.url ?? '').split('?');
    if (route === '/info')
      return reply(200, { name: 'nightmend', version: VERSION, tools: tools.map(({ name }) => name) });
    if (route !== '/mcp') return reply(404, { error: 'The routes are /mcp and /info.' });
    if (!(Number(request.headers['content-length']) > MAX_BYTES.http)) return void mcp(request, response);
    const oversized = new OversizedMessage(MAX_BYTES.http);
    request.on('data', (chunk: Buffer) => oversized.add(chunk)).on('end', () => reply(200, oversized.reply));
  };
}
