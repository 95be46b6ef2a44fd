import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { findHome } from '../../src/config/home.js';
import { readHistory } from '../../src/schedule/history.js';
import { nightLockName, wallTime, writeState } from '../../src/schedule/state.js';
import { isHeld } from '../../src/system/lock.js';
import { PROJECT, scratch } from './git.js';

export const patiently = (check) => vi.waitFor(check, { timeout: 90_000, interval: 250 });

export const homeOf = (repo) => findHome({ NIGHTMEND_HOME: repo.home });

/** A schedule whose time is never near, so that only the test decides when a night is owed. */
export const FAR_OFF = `0 ${(new Date().getHours() + 12) % 24} * * *`;

/** As if the machine had slept through the last few nights. */
export function oweNights(repo, nights = 1) {
  const last = new Date();
  last.setHours(Number(FAR_OFF.split(' ')[1]), 0, 0, 0);
  last.setDate(last.getDate() - (last > new Date() ? nights : nights - 1));
  writeState(homeOf(repo), { version: 1, schedule: FAR_OFF, due: wallTime(last) });
}

/** A PM2 daemon of the test's own. */
export function usePm2(repo) {
  const env = {
    ...process.env,
    ...repo.environment(),
    PM2_HOME: scratch(),
    PM2_DISCRETE_MODE: 'true',
    PM2_DISABLE_VERSION_CHECK: 'true',
    PM2_NO_INTERACTION: 'true',
    NO_COLOR: '1',
  };
  const run = async (...args) =>
    (await promisify(execFile)(path.join(PROJECT, 'node_modules/.bin/pm2'), args, { cwd: PROJECT, env })).stdout;
  onTestFinished(() => run('kill'));
  const apps = async () =>
    Object.fromEntries(JSON.parse(await run('jlist')).map(({ name, pid, pm2_env }) => [name, { ...pm2_env, pid }]));
  const settled = () =>
    patiently(async () => {
      const all = await apps();
      expect([all['nightmend-nightly'].status, all.nightmend.axm_actions.length]).toEqual(['stopped', 2]);
    });
  return {
    env,
    run,
    apps,
    settled,
    start: async (file = 'ecosystem.config.js') => (await run('start', file), settled()),
    trigger: async (...args) => JSON.parse(/\]=(\{.*\})/.exec(await run('trigger', 'nightmend', ...args))[1]),
    /** The history, once it has this many runs and none is active. */
    runs: (count) =>
      patiently(async () => {
        const entries = readHistory(homeOf(repo));
        expect([entries.length >= count, await isHeld(nightLockName(homeOf(repo)))]).toEqual([true, false]);
        return entries.map(({ by, outcome }) => `${by} ${outcome}`);
      }),
  };
}
