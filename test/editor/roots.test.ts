import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as FirstClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as FirstHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { serveOverHttp, TOKEN } from '../support/mcp.js';
import { createCheckout } from '../support/repo.js';

test("a client's roots narrow DIR in any spelling, one that cannot be asked gets DIR, and no result holds a secret", async () => {
  const repo = createCheckout({ 'my app/a.md': `token: ${TOKEN}`, 'b.md': 'b' });
  const site = new URL(`${await serveOverHttp(repo)}/mcp`);
  async function connect(client, Transport) {
    await client.connect(new Transport(site, { requestInit: { headers: { authorization: `Bearer ${TOKEN}` } } }));
    onTestFinished(() => client.close());
    return client;
  }
  const read = (client, path) => client.callTool({ name: 'read_file', arguments: { path } });
  const reads = async (client) => [!(await read(client, 'my app/a.md')).isError, !(await read(client, 'b.md')).isError];
  const [editor, capabilities] = [{ name: 'editor', version: '1.0.0' }, { roots: {} }];

  let root;
  const client = new FirstClient(editor, { capabilities });
  client.fallbackRequestHandler = () =>
    root ? Promise.resolve({ roots: [{ uri: root }] }) : Promise.reject(new Error('no'));
  await connect(client, FirstHttp);
  fs.symlinkSync(`${repo.dir}/my app`, `${repo.root}/link`);
  for (const [given, isNarrowed] of [
    [undefined, false],
    ['vscode-remote://host/shop', false],
    [`${repo.dir}/my app`, true],
    [pathToFileURL(`${repo.dir}/my app/`).href, true],
    [`${repo.root}/link`, true],
    [undefined, true],
  ]) {
    root = given;
    expect(await reads(client), given).toEqual([true, !isNarrowed]);
  }
  expect((await read(client, 'b.md')).content[0].text).toMatch(/^REFUSED.*(root|outside)/);

  const modern = new Client(editor, { capabilities, versionNegotiation: { mode: { pin: '2026-07-28' } } });
  expect(await reads(await connect(modern, StreamableHTTPClientTransport))).toEqual([true, true]);

  for (const path of ['my app/a.md', `my app/${TOKEN}.md`]) {
    const result = await read(client, path);
    expect(JSON.stringify(result.structuredContent)).toContain('***');
    expect(JSON.stringify(result)).not.toContain(TOKEN);
  }
});
