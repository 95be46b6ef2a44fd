import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { EDITOR_TOOLS } from '../../src/mcp/tools/all.js';
import { git, writeFiles } from '../support/git.js';
import { connectEditor, serveOverHttp, TOKEN } from '../support/mcp.js';
import { patiently } from '../support/pm2.js';
import { createCheckout, fixable, fixed, SECRET } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const read = (repo, file) => fs.readFileSync(path.join(repo.dir, file), 'utf8');

test.for([
  [1, 'stdio'],
  [2, 'stdio'],
  [1, 'HTTP'],
  [2, 'HTTP'],
])('client %i over %s lists, reads, fixes, sees progress and cancels', async ([line, transport]) => {
  const repo = createCheckout({ 'a.js': '', 'AGENTS.md': 'Prefer short names.\n' });
  const pidFile = path.join(repo.root, 'pid');
  repo.config = { sandbox: 'off', checks: [`echo $$ > ${pidFile}; exec sleep 600`] };
  writeFiles(repo.dir, { 'a.js': fixable('one') });
  const { client, call } = await connectEditor(repo, {
    line,
    site: transport === 'HTTP' && (await serveOverHttp(repo)),
  });

  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual(
    EDITOR_TOOLS.map(({ name, effect }) => [name, effect === 'reads']),
  );
  expect(tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name)).toEqual(
    expect.arrayContaining(['propose_edits', 'rename_variable']),
  );
  const texts = await Promise.all(
    (await client.listResources()).resources.map(
      async ({ uri }) => (await client.readResource({ uri })).contents[0].text,
    ),
  );
  expect(texts).toEqual([expect.stringContaining('below 10'), expect.stringContaining('a.js'), 'Prefer short names.']);

  const [{ id, hash }] = (await call('lint_file', { path: 'a.js' })).findings;
  await call('autofix', { id, hash });
  expect(read(repo, 'a.js')).toBe(fixed('one'));

  const [stop, progress] = [new AbortController(), []];
  const running = call('run_tests', {}, { signal: stop.signal, onprogress: ({ message }) => progress.push(message) });
  await patiently(() =>
    expect([fs.existsSync(pidFile), progress.join()]).toEqual([true, expect.stringContaining('sleep')]),
  );
  stop.abort();
  await expect(running).rejects.toThrow();
  await patiently(() => expect(() => process.kill(Number(fs.readFileSync(pidFile, 'utf8')), 0)).toThrow('ESRCH'));
});

test('HTTP wants the token, and a Host and Origin of this machine; --read-only neither writes nor runs', async () => {
  const repo = createCheckout({ 'a.js': fixable('one') });
  const site = await serveOverHttp(repo, '--read-only');
  const authorization = `Bearer ${TOKEN}`;
  const status = (headers) =>
    new Promise((resolve) => http.get(`${site}/info`, { headers }, (reply) => resolve(reply.resume().statusCode)));
  const tries = [
    {},
    { authorization: 'Bearer wrong' },
    { authorization, host: 'example.invalid' },
    { authorization, origin: 'https://example.invalid' },
  ];
  expect(await Promise.all(tries.map(status))).toEqual([401, 401, 403, 403]);
  expect(await (await fetch(`${site}/info`, { headers: { authorization } })).json()).toEqual({
    name: 'nightmend',
    version: expect.stringMatching(/^\d+\./),
    tools: ['read_file', 'lint_file', 'read_function', 'check_policy', 'search_codebase', 'list_tasks'],
  });

  const { call } = await connectEditor(repo, { site });
  const { id, hash } = await call('read_function', { id: 'a.js#one' });
  for (const name of ['autofix', 'run_tests']) expect((await call(name, { id, hash })).text).toMatch(/^REFUSED/);
  expect(read(repo, 'a.js')).toBe(fixable('one'));
});

