import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { slowTest as test } from '../support/slow.js';
import { isForgeHost, locateForge } from '../../src/forge/locate.js';
import { git, scratch, writeFiles } from '../support/git.js';
import { startGitHub } from '../support/github.js';
import { createRepo, fixable, fixed } from '../support/repo.js';

const ONE = { 'a.js': fixable('one') };

function onFirst(repo, step, fault, times = 1) {
  let left = times;
  repo.forge.intercept = (call) => call.step === step && (left -= 1) >= 0 && fault(call);
}

function script(file, text) {
  writeFiles(path.dirname(file), { [path.basename(file)]: `#!/bin/sh\n${text}\n` });
  fs.chmodSync(file, 0o755);
  return file;
}

const cutOff = ({ response }) =>
  response
    .writeHead(200, { 'content-type': 'application/json', 'content-length': '900' })
    .write('[{"num', () => response.destroy());

describe('a passing fault costs nothing', () => {
  test.for([
    [
      'a create that went through and answered 502',
      'POST pulls',
      async (call) => (await call.proceed(), call.fail(502, 'Bad Gateway')),
    ],
    ['a create that did not go through', 'POST pulls', (call) => call.fail(502, 'Bad Gateway')],
    ['a create answered with a redirect', 'POST pulls', (call) => call.fail(301, 'Moved', { location: call.url })],
    ['a secondary rate limit', 'POST pulls', (call) => call.fail(403, 'secondary rate limit', { 'retry-after': '1' })],
    [
      'a primary rate limit',
      'GET pulls',
      (call) =>
        call.fail(429, 'rate limit', {
          'x-ratelimit-remaining': '0',
          'x-ratelimit-reset': String(Math.ceil(Date.now() / 1000)),
        }),
    ],
    ['a cut-off list', 'GET pulls', cutOff],
    ['a push whose answer is lost', 'push', async (call) => (await call.proceed(), call.response.destroy())],
  ])('%s', async ([, step, fault]) => {
    const repo = await createRepo(ONE);
    onFirst(repo, step, fault);
    expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 1 });
    expect(await repo.forge.pulls()).toHaveLength(1);
  });
});

describe('a lasting fault fails the night with its remedy, and the next night finishes the job', () => {
  test.for([
    ['a list that is always cut off', 'GET pulls', cutOff, /cut off|terminated/, /next run/],
    ['a 409 for the list', 'GET pulls', (call) => call.fail(409, 'Conflict'), /409/, /next run/],
    ['an expired token', 'GET repo', (call) => call.fail(401, 'Bad credentials'), /401/, /expired.*GITHUB_TOKEN/],
    [
      'a token that may not open pull requests',
      'POST pulls',
      (call) => call.fail(403, 'Resource not accessible by integration'),
      /403/,
      /Pull requests/,
    ],
    [
      "Actions' own token, where a setting forbids it to open pull requests",
      'POST pulls',
      (call) => call.fail(403, 'GitHub Actions is not permitted to create or approve pull requests.'),
      /403/,
      /Turn on "Allow GitHub Actions/,
    ],
    ['a token that may not push', 'push', (call) => call.fail(403, 'denied'), /push .* was refused/, /Contents/],
    [
      'an hour of rate limit',
      'GET pulls',
      (call) => call.fail(403, 'rate limit', { 'retry-after': '3600' }),
      /rate limit/,
      /60 minutes/,
    ],
  ])('%s', async ([, step, fault, message, remedy]) => {
    const repo = await createRepo(ONE);
    onFirst(repo, step, fault, Infinity);
    await expect(repo.runNight()).rejects.toMatchObject({
      exitCode: 1,
      message: expect.stringMatching(message),
      remedy: expect.stringMatching(remedy),
    });
    expect(await repo.forge.pulls()).toEqual([]);

    repo.forge.intercept = undefined;
    expect((await repo.runNight()).draft.action).toBe('opened');
    expect([repo.draftCommits().length, (await repo.draft()).body]).toEqual([1, expect.stringContaining('`one`')]);
  });

  test.for([
    ['', /branch rules and hooks/],
    ['Commits must have verified signatures.', /"sign": true/],
    ['refusing to allow an App to update workflow', /"workflow" permission/],
  ])('a push refused by a hook that says %j', async ([words, remedy]) => {
    const repo = await createRepo(ONE);
    script(path.join(repo.forge.peoplesUrl, 'hooks/pre-receive'), `printf '${words}' >&2; exit 1`);
    await expect(repo.runNight()).rejects.toMatchObject({ code: 'push', remedy: expect.stringMatching(remedy) });
    const patch = fs.readdirSync(repo.home, { recursive: true }).find((file) => file.endsWith('fixes.patch'));
    expect(repo.patched(fs.readFileSync(path.join(repo.home, patch), 'utf8'), 'a.js')).toBe(fixed('one'));
  });
});

test('where drafts are not allowed, a WIP title stands in', async () => {
  const repo = await createRepo(ONE);
  repo.forge.allowsDrafts = false;
  await repo.runNight();
  expect(await repo.draft()).toMatchObject({ draft: false, title: expect.stringMatching(/^WIP: /) });
  repo.pushToBase({ 'b.js': fixable('two') });
  expect((await repo.runNight()).draft.action).toBe('appended');
  await repo.forge.edit(1, { title: 'Ready' });
  expect((await repo.runNight()).draft.action).toBe('paused');
});

