import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { FailedTasks } from '../../src/agent/failed-tasks.js';
import { isSweptBy } from '../../src/setup/swept-files.js';
import { Api } from '../../src/forge/api.js';
import { JudgedFixes } from '../../src/night/judged-fixes.js';
import { ReviewQueue } from '../../src/review/queue.js';
import { readHistory, record } from '../../src/schedule/history.js';
import { readState } from '../../src/schedule/state.js';
import { DiskCache } from '../../src/system/disk-cache.js';
import { commitFiles, git, scratch, tryGit, writeFiles } from '../support/git.js';
import { serve } from '../support/http.js';
import { connectEditor, serveOverHttp } from '../support/mcp.js';
import { says, startModel } from '../support/model.js';
import { createCheckout, fates, fixable, shadowing } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
const replace = (file, content) => {
  fs.rmSync(file, { recursive: true, force: true });
  if (content === undefined) fs.mkdirSync(path.join(file, 'inside'), { recursive: true });
  else fs.writeFileSync(file, content);
};

slowTest('a night gives the same fixes after each kind of damage to its clone and its caches', async () => {
  const repo = createCheckout({ 'a.js': fixable('one') }, { sandbox: 'off', checks: ['true'] });
  const { patch } = await repo.runNight();
  const [name] = fs.readdirSync(path.join(repo.home, 'clones'));
  const inGit = (file) => path.join(repo.home, 'clones', name, '.git', file);
  const caches = (content) => filesIn(path.join(repo.home, 'cache')).forEach((file) => replace(file, content));
  const damages = [
    () => (replace(inGit('HEAD'), ''), caches('{}')),
    () => (replace(inGit('index'), 'garbage'), caches(undefined)),
    () => (filesIn(inGit('objects')).forEach((file) => replace(file, '')), caches('[1]')),
    () => replace(inGit('refs/remotes/origin/main'), ''),
    ...(process.env.SLOW_TESTS
      ? [() => replace(inGit('index.lock')), () => replace(inGit('FETCH_HEAD')), () => replace(inGit('..'), '')]
      : []),
  ];
  for (const damage of damages) {
    damage();
    const night = await repo.runNight();
    expect([night.patch, night.checks[0].outcome], String(damage)).toEqual([patch, 'passed']);
  }
  expect(patch).toContain('+  if (a) {');
});

test.for([
  '',
  '{"version":1,"fix',
  'null',
  '[]',
  '{"version":1}',
  '{"version":1,"fixes":[null],"failures":[1],"due":"x"}',
  undefined,
])('a stored file that holds %j counts as empty, and is written anew', (content) => {
  const folder = scratch();
  const home = { state: folder, cache: folder };
  const damaged = (name) => (replace(path.join(folder, name), content), path.join(folder, name));
  ['history.jsonl', 'schedule.json', 'failed-shop.json'].forEach(damaged);

  record(home, { repo: 'shop', by: 'hand', outcome: 'done' });
  expect(readHistory(home).map(({ repo }) => repo)).toEqual(['shop']);
  expect(readState(home)).toBeUndefined();
  expect(new JudgedFixes(damaged('judged.json')).fixes).toEqual([]);
  expect(new ReviewQueue(damaged('reviews.json'), async () => true).add('shop', 1, ['delivery'])).toBe(true);
  const refusal = { kind: 'refusal', reason: 'model-failed', detail: 'No.' };
  new FailedTasks(home, 'shop').keep('key', refusal);
  expect(new FailedTasks(home, 'shop').get('key')).toEqual(refusal);
});

test('a cache in which one digit changed gives no wrong answer', () => {
  const file = path.join(scratch(), 'memo');
  const cache = new DiskCache(file);
  cache.at('key').keep({ line: 12 });
  cache.save();
  expect(new DiskCache(file).at('key').known).toEqual({ line: 12 });
  replace(file, fs.readFileSync(file, 'utf8').replace(':12}', ':13}'));
  expect(new DiskCache(file).at('key').known).toBeUndefined();
});