test('private, ignored and outside files are never read or searched, by any path', async () => {
  const hidden = ['src/.env.local', 'src/deploy.pem', 'src/ignored.js', 'other/b.js', '../outside.js', '.git/canary'];
  const repo = createCheckout(
    { '.gitignore': 'ignored.js\n', 'src/open.js': '// canary in the open\n', 'src/long.md': 'line\n'.repeat(9000) },
    { roots: ['src'] },
  );
  writeFiles(repo.dir, Object.fromEntries(hidden.map((file) => [file, '// canary hidden\n'])));
  const links = hidden.map((file, index) => {
    fs.symlinkSync(path.join(repo.dir, file), path.join(repo.dir, `src/link${index}.js`));
    return `src/link${index}.js`;
  });
  const { call } = await connectEditor(repo);

  for (const file of [...hidden, ...links, path.join(repo.root, 'outside.js'), 'src/../other/b.js'])
    for (const tool of ['read_file', 'lint_file'])
      expect((await call(tool, { path: file })).text, file).toMatch(/^REFUSED/);
  expect((await call('search_codebase', { query: 'canary' })).results.map(({ file }) => file)).toEqual(['src/open.js']);
  const { text } = await call('read_file', { path: 'src/long.md' });
  expect([text.length < 20_000, text]).toEqual([true, expect.stringMatching(/Next: .*read_file.*line \d+/)]);
});

test('an edit that a person made meanwhile is not overwritten', async () => {
  const repo = createCheckout({ 'a.js': fixable('one') });
  const { call } = await connectEditor(repo);
  const { id, hash } = await call('read_function', { id: 'a.js#one' });
  writeFiles(repo.dir, { 'a.js': `// Mine.\n${fixable('one')}`.replace('return a', 'return 2') });
  expect((await call('autofix', { id, hash })).text).toMatch(/^REFUSED/);
  await call('autofix', { id, hash: (await call('read_function', { id })).hash });
  expect(read(repo, 'a.js')).toBe(`// Mine.\n${fixed('one')}`.replace('return a', 'return 2'));
});

slowTest('run_tests takes a filter, tests uncommitted work on a copy, and gives failures in brief', async () => {
  const spec = (name, body) =>
    `require('node:test')('${name}', () => { require('fs').writeFileSync('notes.md', 'ruined'); ${body} });\n`;
  const repo = createCheckout({
    'package.json': { scripts: { test: 'node --test' } },
    'notes.md': 'mine',
    'test/cart.test.js': spec('adds up', ''),
  });
  writeFiles(repo.dir, {
    'test/tax.test.js': spec('rounds', "console.log('noise\\n'.repeat(5000)); throw new Error('off by a cent');"),
  });
  const { call } = await connectEditor(repo);
  const { text } = await call('run_tests', {});
  expect([text.length < 3000, text]).toEqual([true, expect.stringContaining('off by a cent')]);
  for (const [filter, passed] of Object.entries({ cart: true, 'adds up': true, rounds: false }))
    expect((await call('run_tests', { filter })).passed, filter).toBe(passed);
  expect(git(repo.dir, 'status', '--short')).toBe('?? test/tax.test.js');
});

test('check_policy finds secrets, banned patterns and licences, and repeats no secret', async () => {
  const packages = {
    'node_modules/strict': { license: 'GPL-3.0-only' },
    'node_modules/choice': { license: '(MIT OR GPL-3.0-only)' },
  };
  const repo = createCheckout(
    { 'a.js': `export const token = '${SECRET}';\ndebugger;\n`, 'package-lock.json': { packages } },
    { policy: { bannedPatterns: ['\\bdebugger\\b'], disallowedLicenses: ['GPL-*'] } },
  );
  const result = await (await connectEditor(repo)).call('check_policy', { paths: ['.'] });
  expect(result.violations.map(({ file, line, kind }) => `${file}:${line} ${kind}`)).toEqual([
    'a.js:1 secret',
    'a.js:2 banned pattern',
    'package-lock.json:1 licence',
  ]);
  expect(JSON.stringify(result)).not.toContain(SECRET);
});

test("the policy guards the night's push, also where only the whole file shows the violation", async () => {
  const repo = createCheckout(
    { 'a.js': fixable('one'), 'b.js': `// Frozen.\n${fixable('two')}`, 'c.js': fixable('three') },
    { policy: { bannedPatterns: ["\\{\\s+return 'one'", 'Frozen[^]*if \\(a\\) \\{'] } },
  );
  const { findings } = await repo.runNight();
  expect(findings.map(({ reason, status }) => reason ?? status)).toEqual(['breaks-policy', 'breaks-policy', 'fixed']);
});
