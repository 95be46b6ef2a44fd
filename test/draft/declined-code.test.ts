import { describe, expect, test } from 'vitest';
import { commitFiles } from '../support/git.js';
import { hasGitea, startGitea } from '../support/gitea.js';
import { startGitHub } from '../support/github.js';
import { BRANCH, createRepo, fates, fixable, fixed } from '../support/repo.js';
import { slowestTest, slowTest } from '../support/slow.js';
import { HEADER, lookAlike, textOf, withComment } from './history-code.js';

const callback = (list, keyword = 'let') =>
  `${list}.map((item) => {\n  ${keyword} next = item + 1;\n  return next;\n});\n`;
const lines = ({ findings }) => findings.map(({ line, reason, status }) => `${line} ${reason ?? status}`);

slowTest(
  'of three equal callbacks only the unticked one is declined, also below a new one, until it is ticked',
  async () => {
    const repo = await createRepo({ 'a.js': callback('a').repeat(3) });
    await repo.runNight();
    await repo.untick('`a.js:10`');
    await repo.runNight();
    const done = callback('a', 'const');
    expect(repo.inDraft('a.js')).toBe(done + done + callback('a'));

    repo.pushToBase({ 'a.js': `${callback('b')}// Apart.\n${callback('a').repeat(3)}` });
    repo.loseState();
    expect(lines(await repo.runNight())).toEqual(['2 fixed', '15 declined']);
    expect((await repo.draft()).title).toMatch(/3 ESLint fixes/);

    await repo.tick('`a.js:15`');
    expect(lines(await repo.runNight())).toEqual(['15 fixed']);
    expect(repo.inDraft('a.js')).toBe(`${callback('b', 'const')}// Apart.\n${done.repeat(3)}`);
  },
);

slowTest('an unticked fix goes, though a look-alike was added above it or its file was moved that day', async () => {
  const repo = await createRepo({ 'a.js': `// Mine.\n${callback('a')}`, 'b.js': fixable('one') + fixable('two') });
  await repo.runNight();
  await repo.untick('`a.js:3`');
  repo.pushToBase({ 'a.js': `${callback('b')}// Mine.\n${callback('a')}` });
  await repo.runNight();
  expect(repo.inDraft('a.js')).toBe(`${callback('b', 'const')}// Mine.\n${callback('a')}`);

  await repo.untick('`one`');
  repo.pushToBase({ 'b.js': null, 'lib/c.js': fixable('one') + fixable('two') });
  await repo.runNight();
  expect(repo.inDraft('lib/c.js')).toBe(fixable('one') + fixed('two'));
});

slowTest('after a close, a refusal stays with its code among look-alikes, through a move and a rename', async () => {
  const repo = await createRepo({ 'a.js': callback('old') + fixable('one') });
  await repo.runNight();
  await repo.close();
  const crowd = callback('above') + callback('old') + callback('below');
  repo.pushToBase({ 'a.js': crowd + fixable('one') });
  expect(lines(await repo.runNight())).toEqual(['2 fixed', '6 declined', '10 fixed', '14 declined']);

  await repo.merge('squash');
  const renamed = repo.inDraft('a.js').replace('function one', 'function uno');
  repo.pushToBase({ 'a.js': null, 'lib/b.js': renamed });
  // These have the ids that the declined findings had.
  repo.pushToBase({ 'a.js': callback('fresh') + fixable('one') });
  repo.loseState();
  const night = await repo.runNight();
  expect(fates(night)).toEqual(['map() fixed', 'one fixed', 'map()~2 declined', 'uno declined']);

  repo.loseState();
  expect(fates(await repo.runNight({ reconsider: [night.findings[3].id] }))).toEqual(['map()~2 declined', 'uno fixed']);
});

