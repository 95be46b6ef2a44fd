import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isHealthy } from '../../src/model/health.js';
import { Deadline } from '../../src/system/deadline.js';
import { PROJECT, scratch, writeFiles } from '../support/git.js';
import { freePort, sendJson, serve } from '../support/http.js';
import { serveOverHttp, TOKEN } from '../support/mcp.js';
import { calls, handleIn, says, startModel } from '../support/model.js';
import { createCheckout, eslintConfig, fates, SECRET, shadowing } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const stuck = (name, more = '') => `export function ${name}(task) {\n${more}  return task.done = true;\n}\n`;
const PADDING = '  // A remark that makes this function a long one.\n'.repeat(20);
const nameIn = ({ messages }) => /function (\w+)/.exec(messages[1].content)[1];
const asked = ({ requests }) => [...new Set(requests.map(nameIn))];
const fence = (code) => says(`\`\`\`js\n${code.replace('export ', '')}\`\`\``);
const fixResult = (name, more) =>
  fence(stuck(name, more).replace('return task.done = true', 'task.done = true;\n  return true'));
const repoWith = (files, config) =>
  createCheckout({ 'eslint.config.mjs': eslintConfig(['no-return-assign', 'no-shadow']), ...files }, config);

test('small tasks go to the fast model, large and failed ones to the strong, and only the rest to the cloud', async () => {
  const fast = await startModel((request) => (nameIn(request) === 'easy' ? fixResult('easy') : says('Sorry.')));
  const strong = await startModel(
    (request) => ({ hard: fixResult('hard'), large: fixResult('large', PADDING) })[nameIn(request)] ?? says('Sorry.'),
  );
  const cloud = await startModel((request) =>
    nameIn(request) === 'hardest' ? fixResult('hardest') : fence('function tricky(task) {\n  return true;\n}\n'),
  );
  const served = ({ baseUrl }) => ({ baseUrl, name: 'scripted', mode: 'rewrite' });
  const repo = repoWith(
    { 'a.js': ['easy', 'hard', 'hardest', 'tricky'].map((name) => stuck(name)).join('') + stuck('large', PADDING) },
    { model: { ...served(fast), strong: served(strong), cloud: served(cloud) } },
  );

  const night = await repo.runNight();

  expect([fast, strong, cloud].map(asked)).toEqual([
    ['easy', 'hard', 'hardest', 'tricky'],
    ['hard', 'hardest', 'tricky', 'large'],
    ['hardest', 'tricky'],
  ]);
  expect(fates(night)).toEqual([
    'easy fixed',
    'hard fixed',
    'hardest fixed',
    'tricky changes-behaviour',
    'large fixed',
  ]);
  expect(night.model.cloud).toMatchObject({
    requests: cloud.requests.length,
    functions: ['a.js#hardest', 'a.js#tricky'],
  });
  expect(night.notes).toContainEqual(
    expect.stringContaining('2 functions and the results of 0 tool calls left this machine'),
  );
});

test('with the local model down, the cloud gets tools that only read, and no secret', async () => {
  const cloud = await startModel((_request, turn) =>
    turn === 0 ? calls(['read_file', { path: 'keys.md' }]) : fixResult('plain'),
  );
  const repo = repoWith(
    {
      'a.js': stuck('plain'),
      'b.js': stuck('guarded', `  task.token = '${SECRET}';\n`),
      'keys.md': `Use ${SECRET} here.\n`,
    },
    {
      model: {
        baseUrl: `http://127.0.0.1:${await freePort()}/v1`,
        cloud: { baseUrl: cloud.baseUrl, name: 'far', apiKeyEnv: 'CLOUD_KEY' },
      },
    },
  );
  repo.env.CLOUD_KEY = 'the-key-of-the-cloud';

  const night = await repo.runNight();

  expect(fates(night)).toEqual(['plain fixed', 'guarded model-failed']);
  const [first, second] = cloud.requests;
  expect(first.tools.map((tool) => tool.function.name)).toEqual(['read_file', 'search_codebase']);
  expect([first.headers.authorization, second.messages.at(-1).content]).toEqual([
    'Bearer the-key-of-the-cloud',
    expect.stringContaining('Use ***'),
  ]);
  expect(JSON.stringify(cloud.requests)).not.toContain(SECRET);
  expect(night.model.cloud.reads).toEqual(['read_file {"path":"keys.md"}']);
});

test('the health check waits for a model that is loading, and not for a server that says nothing', async () => {
  let asks = 0;
  const loading = await serve((_request, response) =>
    (asks += 1) < 3 ? sendJson(response, 503, { error: 'Loading model' }) : sendJson(response, 200, {}),
  );
  const silent = await serve(() => {});
  expect(
    await Promise.all([loading, silent].map((site) => isHealthy(site, undefined, new Deadline(Infinity)))),
  ).toEqual([true, false]);
});

describe('other servers', () => {
  function filesystem(more) {
    const folder = scratch();
    writeFiles(folder, { 'schema.sql': 'create table labels (label_id int);' });
    const server = path.join(PROJECT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
    return { folder, mcpServers: { files: { command: process.execPath, args: [server, folder], ...more } } };
  }
  const reading = (name, args) =>
    startModel((request, turn) =>
      calls(turn === 0 ? [name, args] : ['rename_variable', { ...handleIn(request), name: 'id', newName: 'labelId' }]),
    );

  test('the agent reads through the official filesystem server, and is offered nothing of it that writes', async () => {
    const { folder, mcpServers } = filesystem({ version: '0.2.0' });
    const { baseUrl, requests } = await reading('mcp__files__read_text_file', { path: `${folder}/schema.sql` });
    const night = await repoWith({ 'a.js': shadowing }, { mcpServers, model: { baseUrl } }).runNight();
    expect([fates(night), requests[1].messages.at(-1).content]).toEqual([
      ['tag/map() fixed'],
      expect.stringContaining('create table labels'),
    ]);
    expect(
      requests[0].tools
        .map((tool) => tool.function.name)
        .filter((name) => /^mcp__.*(write|edit|move|create)/.test(name)),
    ).toEqual([]);
  });

  test.for([
    [{ version: '9.9.9' }, 'but 9.9.9 is pinned'],
    [{ tools: ['read_schema'] }, 'has no tool "read_schema"'],
    [{ tools: ['write_file'] }, '"write_file" is not read-only'],
  ])('%j stops the run', async ([pin, message]) => {
    await expect(
      repoWith({ 'a.js': shadowing }, { mcpServers: filesystem(pin).mcpServers }).runNight(),
    ).rejects.toThrow(message);
  });

  slowTest('MCP_ENDPOINT lends the tools of a server on HTTP', async () => {
    const site = await serveOverHttp(createCheckout({ 'glossary.md': 'A tag is a label.' }));
    const { baseUrl, requests } = await reading('mcp__endpoint__read_file', { path: 'glossary.md' });
    const repo = repoWith({ 'a.js': shadowing }, { model: { baseUrl } });
    repo.env = { MCP_ENDPOINT: `${site}/mcp`, MCP_ENDPOINT_TOKEN: TOKEN };
    await repo.runNight();
    expect(requests[1].messages.at(-1).content).toContain('A tag is a label.');
  });
});
