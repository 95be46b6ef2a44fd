import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { loadOwnerConfig, resolveSettings } from '../../src/config/settings.js';
import { diagnoseModel } from '../../src/doctor/model.js';
import { PROJECT, scratch, writeFiles } from '../support/git.js';
import { serve } from '../support/http.js';
import { startHub } from '../support/hub.js';
import { says, startModel } from '../support/model.js';
import { createCheckout, createRepo, eslintConfig, fixable, runCli, shadowing } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const NO_SERVERS = '{\n  // Mine.\n  "model": { "searchUrls": [] },\n}\n';

function init(repo, ...flags) {
  if (!fs.existsSync(repo.home)) writeFiles(repo.home, { 'config.json': NO_SERVERS });
  return runCli(['init', repo.dir, ...flags], { NIGHTMEND_HOME: repo.home, ...repo.env });
}

const settingsOf = (repo) => resolveSettings(loadOwnerConfig({ NIGHTMEND_HOME: repo.home }), repo.dir);

describe('init', () => {
  slowTest('offers, and takes only with --yes: the token, the backlog, and a model', async () => {
    const repo = await createRepo({
      'a.js': fixable('one') + fixable('two'),
      'eslint-suppressions.json': { 'a.js': { curly: { count: 1 } } },
    });
    repo.tag('v2.0.0');
    const hub = await startHub('GGUF, but another model');
    repo.env.HF_ENDPOINT = hub.site;

    const asked = await init(repo);
    expect(asked.stdout, asked.stderr).toMatch(
      /forge +acme\/shop on github[^]*0 findings to fix[^]*"scope": "backlog".* 2 findings to fix in older files; 1 suppressed finding[^]*Pass --yes to fetch[^]*next +(npx )?pm2 start/,
    );
    expect(asked.stdout).toMatch(/^curly +2 +2 +0\n[^]*can fix 2 \(100%\)[^]*only with "scope": "backlog"/m);
    expect([settingsOf(repo).scope, hub.requests, fs.readdirSync(repo.home)]).toEqual(['changed', [], ['config.json']]);

    const taken = await init(repo, '--yes');
    expect(taken.stdout).toMatch(
      /\(Apache-2.0\) from Hugging Face is 1,117 MB[^]*download failed: .*checksum is wrong/,
    );
    expect([hub.requests, taken.stdout.includes(repo.forge.token)]).toEqual([
      [{ method: 'HEAD', url: expect.stringMatching(/resolve\/[0-9a-f]{40}\//) }],
      false,
    ]);
    expect(settingsOf(repo)).toMatchObject({ scope: 'backlog', repos: [{ path: repo.dir }] });
    expect(fs.readFileSync(`${repo.home}/config.json`, 'utf8')).toContain('// Mine.');
    expect([fs.readFileSync(`${repo.home}/.env`, 'utf8'), fs.statSync(`${repo.home}/.env`).mode & 0o777]).toEqual([
      `GITHUB_TOKEN=${repo.forge.token}\n`,
      0o600,
    ]);
  });

  test('offers rules with their counts to a clean repo, and a kill during the download loses no choice', async () => {
    const repo = createCheckout({
      'eslint.config.mjs': eslintConfig(['eqeqeq']),
      'a.js': `${fixable('one')}${fixable('two')}export function three() {\n  var a = 1;\n  return a;\n}\n`,
    });
    writeFiles(repo.home, { 'config.json': NO_SERVERS });
    const HF_ENDPOINT = await serve(() => child.kill('SIGKILL'));
    const child = spawn(process.execPath, [`${PROJECT}/dist/src/cli/main.js`, 'init', repo.dir, '--yes'], {
      env: { ...process.env, NIGHTMEND_HOME: repo.home, HF_ENDPOINT },
    });
    const [stdout, [, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    expect([signal, stdout]).toEqual(['SIGKILL', expect.stringMatching(/^config [^]*curly \(2\), no-var \(1\)/)]);
    expect(settingsOf(repo)).toMatchObject({ repos: [{ path: repo.dir }], rules: { curly: 'warn', 'no-var': 'warn' } });
  });
});

slowTest('a night never downloads a model, and a model file that does not load costs only its fixes', async () => {
  const hub = await startHub('GGUF');
  const repo = createCheckout({ 'a.js': fixable('one') + shadowing });
  repo.env.HF_ENDPOINT = hub.site;
  expect((await repo.run()).stdout).toContain('1 model-unavailable');
  writeFiles(repo.home, { 'broken.gguf': '<html>Not found</html>' });
  repo.config = { model: { file: 'broken.gguf' } };
  expect(await repo.run()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/fixed +1[^]*waits for a model. broken.gguf/),
  });
  expect(hub.requests).toEqual([]);
});

describe('doctor', () => {
  async function doctor(repo) {
    const env = { ...repo.environment(), PM2_HOME: scratch() };
    const files = () =>
      fs
        .readdirSync(repo.root, { recursive: true })
        .map((file) => `${file} ${fs.statSync(path.join(repo.root, file)).mtimeMs}`);
    const before = files();
    const { code, stdout } = await runCli(['doctor', '--json'], env);
    const { checks } = JSON.parse(stdout);
    expect([files(), repo.forge.writes(), fs.readdirSync(env.PM2_HOME)]).toEqual([before, [], []]);
    for (const { status, remedy } of checks) expect(Boolean(remedy)).toBe(status !== 'ok');
    return { code, ...Object.fromEntries(checks.map(({ check, status, detail }) => [check, `${status}: ${detail}`])) };
  }

  slowTest('sees what the night would see, writes nothing, and gives each failure a remedy', async () => {
    const { baseUrl } = await startModel(
      (request) => (request.response_format ? [400, { error: 'no schema' }] : says('otherId')),
      {
        models: ['chat:1b'],
        ollama: { 'chat:1b': { context_length: 2048 } },
      },
    );
    const repo = await createRepo({ 'a.js': fixable('one') });
    repo.config = { repos: [repo.dir], checks: ['echo "Error: no database"; false'], model: { baseUrl, name: 'chat' } };
    expect(await doctor(repo)).toMatchObject({
      code: 1,
      git: expect.stringMatching(/^ok/),
      tag: 'ok: v1.0.0 on main',
      eslint: expect.stringMatching(/^ok: .* 1 finding to fix/),
      checks: expect.stringMatching(/^warn: .* fails on main: Error: no database/),
      token: expect.stringMatching(/^fail: GITHUB_TOKEN is set in this shell only/),
      model: expect.stringMatching(/^fail: .*no model named "chat"; it has chat:1b/),
      schedule: 'fail: PM2 is not running nightmend',
      boot: expect.stringMatching(/^warn/),
    });

    writeFiles(repo.home, { '.env': `GITHUB_TOKEN=${repo.forge.token}` });
    repo.config.model.name = 'chat:1b';
    repo.forge.intercept = (call) => call.url.includes('git-receive-pack') && call.fail(403, 'denied');
    expect(await doctor(repo)).toMatchObject({
      token: expect.stringMatching(/^fail: A push .* would be refused/),
      model: expect.stringMatching(/^warn: .*context window 2,048; it fixed a sample finding/),
    });
  });

  test.for([
    ['cloud', () => says('otherId'), /^ok: .* it fixed a sample finding in 320 tokens/],
    ['cloud', () => [401, { error: { message: 'Incorrect API key' } }], /^fail: .* 401 Incorrect API key/],
    ['fast', () => says('', 'length'), /^fail: .* thought until its reply was cut off.* Switch its thinking off/],
    ['fast', () => says('I am sorry.'), /^warn: .* did not fix a sample finding.* a larger model/],
  ])('tries a fix through the %s model, and says how it went (%#)', async ([role, script, expected]) => {
    const { baseUrl } = await startModel(script);
    const owner = loadOwnerConfig({ NIGHTMEND_HOME: scratch() });
    const { status, detail, remedy } = await diagnoseModel(owner, { baseUrl, name: 'scripted', mode: 'rewrite' }, role);
    expect(`${status}: ${detail} ${remedy}`).toMatch(expected);
  });
});

slowTest("without a token of its own, a run asks `gh` for that host's", async () => {
  const repo = await createRepo({ 'a.js': fixable('one') });
  writeFiles(repo.root, {
    'bin/gh': `#!/bin/sh\n[ "$*" = "auth token --hostname ${new URL(repo.forge.site).host}" ] && echo ${repo.forge.token}\n`,
  });
  fs.chmodSync(`${repo.root}/bin/gh`, 0o755);
  repo.env = { PATH: `${repo.root}/bin:${process.env.PATH}` };
  expect((await repo.run()).stdout).toContain('opened #1');
});