slowTest("the model's fixes outlast two kills and a night without the model", async () => {
  let running;
  const model = await startModel((_request, turn) =>
    [1, 3].includes(turn) ? void running.child.kill('SIGKILL') : says('otherId'),
  );
  const repo = createCheckout(
    { 'a.js': shadowing, 'b.js': shadowing, 'more/c.js': shadowing, 'more/d.js': shadowing },
    { sandbox: 'off', model: { baseUrl: model.baseUrl, mode: 'rewrite' } },
  );
  expect((await (running = repo.run())).code).toBe('SIGKILL');
  // This run never looks at the file that the first one fixed.
  repo.config.include = ['more'];
  expect((await (running = repo.run())).code).toBe('SIGKILL');
  delete repo.config.include;
  await repo.runNight({ noModel: true });

  const night = await repo.runNight();
  expect([night.findings.map(({ status, by }) => `${status} ${by}`), night.model.calls]).toEqual([
    Array(4).fill('fixed model'),
    2,
  ]);
  expect(fs.readdirSync(path.join(repo.home, 'cache')).filter((name) => name.startsWith('judged'))).toEqual([]);
});

test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 is skipped with a note', async () => {
  const repo = createCheckout({ 'a.js': fixable('one'), 'b\uFFFD.js': fixable('two') }, { sandbox: 'off' });
  for (const name of ['café.js', 'café.ts', 'café.txt'])
    fs.writeFileSync(Buffer.concat([Buffer.from(`${repo.dir}/`), Buffer.from(name, 'latin1')]), fixable('three'));
  commitFiles(repo.dir, {});
  const night = await repo.runNight();
  expect([fates(night), night.scan.skipped]).toEqual([
    ['one fixed', 'two fixed'],
    [{ file: 'caf\uFFFD.js', why: 'its name is not UTF-8' }],
  ]);
});

const FILES = ['a.js', 'legacy/b.js', 'legacy/c.js', 'legacy/deep/c.js', 'src/legacy/c.js', 'src/a.test.js'];

test('`exclude` leaves out what the same lines in .gitignore would', () => {
  const dir = scratch();
  git(dir, 'init', '--quiet');
  writeFiles(dir, Object.fromEntries(FILES.map((file) => [file, ''])));
  const glob = fc.constantFrom(
    'legacy',
    'legacy/',
    '/legacy',
    'legacy/*',
    'legacy/**',
    'legacy/c.js',
    'c.js',
    '*.test.js',
    '**/deep',
    'src',
  );
  const line = fc.tuple(fc.constantFrom('', '!'), glob).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 4 }), (exclude) => {
      writeFiles(dir, { '.gitignore': exclude.join('\n') });
      const ignored = tryGit(dir, 'check-ignore', ...FILES)?.split('\n') ?? [];
      expect(FILES.filter((file) => !isSweptBy({ exclude }, '')(file))).toEqual(ignored);
    }),
    { seed: 1, numRuns: 60, examples: [[['legacy/*', '!legacy/c.js']]] },
  );
});

test.for([
  [{ exclude: ['./{src,legacy}/**', '!legacy/{b,x}.js'] }, '', ['a.js', 'legacy/b.js']],
  [{ exclude: ['@(src|legacy)'] }, '', ['a.js']],
  [{ include: ['legacy', '!legacy/deep'] }, '', ['legacy/b.js', 'legacy/c.js']],
  [{ include: ['!legacy', '!src'] }, '', ['a.js']],
  [{ include: ['*.js', '!c.js'] }, 'legacy', ['a.js', 'legacy/b.js']],
])('%j in "%s"', ([settings, folder, swept]) => {
  expect(FILES.filter(isSweptBy(settings, folder))).toEqual(swept);
});

test.for([
  [429, 'Sun, 06 Nov 1994 09:49:37 GMT'],
  [403, 'Sunday, 06-Nov-94 09:49:37 GMT'],
  [503, 'Sun Nov  6 09:49:37 1994'],
])("a %i with Retry-After: %s is read by the forge's clock", async ([status, until]) => {
  let requests = 0;
  const apiUrl = await serve((_request, response) => {
    requests += 1;
    response.writeHead(status, { date: 'Sun, 06 Nov 1994 08:49:37 GMT', 'retry-after': until }).end();
  });
  const api = new Api({ apiUrl, repo: 'acme/shop' }, { name: 'TOKEN', value: 'x' }, { headers: {}, pageSize: {} });
  await expect(api.request('GET /', {}, z.unknown())).rejects.toMatchObject({
    remedy: expect.stringContaining('60 minutes'),
  });
  expect(requests).toBe(1);
});

