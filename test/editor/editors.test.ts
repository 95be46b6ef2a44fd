import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { lastingPath } from '../../src/editor/editors.js';
import { scratch, writeFiles } from '../support/git.js';
import { connectEditor } from '../support/mcp.js';
import { createCheckout, runCli } from '../support/repo.js';

function setUp() {
  const repo = createCheckout({ 'notes.md': 'hello' });
  const env = {
    ...repo.environment(),
    HOME: repo.root,
    XDG_CONFIG_HOME: repo.root,
    COPILOT_HOME: path.join(repo.root, '.copilot'),
  };
  return { repo, init: (editor) => runCli(['init', repo.dir, '--editor', editor], env) };
}

test.for([
  ['cursor', 'shop/.cursor/mcp.json', 'mcpServers', 1],
  ['vscode', 'shop/.vscode/mcp.json', 'servers', 2],
  ['cline', '.cline/data/settings/cline_mcp_settings.json', 'mcpServers', 1],
  ['copilot', '.copilot/mcp-config.json', 'mcpServers', 2],
  ['Claude Code', 'shop/.mcp.json', 'mcpServers', 2],
  ['zed', 'shop/.zed/settings.json', 'context_servers', 1],
])('init --editor %s keeps what is there, and its entry starts the server', async ([editor, file, key, line]) => {
  const { repo, init } = setUp();
  writeFiles(repo.root, { [file]: `\uFEFF{\r\n  // Mine.\r\n  "${key}": { "db": { "command": "db" }, },\r\n}\r\n` });
  expect((await init(editor)).code).toBe(0);
  const text = fs.readFileSync(path.join(repo.root, file), 'utf8');
  const { db, nightmend, ...more } = parse(text.replace(/^\uFEFF/, ''))[key];
  expect([text.includes('// Mine.'), db, more]).toEqual([true, { command: 'db' }, {}]);
  const { call } = await connectEditor(repo, { line, command: nightmend });
  expect((await call('read_file', { path: 'notes.md' })).text).toContain('hello');
});

test('a broken editor config is left as it is, and an unknown editor gets the list', async () => {
  const { repo, init } = setUp();
  writeFiles(repo.dir, { '.cursor/mcp.json': '{ "mcpServers": {' });
  expect(await init('cursor')).toMatchObject({ code: 2, stderr: expect.stringContaining('mcp.json') });
  expect(fs.readFileSync(path.join(repo.dir, '.cursor/mcp.json'), 'utf8')).toBe('{ "mcpServers": {');
  expect(await init('emacs')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cursor, vscode, cline, copilot, claude-code, zed'),
  });
});

test("Homebrew's Node is saved by the link that outlasts an upgrade, if there is one", () => {
  const brew = scratch();
  const node = `${brew}/Cellar/node@22/22.1.0_1/bin/node`;
  writeFiles('/', { [node]: '' });
  expect(lastingPath(node)).toBe(node);
  fs.mkdirSync(`${brew}/opt`);
  fs.symlinkSync('../Cellar/node@22/22.1.0_1', `${brew}/opt/node@22`);
  expect(lastingPath(node)).toBe(`${brew}/opt/node@22/bin/node`);
});
