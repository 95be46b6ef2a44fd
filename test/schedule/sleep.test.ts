import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diagnosePrivacy } from '../../src/doctor/privacy.js';
import { readHistory } from '../../src/schedule/history.js';
import { wasCutShort } from '../../src/schedule/sleep.js';
import { isOwed, readState, writeState } from '../../src/schedule/state.js';
import { awakeMs } from '../../src/system/awake-clock.js';
import { runCommand } from '../../src/system/command.js';
import { Deadline } from '../../src/system/deadline.js';
import { PROJECT, scratch, writeFiles } from '../support/git.js';
import { FAR_OFF, homeOf, oweNights } from '../support/pm2.js';
import { createRepo, fixable } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const HOUR_MS = 3_600_000;

test('sleep uses up no deadline and fires no timeout, and nor does a clock that is set back', () => {
  // The clock starts its tick when first read, and that must be a real timer for the tests after this one.
  awakeMs();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const deadline = new Deadline(60_000);
  const signal = deadline.signal();
  vi.advanceTimersByTime(20_000);
  expect(deadline.remainingMs).toBe(40_000);
  for (const jump of [6 * HOUR_MS, -HOUR_MS]) {
    vi.setSystemTime(Date.now() + jump);
    expect(deadline.remainingMs).toBeCloseTo(40_000, -4);
  }
  vi.advanceTimersByTime(30_000);
  expect(signal.aborted).toBe(false);
  vi.advanceTimersByTime(11_000);
  expect([deadline.passed, signal.reason.name]).toEqual([true, 'TimeoutError']);
});

slowTest(
  'a night that fails in sleep stays owed, even on its last try, and one that wakes after its limit still fixes',
  async () => {
    const repo = await createRepo({ 'a.js': fixable('one') });
    repo.config = { schedule: FAR_OFF, repos: [repo.dir] };
    const [home, clock, slept] = [homeOf(repo), path.join(repo.root, 'clock.cjs'), path.join(repo.root, 'slept')];
    writeFiles('/', {
      [clock]: `const now = Date.now, { existsSync } = require('node:fs');
      Date.now = () => now() + (existsSync(${JSON.stringify(slept)}) ? ${6 * HOUR_MS} : 0);`,
    });
    /** The machine sleeps for six hours during the run's first request to the forge. */
    function sleepyNight(onRequest) {
      return new Promise((resolve) => {
        const env = { ...process.env, ...repo.environment() };
        const args = ['--require', clock, path.join(PROJECT, 'dist/jobs/nightly.js')];
        rmSync(slept, { force: true });
        execFile(process.execPath, args, { env }, resolve);
        repo.forge.intercept = (call) => (writeFileSync(slept, ''), onRequest(call));
      });
    }
    oweNights(repo);
    writeState(home, { ...readState(home), begun: { finished: [], tries: 9, retryAt: 0 } });

    await sleepyNight(({ response }) => response.destroy());
    expect(readHistory(home)).toMatchObject([{ outcome: 'stopped', why: expect.stringContaining('slept') }]);
    expect([readState(home).begun.tries, isOwed(readState(home), new Date(Date.now() + 120_000))]).toEqual([9, true]);

    writeState(home, { ...readState(home), begun: { ...readState(home).begun, retryAt: 0 } });
    await sleepyNight(() => undefined);
    expect(readHistory(home).at(-1)).toMatchObject({ outcome: 'done', fixed: 1, draft: { action: 'opened' } });
    expect(readState(home).begun).toBeUndefined();
  },
);

test.for([
  [['over-limit'], true],
  [['too-complex', 'model-unavailable'], true],
  [['too-complex'], false],
  [['fixed', 'over-limit'], false],
  [[], false],
])('after sleep, a run with the findings %j is owed again: %s', ([reasons, expected]) => {
  const findings = reasons.map((reason) => (reason === 'fixed' ? { status: reason } : { status: 'flagged', reason }));
  expect(wasCutShort({ findings })).toBe(expected);
});

test('on macOS, doctor warns of repos in the folders that need a permission', () => {
  const repos = ['/Users/me/documents/shop', '/Users/me/Documents2/shop', '/Volumes/work/shop', '/Users/me/code/shop'];
  expect(diagnosePrivacy(repos, 'darwin', '/Users/me').map(({ detail }) => detail.split(' ').at(-1))).toEqual([
    repos[0],
    repos[2],
  ]);
  expect(diagnosePrivacy(repos, 'linux', '/Users/me')).toEqual([]);
});

test('a command is not timed out by a timer that fires on waking', async () => {
  const folder = scratch();
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const running = runCommand('until [ -e awake ]; do sleep 0.02; done', { cwd: folder, timeoutMs: HOUR_MS });
  // As on macOS, both the wall clock and the timers run on.
  vi.advanceTimersByTime(1.5 * HOUR_MS);
  writeFiles(folder, { awake: '' });
  expect(await running).toMatchObject({ ok: true, timedOut: false });
});
