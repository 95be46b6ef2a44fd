import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { commitFiles, git, PROJECT, scratch, writeFiles } from '../support/git.js';
import { usePm2 } from '../support/pm2.js';
import { createCheckout, fixable } from '../support/repo.js';

const run = promisify(execFile);

test.runIf(process.env.SLOW_TESTS).for(['npm pack', 'a git URL'])(
  'installed from %s, it is under 250 MB and runs its main job',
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
    const kilobytes = parseInt((await run('du', ['-sk', 'node_modules'], { cwd: place })).stdout, 10);
    expect(kilobytes * 1024).toBeLessThan(250e6);

    const nightmend = path.join(place, 'node_modules/.bin/nightmend');
    const repo = createCheckout({ 'a.js': fixable('one'), 'eslint.config.mjs': null }, { rules: { curly: 'warn' } });
    const { stdout } = await run(nightmend, ['run', repo.dir, '--json'], {
      env: { ...process.env, ...repo.environment() },
    });
    expect(JSON.parse(stdout).findings).toMatchObject([{ status: 'fixed' }]);
    expect(
      (await run(nightmend, ['demo', '--no-model'], { env: { ...process.env, ...repo.environment() } })).stdout,
    ).toContain('### Fixed');

    repo.config.repos = [repo.dir];
    const pm2 = usePm2(repo);
    await pm2.start(path.join(place, 'node_modules/nightmend/ecosystem.config.js'));
    expect((await pm2.trigger('sweep')).status).toBe('started');
    expect(await pm2.runs(2)).toEqual(['hand done', 'trigger done']);
  },
);
