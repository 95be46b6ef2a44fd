import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { slowTest as test } from '../support/slow.js';
import { nightLockName, readState, wallTime } from '../../src/schedule/state.js';
import { readHistory } from '../../src/schedule/history.js';
import { isHeld } from '../../src/system/lock.js';
import { writeFiles } from '../support/git.js';
import { FAR_OFF, homeOf, oweNights, patiently, usePm2 } from '../support/pm2.js';
import { createRepo, fixable, runCli } from '../support/repo.js';

async function scheduled(config = {}) {
  const repo = await createRepo({ 'a.js': fixable('one') });
  repo.config = { repos: [repo.dir], schedule: FAR_OFF, ...config };
  writeFiles(repo.home, { '.env': `GITHUB_TOKEN=${repo.forge.token}\n` });
  return repo;
}

test('start sweeps nothing; a trigger sweeps, after a reboot too, and uses up no night', async () => {
  const repo = await scheduled();
  const pm2 = usePm2(repo);
  await pm2.start();
  const { due } = readState(homeOf(repo));
  expect((await pm2.apps())['nightmend-nightly']).toMatchObject({
    cron_restart: FAR_OFF,
    autorestart: false,
    exit_code: 0,
  });
  expect(await pm2.trigger('status')).toEqual({
    running: false,
    last: 'never',
    next: due.slice(0, 16).replace('T', ' '),
  });
  expect(repo.forge.calls).toEqual([]);

  await pm2.run('save');
  expect(fs.readFileSync(path.join(pm2.env.PM2_HOME, 'dump.pm2'), 'utf8')).not.toContain(repo.forge.token);
  await pm2.run('kill');
  await pm2.run('resurrect');
  await pm2.settled();

  expect(await pm2.trigger('sweep', 'elsewhere')).toMatchObject({
    status: 'error',
    message: expect.stringContaining(repo.dir),
  });
  expect(await pm2.trigger('sweep', 'shop')).toEqual({ status: 'started', repos: [repo.dir] });
  expect(await pm2.runs(1)).toEqual(['trigger done']);
  expect((await pm2.trigger('status')).last).toContain('fixed 1, flagged 0, draft opened');
  expect(readState(homeOf(repo)).due).toBe(due);

  const doctor = JSON.parse((await runCli(['doctor', '--json'], pm2.env)).stdout);
  expect(doctor.checks.filter(({ status }) => status === 'fail')).toEqual([]);
});

test("PM2's cron runs the night once, and a trigger works after it", async () => {
  const repo = await scheduled();
  const at = new Date(Date.now() + 20_000);
  repo.config.schedule = `${at.getSeconds()} ${at.getMinutes()} ${at.getHours()} * * *`;
  const pm2 = usePm2(repo);
  await pm2.start();
  expect(await pm2.runs(1)).toEqual(['schedule done']);
  expect((await repo.draft()).draft).toBe(true);

  await pm2.run('restart', 'nightmend-nightly');
  await pm2.settled();
  expect((await pm2.trigger('sweep')).status).toBe('started');
  expect(await pm2.runs(2)).toEqual(['schedule done', 'trigger done']);
});

test('a night that outlasts the next slot runs to its end', async () => {
  const repo = await scheduled({ sandbox: 'off', checks: ['sleep 7'] });
  repo.config.schedule = '*/10 * * * * *';
  const pm2 = usePm2(repo);
  await pm2.run('start', 'ecosystem.config.js');
  await patiently(() =>
    expect(readHistory(homeOf(repo))[0]).toMatchObject({ by: 'schedule', outcome: 'done', fixed: 1 }),
  );
});

test('a night that was slept through is caught up once, at low priority, though a trigger, cron and a manual run collide with it', async () => {
  const repo = await scheduled({ sandbox: 'off' });
  const [gate, niceness] = ['gate', 'niceness'].map((file) => path.join(repo.root, file));
  repo.config.checks = [`nice > ${niceness}; until [ -e ${gate} ]; do sleep 0.2; done`];
  const pm2 = usePm2(repo);
  await pm2.start();
  oweNights(repo);
  await patiently(() => expect(fs.readFileSync(niceness, 'utf8')).toBe('19\n'));

  expect((await pm2.trigger('sweep')).status).toBe('busy');
  await pm2.run('restart', 'nightmend-nightly');
  await pm2.settled();
  expect(await repo.run()).toMatchObject({ code: 1, stderr: expect.stringContaining('Another run is sweeping') });
  expect(await isHeld(nightLockName(homeOf(repo)))).toBe(true);
  fs.writeFileSync(gate, '');

  expect(await pm2.runs(1)).toEqual(['catch-up done']);
  expect(readState(homeOf(repo)).due > wallTime(new Date())).toBe(true);
  expect(await repo.forge.pulls()).toHaveLength(1);
});
