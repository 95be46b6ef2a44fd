import { expect } from 'vitest';
import { summarise } from '../../src/report/summary.js';
import { complex, createRepo, fixable, runCli } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

slowTest(
  'one commit has one debt, whatever the night sweeps, and a night that fixes nothing names the backlog',
  async () => {
    const repo = await createRepo({
      'old.js': fixable('one') + complex,
      'eslint-suppressions.json': { 'old.js': { curly: { count: 3 } } },
    });
    repo.tag('v2.0.0');
    const idle = await repo.runNight();
    expect(idle.draft.why).toMatch(/older files hold 1 finding that may be fixable: set scope: "backlog"/);

    repo.pushToBase({ 'new.js': fixable('two') });
    const nights = [
      await repo.runNight({ dryRun: true, all: true }),
      await repo.runNight(),
      JSON.parse((await repo.run('--json')).stdout),
    ];
    expect(nights.map(({ debt }) => `${debt.before} ${debt.after} ${debt.counted}`)).toEqual([
      '12 10 repo',
      '12 11 repo',
      '12 11 repo',
    ]);
    const counted = 'in all files, warnings and suppressed ones included';
    expect(summarise(nights[1])).toContain(`12 findings ${counted}; 11 after the draft`);
    expect((await repo.draft()).body).toMatch(new RegExp(`12 findings before, \\*\\*11 after.*${counted}`));
    expect((await runCli(['status'], repo.environment())).stdout).toContain(`11 findings left ${counted}`);
  },
);