test.for(['stdio', 'http'])(
  'over %s, a message past the size limit is refused, and the server goes on',
  async (how) => {
    const repo = createCheckout({ 'a.js': fixable('one') });
    const { call } = await connectEditor(repo, { site: how === 'http' ? await serveOverHttp(repo) : undefined });
    const refused = await call('replace_function', { id: 'a.js#one', code: 'x'.repeat(11e6) });
    expect(refused.text).toMatch(/^REFUSED.* over \d+ MB/);
    expect((await call('read_file', { path: 'a.js' })).text).toContain('function one');
  },
);

test('a child that crashes is named with its last error', async () => {
  const config = "setTimeout(() => { throw new RangeError('no room'); });\nawait new Promise(() => {});\n";
  const { code, stderr } = await createCheckout({ 'a.js': fixable('one'), 'eslint.config.mjs': config }).run();
  expect([code, stderr]).toEqual([1, expect.stringContaining('ended before it answered (RangeError: no room)')]);
});

// Each waits out the 20 s that a child gets at least, so they wait side by side.
slowTest('a child that hangs is ended, and the run says which', async () => {
  const HANG = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);';
  const limited = (files, config = {}) =>
    createCheckout({ 'a.js': fixable('one'), ...files }, { sandbox: 'off', limits: { minutes: 0.2 }, ...config });
  const many = Object.fromEntries([...'bcdefghijklmnop'].map((name) => [`${name}.js`, fixable(name)]));
  const config = limited({ ...many, 'eslint.config.mjs': HANG });
  const hangs = `{ create: (context) => { if (context.filename.endsWith('b.js')) ${HANG} return {}; } }`;
  const rule = limited({
    'b.js': fixable('two'),
    'eslint.config.mjs': `export default [{ plugins: { own: { rules: { hangs: ${hangs} } } }, rules: { 'own/hangs': 1 } }];`,
  });
  const install = limited({ 'package.json': { workspaces: ['none'], scripts: { preinstall: 'sleep 600' } } });
  const server = limited({}, { mcpServers: { slow: { command: 'sleep', args: ['600'] } } });
  const fetch = limited({});
  git(fetch.dir, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  git(fetch.dir, 'remote', 'add', 'origin', 'example.invalid:acme/shop');
  // It stands in for ssh, so no host is asked.
  writeFiles(fetch.root, { 'ssh.sh': `echo $$ > ${fetch.root}/pid; exec sleep 600` });
  git(fetch.dir, 'config', 'core.sshCommand', `sh ${fetch.root}/ssh.sh`);
  fetch.config.forge = {
    kind: 'github',
    repo: 'acme/shop',
    apiUrl: await serve((_request, response) => response.writeHead(404).end()),
  };
  Object.assign(fetch.env, { GITHUB_TOKEN: 'a-test-token', GIT_SSH_VARIANT: 'simple' });

  const runs = await Promise.all([
    config.run(),
    install.run(),
    server.run(),
    fetch.run('--dry-run', '--json'),
    rule.run('--json'),
  ]);

  expect(runs.map(({ code, stderr, stdout }) => `${code} ${stderr} ${stdout}`)).toEqual([
    expect.stringMatching(/^1 [^]*config did not load: no answer in 20 s/),
    expect.stringMatching(/^1 [^]*dependencies did not end in time/),
    expect.stringMatching(/^1 [^]*"slow" \(sleep\) did not answer/),
    expect.stringMatching(/^0 [^]*what the checkout last fetched. git fetch did not end/),
    expect.stringMatching(/^0 [^]*"b.js",\s+"why": "ESLint hung/),
  ]);
  const pid = fs.readFileSync(path.join(fetch.root, 'pid'), 'utf8').trim();
  expect(execFileSync('sh', ['-c', `ps -o args= -p ${pid} | grep -v defunct || true`], { encoding: 'utf8' })).toBe('');
});
