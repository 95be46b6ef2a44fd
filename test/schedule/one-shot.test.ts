import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { alertsFrom, readHistory } from '../../src/schedule/history.js';
import { recordAndNotify } from '../../src/schedule/notify.js';
import { prune } from '../../src/schedule/prune.js';
import { isOwed, readState, writeState } from '../../src/schedule/state.js';
import { PROJECT, scratch, writeFiles } from '../support/git.js';
import { startGitHub } from '../support/github.js';
import { says, startModel } from '../support/model.js';
import { FAR_OFF, homeOf, oweNights, patiently } from '../support/pm2.js';
import { createCheckout, createRepo, fixable, runCli, shadowing } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

function oneShot(repo) {
  let child;
  const done = new Promise((resolve) => {
    const env = { ...process.env, ...repo.environment() };
    child = execFile(process.execPath, [path.join(PROJECT, 'dist/jobs/nightly.js')], { env }, (error) =>
      resolve(error?.code ?? 0),
    );
  });
  return Object.assign(done, { child });
}

const notified = (repo) =>
  fs
    .readFileSync(`${repo.home}/notified`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

slowTest(
  'repos are swept in turn, each with its own token; one that fails stops none, and one without network is retried alone',
  async () => {
    const repo = await createRepo({ 'a.js': fixable('one') });
    const other = await createRepo(
      { 'b.js': fixable('two') },
      { startForge: () => startGitHub({ token: 'another-token' }) },
    );
    repo.config = {
      schedule: FAR_OFF,
      notify: `cat >> ${repo.home}/notified`,
      repos: ['/no/such/repo', { path: other.dir, tokenEnv: 'OTHER_TOKEN' }, repo.dir],
    };
    writeFiles(repo.home, { '.env': 'OTHER_TOKEN=another-token' });
    other.forge.intercept = ({ response }) => response.destroy();
    oweNights(repo, 3);

    expect(await oneShot(repo)).toBe(2);
    const home = homeOf(repo);
    expect([isOwed(readState(home), new Date()), isOwed(readState(home), new Date(Date.now() + 60_000))]).toEqual([
      false,
      true,
    ]);
    other.forge.intercept = undefined;
    writeState(home, { ...readState(home), begun: { ...readState(home).begun, retryAt: 0 } });
    expect(await oneShot(repo)).toBe(0);
    expect(await oneShot(repo)).toBe(0);

    const events = notified(repo);
    expect(events.filter(({ event }) => event !== 'missed').map(({ event, repo: dir }) => [event, dir])).toEqual([
      ['failed', '/no/such/repo'],
      ['opened', repo.dir],
      ['opened', other.dir],
    ]);
    expect(events[0]).toMatchObject({ event: 'missed', message: expect.stringMatching(/^2 nights were missed/) });
    expect(other.forge.calls.map(({ headers }) => headers.authorization).join()).not.toContain(repo.forge.token);

    const { stdout } = await runCli(['status'], repo.environment());
    expect(stdout).toMatch(
      /PM2 is not running nightmend[^]*alert +The run failed. \/no\/such\/repo is not a folder[^]*alert +Draft #1 is ready[^]*debt +0 ▁ 0 findings left[^]*catch-up +missed/,
    );
  },
);

test('a config that stops loading fails the night once, and still notifies', async () => {
  const repo = createCheckout({});
  repo.config = { schedule: FAR_OFF, repos: [repo.dir], notify: `cat >> ${repo.home}/notified` };
  await oneShot(repo);
  const { notify } = readState(homeOf(repo));
  oweNights(repo);
  writeState(homeOf(repo), { ...readState(homeOf(repo)), notify });
  repo.config.scop = 'all';
  expect([await oneShot(repo), await oneShot(repo)]).toEqual([2, 2]);
  expect(notified(repo)).toMatchObject([{ event: 'failed', message: expect.stringContaining('Did you mean "scope"') }]);
});

slowTest("a stop signal leaves no child, and the model's judged fix is not asked for again", async () => {
  const model = await startModel(() => says('otherId'));
  const repo = await createRepo({ 'a.js': shadowing });
  const sleep = `sleep 9${process.pid}`;
  repo.config = {
    schedule: FAR_OFF,
    repos: [repo.dir],
    checks: [`${sleep} & ${sleep}`],
    model: { baseUrl: model.baseUrl, mode: 'rewrite' },
  };
  const processes = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.startsWith(sleep) || line.includes(repo.home));
  oweNights(repo);

  const running = oneShot(repo);
  await patiently(() => expect(processes().filter((line) => line === sleep)).toHaveLength(2));
  running.child.kill('SIGINT');
  expect(await running).toBe(1);
  await patiently(() => expect(processes()).toEqual([]));
  expect([readHistory(homeOf(repo))[0].outcome, isOwed(readState(homeOf(repo)), new Date())]).toEqual([
    'stopped',
    false,
  ]);

  repo.config.checks = [];
  await repo.runNight();
  expect([repo.inDraft('a.js').includes('otherId'), model.requests.length]).toEqual([true, 1]);
});

test('a pause and a missing model are notified once, the model on its third night', async () => {
  const repo = { home: scratch() };
  const paused = { action: 'paused', why: '`touch hacked` $(touch hacked)' };
  for (const draft of [{ action: 'none' }, paused, paused, paused]) {
    await recordAndNotify(homeOf(repo), `echo "$NIGHTMEND_EVENT: $NIGHTMEND_MESSAGE" >> ${repo.home}/said`, {
      repo: 'shop',
      by: 'schedule',
      outcome: 'done',
      draft,
      modelMissing: true,
    });
  }
  expect(fs.readFileSync(`${repo.home}/said`, 'utf8')).toMatch(/^paused: .*\$\(touch hacked\).*\nmodel-missing: .*\n$/);
  expect(alertsFrom(readHistory(homeOf(repo))).map(({ event }) => event)).toEqual(['paused', 'model-missing']);
});

test('old reports, clones, caches and large logs are pruned, and nothing else', () => {
  const repo = { home: scratch() };
  const old = ['clones/old-0123abcd/.git/config', 'cache/checks-v1-old.json', 'clones/mine/notes.md', 'cache/mine.md'];
  const reports = Array.from({ length: 32 }, (_, day) => `reports/shop-0123abcd/${100 + day}/report.md`);
  writeFiles(repo.home, {
    ...Object.fromEntries(
      [...old, ...reports, 'clones/new-0123abcd/.git/config', 'cache/checks-v1-new.json'].map((file) => [file, '']),
    ),
    'logs/nightmend.log': 'x'.repeat(6e6),
  });
  for (const file of old) fs.utimesSync(path.join(repo.home, file), 0, 0);
  prune(homeOf(repo));
  const list = (folder) => fs.readdirSync(path.join(repo.home, folder));
  expect([list('clones'), list('cache'), list('reports/shop-0123abcd')[0]]).toEqual([
    ['mine', 'new-0123abcd'],
    ['checks-v1-new.json', 'mine.md'],
    '102',
  ]);
  expect(fs.statSync(path.join(repo.home, 'logs/nightmend.log')).size).toBe(0);
});