test("the owner's hooks, signing prompt, line-end setting and GIT_DIR have no say", async () => {
  const repo = await createRepo(ONE);
  const ran = path.join(repo.root, 'ran');
  for (const hook of ['pre-commit', 'prepare-commit-msg', 'post-checkout', 'pre-push', 'reference-transaction'])
    script(path.join(repo.root, 'hooks', hook), `touch ${ran}; exit 1`);
  const prompt = script(path.join(repo.root, 'gpg'), `touch ${ran}; sleep 100`);
  const config = `[core]\nhooksPath=${repo.root}/hooks\nautocrlf=true\n[commit]\ngpgSign=true\n[push]\ngpgSign=true\nfollowTags=true\n[gpg]\nprogram=${prompt}\n[diff]\nnoprefix=true\n[color]\nui=always\n`;
  writeFiles(repo.root, { gitconfig: config });
  Object.assign(repo.env, {
    GIT_CONFIG_GLOBAL: path.join(repo.root, 'gitconfig'),
    GIT_DIR: path.join(repo.dir, '.git'),
  });
  expect(await repo.run()).toMatchObject({ code: 0, stdout: expect.stringContaining('opened #1') });
  expect([fs.existsSync(ran), repo.inDraft('a.js')]).toEqual([false, fixed('one')]);
});

describe('remotes and tokens', () => {
  test.for([
    ['classic', `ghp_${'aB1'.repeat(12)}`],
    ['fine-grained', `github_pat_${'aB1'.repeat(27)}`],
    ['App', `ghs_12345_${['aB1-'.repeat(20), 'cD2_'.repeat(60), 'eF3'.repeat(60)].join('.')}`],
  ])('a %s token over HTTPS reaches no argv, output or file', async ([, token]) => {
    const keys = scratch();
    const [key, cert] = ['key.pem', 'cert.pem'].map((file) => path.join(keys, file));
    execFileSync(
      'openssl',
      [
        'req',
        '-x509',
        '-newkey',
        'ec',
        '-pkeyopt',
        'ec_paramgen_curve:P-256',
        '-nodes',
        '-subj',
        '/CN=test',
        '-addext',
        'subjectAltName=IP:127.0.0.1',
        '-keyout',
        key,
        '-out',
        cert,
      ],
      { stdio: 'ignore' },
    );
    const createServer = (handle) =>
      https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, handle);
    const repo = await createRepo(ONE, { startForge: () => startGitHub({ token, createServer }) });
    repo.forge.isPrivate = true;
    const realGit = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    script(path.join(repo.root, 'bin/git'), `echo "$@" >> ${repo.home}/argv; exec ${realGit} "$@"`);
    Object.assign(repo.env, {
      PATH: `${repo.root}/bin:${process.env.PATH}`,
      NODE_EXTRA_CA_CERTS: cert,
      GIT_SSL_CAINFO: cert,
    });

    const { code, stdout, stderr } = await repo.run('--json');
    onFirst(repo, 'GET pulls', (call) => call.fail(400, `Bad header: ${call.headers.authorization}`));
    const failed = await repo.run();

    expect([code, failed.code, (await repo.draft()).number], stderr).toEqual([0, 1, 1]);
    expect(fs.readFileSync(`${repo.home}/argv`, 'utf8')).toContain('push');
    const files = fs.readdirSync(repo.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const everything = [
      stdout,
      stderr,
      failed.stderr,
      ...files.map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'latin1')),
    ].join();
    for (const secret of [token, btoa(`x-access-token:${token}`)]) expect(everything).not.toContain(secret);
  });

  test.for(['GIT_SSH_COMMAND', 'core.sshCommand'])("an SSH origin goes through the owner's %s", async (setting) => {
    const repo = await createRepo(ONE);
    // It stands in for ssh by running git's command here, on the forge's folder.
    const ssh = script(
      path.join(repo.root, 'ssh'),
      `for last; do :; done; exec git "$(echo "$last" | sed 's/^git-//; s/ .*//')" ${repo.forge.peoplesUrl}`,
    );
    git(repo.dir, 'remote', 'set-url', 'origin', 'git@127.0.0.1:acme/shop.git');
    if (setting === 'GIT_SSH_COMMAND') repo.env[setting] = ssh;
    else git(repo.dir, 'config', setting, ssh);
    repo.config = { forge: { apiUrl: `${repo.forge.site}/api/v3` } };
    expect(await repo.run()).toMatchObject({ code: 0, stdout: expect.stringContaining('opened #1') });
    expect(repo.forge.writes()).toEqual(['POST pulls']);
  });

  test.for([
    ['git@github.com:acme/shop.git', {}, 'https://api.github.com'],
    ['https://github.com/acme/shop/', {}, 'https://api.github.com'],
    ['ssh://git@ssh.github.com:443/acme/shop.git', {}, 'https://api.github.com'],
    ['ssh://git@git.example.invalid:2222/acme/shop.git', { kind: 'github' }, 'https://git.example.invalid/api/v3'],
    [
      'https://example.invalid:3000/gitea/acme/shop.git',
      { kind: 'gitea' },
      'https://example.invalid:3000/gitea/api/v1',
    ],
  ])('the API of %s', async ([origin, settings, apiUrl]) => {
    expect(await locateForge(settings, [origin])).toMatchObject({ apiUrl, repo: 'acme/shop' });
  });

  test("a token goes only to its forge's host, and never in the clear to a secure one", () => {
    const goesTo = (url) => isForgeHost(url, { apiUrl: 'https://api.github.com' });
    expect(
      ['https://github.com/a/b', 'https://gitlab.com/a/b', 'http://github.com/a/b', 'https://com/a/b'].map(goesTo),
    ).toEqual([true, false, false, false]);
  });
});
