import { describe, expect, test } from 'vitest';
import { createRepo, fixable, fixed } from '../support/repo.js';
import { slowestTest, slowTest } from '../support/slow.js';

const ONE = { 'a.js': fixable('one') };

describe('SIGKILL', () => {
  /** Kills a run at its nth call to the forge, just after the forge acted on it. False if it had no such call. */
  async function killAt(repo, isFatal) {
    const running = repo.run();
    let count = 0;
    repo.forge.intercept = async (call) => {
      if (!isFatal(call, (count += 1))) return;
      await call.proceed();
      running.child.kill('SIGKILL');
      call.response.destroy();
    };
    const { code } = await running;
    repo.forge.intercept = undefined;
    return code === 'SIGKILL';
  }

  const nights = {
    opening: async () => {},
    rebuilding: async (repo) => {
      await repo.runNight();
      repo.pushToBase({ 'a.js': fixable('one').replace("'one'", "'uno'"), 'c.js': fixable('three') });
    },
  };

  async function survives(night, isFatal) {
    const repo = await createRepo({ ...ONE, 'b.js': fixable('two') }, { config: { checks: ['true'] } });
    await nights[night](repo);
    const wasKilled = await killAt(repo, isFatal);
    await repo.runNight();
    const pulls = await repo.forge.pulls();
    const fixes = night === 'opening' ? 2 : 3;
    expect([pulls.length, pulls[0].body.match(/^- \[x\] .*<!-- fix:/gm).length, repo.draftCommits().length]).toEqual([
      1,
      fixes,
      fixes,
    ]);
    expect(pulls[0].body).not.toContain('declined:');
    expect(pulls[0].body).toContain('`true` passes');
    return wasKilled;
  }

  test.for(['fetch', 'push'])('while opening, after the %s', async (fatal) => {
    expect(await survives('opening', ({ step }) => step === fatal)).toBe(true);
  });

  slowestTest.for(Object.keys(nights))('while %s, after every write', { timeout: 600_000 }, async (night) => {
    let steps = 0;
    for (let killed = true; killed; steps += 1) {
      const seen = [];
      killed = await survives(night, ({ step }) => /^(push|POST|PATCH)/.test(step) && seen.push(step) > steps);
    }
    expect(steps).toBeGreaterThan(2);
  });

  slowTest("in the middle of a check, with git's locks left behind", async () => {
    const repo = await createRepo(ONE);
    repo.config = {
      sandbox: 'off',
      checks: ['echo ruined > a.js; touch .git/index.lock .git/HEAD.lock; kill -9 $PPID'],
    };
    expect((await repo.run()).code).toBe('SIGKILL');
    repo.config = {};
    await repo.runNight();
    expect(repo.inDraft('a.js')).toBe(fixed('one'));
  });
});
