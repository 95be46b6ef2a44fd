import { describe, expect, test, vi } from 'vitest';
import { commitFiles, writeFiles } from '../support/git.js';
import { hasGitea, startGitea } from '../support/gitea.js';
import { startGitHub } from '../support/github.js';
import { says, startModel } from '../support/model.js';
import { BRANCH, complex, createRepo, fates, fixable, fixed, shadowing } from '../support/repo.js';
import { slowestTest, slowTest } from '../support/slow.js';

for (const [name, startForge, runs, longerTest] of [
  ['GitHub', startGitHub, true, slowTest],
  ['Gitea', startGitea, hasGitea, slowestTest],
]) {
  describe.runIf(runs)(`the draft on ${name}`, () => {
    async function withDraft(files, config = {}) {
      const repo = await createRepo(files, { config, startForge });
      expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 1 });
      return repo;
    }

    test('opens one draft, writes nothing when nothing is new, and appends what is', async () => {
      const repo = await withDraft({ 'a.js': fixable('one') + complex });
      const [opened] = await repo.forge.pulls();
      const first = repo.tip();
      expect(opened.draft).toBe(true);
      expect(opened.body).toMatch(
        new RegExp(`\\[\`a.js:3\`\\]\\(.*/${first}/a.js#L3\\) in \`one\`: by ESLint, identical`),
      );
      expect(opened.body).toMatch(/a.js#L8\) in `knot` \(complexity 10, maintainability \d+ of 171\)/);
      expect(repo.inDraft('a.js')).toBe(fixed('one') + complex);

      const written = repo.forge.writes?.();
      expect((await repo.runNight()).draft.action).toBe('unchanged');
      expect(repo.forge.writes?.()).toEqual(written);
      expect([repo.tip(), (await repo.draft()).body]).toEqual([first, opened.body]);

      repo.pushToBase({ 'b.js': fixable('two') });
      repo.loseState();
      const night = await repo.runNight();
      expect(night.draft).toMatchObject({ action: 'appended', number: 1 });
      expect(fates(night).filter((fate) => fate.endsWith('fixed'))).toEqual(['two fixed']);
      expect(repo.draftCommits('%s')).toEqual(['Fix curly in a.js', 'Merge main into the draft', 'Fix curly in b.js']);
      expect(repo.draftCommits()[0]).toBe(first);
      const pulls = await repo.forge.pulls();
      expect(pulls).toHaveLength(1);
      expect(pulls[0].title).toMatch(/2 ESLint fixes in 2 files$/);
      expect(pulls[0].body).toMatch(/`one`[^]*`two`/);
    });

    longerTest("on a conflict, rebuilds its own commits and reuses the model's fix", async () => {
      const model = await startModel((_request, turn) => says(turn === 0 ? 'otherId' : 'anotherName'));
      const repo = await withDraft(
        { 'a.js': fixable('one'), 'b.js': shadowing },
        { model: { baseUrl: model.baseUrl, mode: 'rewrite' } },
      );
      const before = repo.inDraft('b.js');
      repo.pushToBase({ 'a.js': fixable('one').replace("'one'", "'uno'") });
      repo.loseState();

      expect((await repo.runNight()).draft).toMatchObject({ action: 'rebuilt', number: 1 });
      expect(repo.inDraft('a.js')).toBe(fixed('one').replace("'one'", "'uno'"));
      expect(before).toContain('otherId');
      expect(repo.inDraft('b.js')).toBe(before);
      expect(model.requests).toHaveLength(1);
      expect(repo.draftCommits()).toHaveLength(2);
      expect((await repo.runNight()).draft.action).toBe('unchanged');
    });

    test("keeps a person's commit and appends; on a conflict, pauses and says so once", async () => {
      const repo = await withDraft({ 'a.js': fixable('one') });
      const theirs = repo.pushToDraft({ 'notes.md': 'mine\n' });
      repo.pushToBase({ 'b.js': fixable('two') });
      expect((await repo.runNight()).draft.action).toBe('appended');
      expect(repo.draftCommits()).toContain(theirs);

      const tip = repo.tip();
      repo.pushToBase({ 'a.js': fixable('one').replace("'one'", "'uno'") });
      expect((await repo.runNight()).draft.action).toBe('paused');
      repo.loseState();
      expect((await repo.runNight()).draft.action).toBe('paused');
      expect(repo.tip()).toBe(tip);
      expect((await repo.draft()).comments).toEqual([expect.stringContaining('conflicts with the base branch')]);
    });

    longerTest('pauses once it is marked ready for review', async () => {
      const repo = await withDraft({ 'a.js': fixable('one') });
      const tip = repo.tip();
      await repo.forge.markReady(1);
      repo.pushToBase({ 'b.js': fixable('two') });
      const night = await repo.runNight();
      expect(night.draft).toMatchObject({ action: 'paused', why: 'it is marked ready for review' });
      expect([fates(night), repo.tip()]).toEqual([['two draft-paused'], tip]);
    });

    test.for(name === 'Gitea' ? ['squash'] : ['merge', 'squash', 'rebase'])(
      'after a %s merge, starts again from the base',
      async (how) => {
        const repo = await withDraft({ 'a.js': fixable('one') });
        await repo.merge(how);
        if (how === 'rebase') repo.deleteBranch();
        repo.pushToBase({ 'b.js': fixable('two') });
        expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 2 });
        expect(repo.draftCommits('%s')).toEqual(['Fix curly in b.js']);
      },
    );

    test('closing declines its fixes for good, and new ones still come', async () => {
      const repo = await withDraft({ 'a.js': fixable('one') });
      await repo.close();
      repo.loseState();
      const night = await repo.runNight();
      expect([night.draft.action, fates(night)]).toEqual(['none', ['one declined']]);

      repo.pushToBase({ 'a.js': `// Lines shift.\n${fixable('two')}${fixable('one')}` });
      expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 2 });
      expect(repo.inDraft('a.js')).toBe(`// Lines shift.\n${fixed('two')}${fixable('one')}`);

      await repo.merge('squash');
      expect(fates(await repo.runNight())).toEqual(['one declined']);
    });

    longerTest('deleting the branch closes the draft, which declines its fixes', async () => {
      const repo = await withDraft({ 'a.js': fixable('one') });
      repo.deleteBranch();
      await vi.waitFor(async () => expect(await repo.draft()).toBeUndefined(), { timeout: 30_000, interval: 300 });
      repo.pushToBase({ 'b.js': fixable('two') });
      const night = await repo.runNight();
      expect([night.draft.action, fates(night)]).toEqual(['opened', ['one declined', 'two fixed']]);
    });

    test("takes out an unticked fix, keeps people's text, and makes the fix again once it is ticked", async () => {
      const repo = await withDraft({ 'a.js': fixable('one') + fixable('two') });
      const theirs = repo.pushToDraft({ 'notes.md': 'mine\n' });
      await repo.editBody((body) => `Above.\n\n${body.replace('### Fixed', '### Fixed\n\nIn the middle.')}\n\nBelow.`);
      await repo.untick('`one`');

      const night = await repo.runNight();
      expect([night.draft.action, fates(night)]).toEqual(['appended', ['one declined']]);
      expect(repo.inDraft('a.js')).toBe(fixable('one') + fixed('two'));
      expect(repo.draftCommits()).toContain(theirs);
      expect((await repo.draft()).body).toMatch(
        /^Above\.\n[^]*- \[ \] \[`a.js:2`[^]* -->\n\nIn the middle\.\n\nBelow\.$/,
      );
      repo.loseState();
      expect((await repo.runNight()).draft.action).toBe('unchanged');

      await repo.tick('`a.js:2`');
      expect(fates(await repo.runNight())).toEqual(['one fixed']);
      expect(repo.inDraft('a.js')).toBe(fixed('one') + fixed('two'));
      expect((await repo.draft()).body.match(/In the middle/g)).toHaveLength(1);
    });

    longerTest('a reverted or dropped commit declines its fixes, also past a merge', async () => {
      const repo = await withDraft({ 'a.js': fixable('one'), 'b.js': fixable('two'), 'c.js': fixable('three') });
      repo.onDraft((git) => {
        git('reset', '--hard', 'HEAD^');
        git('revert', '--no-edit', 'HEAD');
      });
      const tip = repo.tip();
      expect(fates(await repo.runNight())).toEqual(['two declined', 'three declined']);
      expect(repo.tip()).toBe(tip);
      expect((await repo.draft()).title).toMatch(/1 ESLint fix in 1 file$/);

      await repo.merge('merge');
      const night = await repo.runNight();
      expect([night.draft.action, fates(night)]).toEqual(['none', ['two declined', 'three declined']]);
    });

    longerTest('closes a draft with nothing left, which declines nothing', async () => {
      const repo = await withDraft({ 'a.js': fixable('one') });
      repo.pushToBase({ 'a.js': fixed('one') });
      expect((await repo.runNight()).draft).toMatchObject({ action: 'closed', number: 1 });
      expect(await repo.draft()).toBeUndefined();

      repo.pushToBase({ 'a.js': fixable('one') });
      expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 2 });
      expect(repo.inDraft('a.js')).toBe(fixed('one'));
    });

    test("leaves alone someone else's pull request from a branch of the same name", async () => {
      const repo = await createRepo({ 'a.js': fixable('one') }, { startForge });
      repo.onBase((git) => {
        commitFiles(repo.desk, { 'notes.md': 'mine\n' });
        git('push', 'origin', `HEAD:refs/heads/${BRANCH}`);
        git('reset', '--hard', 'HEAD^');
      });
      await repo.forge.open({ title: 'Mine', body: 'Hands off.', head: BRANCH, base: 'main' });
      const tip = repo.tip();
      expect((await repo.runNight()).draft.action).toBe('paused');
      expect([repo.tip(), (await repo.draft()).body]).toEqual([tip, 'Hands off.']);
    });

    longerTest('two machines that race make one draft', async () => {
      const repo = await createRepo({ 'a.js': fixable('one') }, { startForge });
      const nights = await Promise.all(
        ['here', 'there'].map((machine) => repo.runNight({ home: `${repo.home}-${machine}` })),
      );
      expect(nights.map(({ draft }) => draft.action)).toContain('opened');
      expect((await repo.forge.pulls()).filter(({ state }) => state === 'open')).toHaveLength(1);
      expect(repo.draftCommits()).toHaveLength(1);
      expect(fates(await repo.runNight())).toEqual([]);
    });

    longerTest('an amended commit is a person’s, though it keeps our name and trailers', async () => {
      const repo = await withDraft({ 'a.js': fixable('one') });
      const amended = repo.onDraft((git) => {
        writeFiles(repo.desk, { 'a.js': `${fixed('one')}// mine\n` });
        git('commit', '--all', '--amend', '--no-edit');
      });
      repo.pushToBase({ 'a.js': fixable('one').replace("'one'", "'uno'") });
      expect((await repo.runNight()).draft.action).toBe('paused');
      expect(repo.tip()).toBe(amended);
    });
  });
}
