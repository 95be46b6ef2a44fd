import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commitFiles, git, PROJECT, scratch, writeFiles } from '../support/git.js';
import { createCheckout, createRepo, fixable } from '../support/repo.js';

const run = promisify(execFile);

test('PM2 runs the one-shot, which sweeps each repo, opens a draft and stops', async () => {
  const repo = await createRepo({ 'a.js': fixable('one') });
  repo.config = { repos: ['/no/such/repo', repo.dir] };
  writeFiles(repo.home, { '.env': `GITHUB_TOKEN=${repo.forge.token}\n` });
  const env = {
    ...process.env,
    ...repo.environment(),
    PM2_HOME: scratch(),
    PM2_DISCRETE_MODE: 'true',
    PM2_DISABLE_VERSION_CHECK: 'true',
    PM2_NO_INTERACTION: 'true',
  };
  const pm2 = async (...args) =>
    (await run(path.join(PROJECT, 'node_modules/.bin/pm2'), args, { cwd: PROJECT, env })).stdout;
  onTestFinished(() => pm2('kill'));

  await pm2('start', 'ecosystem.config.js');
  const app = await vi.waitFor(
    async () => {
      const [{ pm2_env }] = JSON.parse(await pm2('jlist'));
      expect(pm2_env.status).toBe('stopped');
      return pm2_env;
    },
    { timeout: 90_000, interval: 1500 },
  );

  expect(app).toMatchObject({ name: 'nightmend-nightly', cron_restart: '0 2 * * *', autorestart: false, exit_code: 2 });
  expect(JSON.stringify(app)).not.toContain(repo.forge.token);
  expect((await repo.draft()).draft).toBe(true);
  expect(fs.readFileSync(app.pm_err_log_path, 'utf8')).toContain('/no/such/repo is not a folder');
});

test.runIf(process.env.SLOW_TESTS).for(['npm pack', 'a git URL'])(
  'installed from %s, it runs its main job',
  { timeout: 400_000 },
  async (source) => {
    const [copy, place] = [scratch(), scratch()];
    for (const file of git(PROJECT, 'ls-files', '--cached', '--others', '--exclude-standard').split('\n')) {
      if (fs.existsSync(path.join(PROJECT, file))) fs.cpSync(path.join(PROJECT, file), path.join(copy, file));
    }
    git(copy, 'init', '--quiet');
    commitFiles(copy, {});
    let spec = `git+file://${copy}`;
    if (source === 'npm pack') {
      fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(copy, 'node_modules'));
      spec = path.join(copy, (await run('npm', ['pack', '--silent'], { cwd: copy })).stdout.trim().split('\n').at(-1));
    }
    writeFiles(place, { 'package.json': {} });
    await run('npm', ['install', '--no-audit', '--prefer-offline', spec], { cwd: place });

    const nightmend = path.join(place, 'node_modules/.bin/nightmend');
    const repo = createCheckout({ 'a.js': fixable('one'), 'eslint.config.mjs': null }, { rules: { curly: 'warn' } });
    const { stdout } = await run(nightmend, ['run', repo.dir, '--json'], {
      env: { ...process.env, ...repo.environment() },
    });
    expect(JSON.parse(stdout).findings).toMatchObject([{ status: 'fixed' }]);
    expect((await run(nightmend, ['demo', '--no-model'])).stdout).toContain('### Fixed');
  },
);