test('after a merge, a look-alike is fixed, and a fix that was put back is declined', async () => {
  const repo = await createRepo({ 'a.js': callback('a') + callback('b') });
  await repo.runNight();
  await repo.merge('merge');
  repo.pushToBase({ 'a.js': callback('a') + callback('a', 'const') + callback('b', 'const') });
  repo.pushToBase({ 'a.js': callback('a') + callback('a', 'const') + callback('b') });
  expect(lines(await repo.runNight())).toEqual(['2 fixed', '10 declined']);
});

describe('a fix that git merges into a new look-alike is not declined', () => {
  const [old, added] = [lookAlike('f1'), lookAlike('f2')];
  const made = (block) => block.replace('let', 'const');

  slowTest('when the draft is merged', async () => {
    const repo = await createRepo({ 'a.js': textOf([HEADER, old]) });
    await repo.runNight();
    repo.pushToBase({ 'a.js': textOf([HEADER, added, old, lookAlike('f3')]) });
    await repo.merge('squash');
    expect(lines(await repo.runNight())).toEqual(['11 fixed', '18 fixed']);
    expect(repo.inDraft('a.js')).toBe(textOf([HEADER, ...[added, old, lookAlike('f3')].map(made)]));
  });

  slowTest("when the base is merged into a draft with a person's commit", async () => {
    const first = lookAlike('f0');
    const edited = withComment(made(first), 'Mine.');
    const repo = await createRepo({ 'a.js': textOf([HEADER, first, old]) });
    await repo.runNight();
    repo.pushToDraft({ 'a.js': textOf([HEADER, edited, made(old)]) });
    repo.pushToBase({ 'a.js': textOf([HEADER, first, added, old]) });
    expect(lines(await repo.runNight())).toEqual(['19 fixed']);
    expect(repo.inDraft('a.js')).toBe(textOf([HEADER, edited, made(added), made(old)]));
  });
});

for (const [name, startForge, runs, longerTest] of [
  ['GitHub', startGitHub, true, slowTest],
  ['Gitea', startGitea, hasGitea, slowestTest],
]) {
  describe.runIf(runs)(`refusals on ${name}`, () => {
    longerTest('unticked, dropped and reverted fixes stay declined when the description is rewritten', async () => {
      const files = { 'a.js': fixable('one'), 'b.js': fixable('two'), 'c.js': fixable('three') };
      const repo = await createRepo({ ...files, 'd.js': fixable('four') }, { startForge });
      await repo.runNight();
      await repo.untick('`one`');
      await repo.runNight();
      repo.onDraft((run) => run('rebase', '--onto', 'HEAD~2', 'HEAD~1'));
      expect((await repo.runNight()).draft.action).toBe('unchanged');

      await repo.editBody(() => 'Tidy the braces.');
      await repo.merge('merge');
      repo.pushToBase({ 'b.js': fixable('two'), 'e.js': fixable('five') });
      repo.loseState();
      expect(fates(await repo.runNight())).toEqual(['one declined', 'two declined', 'four declined', 'five fixed']);
    });

    longerTest('a renamed base keeps its one draft, and the refusals of that and of earlier ones', async () => {
      const repo = await createRepo({ 'a.js': fixable('one') }, { startForge });
      await repo.runNight();
      await repo.close();
      repo.pushToBase({ 'b.js': fixable('two') + fixable('three') });
      await repo.runNight();
      await repo.untick('`two`');

      await repo.forge.renameBranch('main', 'trunk');
      const night = await repo.runNight();
      expect([night.draft.action, night.draft.number, night.draft.branch, fates(night)]).toEqual([
        'appended',
        2,
        BRANCH,
        ['one declined', 'two declined'],
      ]);
      expect(repo.inDraft('b.js')).toBe(fixable('two') + fixed('three'));

      await repo.merge('squash');
      repo.deleteBranch();
      repo.look('checkout', '--force', '--detach', 'origin/trunk');
      commitFiles(repo.desk, { 'c.js': fixable('four') });
      repo.look('push', 'origin', 'HEAD:refs/heads/trunk');
      repo.loseState();
      expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 3, branch: 'nightmend/trunk' });
      expect(fates(await repo.runNight())).toEqual(['one declined', 'two declined']);
    });
  });
}
