import { describe, expect, test } from 'vitest';
import { slowTest } from '../support/slow.js';
import { commitFiles, git, writeFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import { BRANCH, createRepo, fates, fixable, fixed, shadowing } from '../support/repo.js';

async function withDraft(files = { 'a.js': fixable('one') }, config = {}) {
  const repo = await createRepo(files, { config });
  await repo.runNight();
  return repo;
}

/** Does something once, just before the forge handles a step. */
function justBefore(repo, step, act) {
  repo.forge.intercept = async (call) => {
    if (call.step !== step) return;
    repo.forge.intercept = undefined;
    await act();
  };
}

const conflicting = { 'a.js': fixable('one').replace("'one'", "'uno'") };

describe("a person's commit is never lost", () => {
  test('after "Update branch"', async () => {
    const repo = await withDraft();
    repo.pushToBase({ 'b.js': fixable('two') });
    const merge = repo.onDraft((run) => run('merge', 'origin/main'));
    expect((await repo.runNight()).draft.action).toBe('appended');
    repo.pushToBase(conflicting);
    expect((await repo.runNight()).draft.action).toBe('paused');
    expect(repo.draftCommits()).toContain(merge);
  });

  test('when it is pushed between our read and our write', async () => {
    const repo = await withDraft();
    repo.pushToBase({ 'b.js': fixable('two') });
    let theirs;
    justBefore(repo, 'push', () => (theirs = repo.pushToDraft({ 'notes.md': 'mine\n' })));
    expect((await repo.runNight()).draft.action).toBe('appended');
    expect(repo.draftCommits()).toContain(theirs);

    expect(repo.inDraft('b.js')).toBe(fixed('two'));
  });

  test('when it is pushed just before a rebuild', async () => {
    const repo = await withDraft();
    repo.pushToBase(conflicting);
    let theirs;
    justBefore(repo, 'push', () => (theirs = repo.pushToDraft({ 'notes.md': 'mine\n' })));
    expect([(await repo.runNight()).draft.action, repo.tip()]).toEqual(['paused', theirs]);
  });

  test.for(['closed', 'merged'])('when it is left on the branch of a %s draft', async (how) => {
    const repo = await withDraft();
    await (how === 'closed' ? repo.close() : repo.merge('squash'));
    const theirs = repo.pushToDraft({ 'notes.md': 'mine\n' });
    repo.pushToBase({ 'b.js': fixable('two') });
    await repo.runNight();
    const kept = `nightmend-kept/main-${theirs.slice(0, 8)}`;
    expect([repo.look('rev-parse', `origin/${kept}`), repo.draftCommits('%s')]).toEqual([
      theirs,
      ['Fix curly in b.js'],
    ]);
    expect((await repo.draft()).body).toContain(kept);
  });
});

slowTest('a force-pushed base is rebuilt on, without bringing its old commits back', async () => {
  const repo = await withDraft({ 'a.js': fixable('one'), 'leak.txt': 'secret\n' });
  const rewrite = (run) => (
    run('rm', '--quiet', '--ignore-unmatch', 'leak.txt'),
    run('commit', '--amend', '--message', `Rewritten ${repo.tip()}`)
  );
  repo.onBase(rewrite);
  expect((await repo.runNight()).draft.action).toBe('rebuilt');
  expect([repo.draftCommits('%s'), repo.look('ls-tree', `origin/${BRANCH}`, 'leak.txt')]).toEqual([
    ['Fix curly in a.js'],
    '',
  ]);

  const theirs = repo.pushToDraft({ 'notes.md': 'mine\n' });
  repo.onBase(rewrite);
  expect([(await repo.runNight()).draft.action, repo.tip()]).toEqual(['paused', theirs]);
});

slowTest(
  'a draft that a person rebased is still ours, and the base is merged in only when a fix needs it',
  async () => {
    const repo = await withDraft(
      { 'a.js': fixable('one'), 'b.js': fixable('two') },
      { limits: { changedLinesPerNight: 4 } },
    );
    repo.pushToBase({ 'a.js': `// Lines shift.\n${fixable('one')}` });
    expect((await repo.runNight()).draft.action).toBe('appended');
    expect(repo.draftCommits('%s')).toEqual(['Fix curly in a.js', 'Fix curly in b.js']);

    repo.onDraft((run) => run('rebase', 'origin/main'));
    repo.pushToBase(conflicting);
    const night = await repo.runNight();
    expect([night.draft.action, fates(night)]).toEqual(['rebuilt', ['one fixed', 'two fixed']]);
  },
);

slowTest('a draft at its size limit pauses, and a new tag drops none of the work left over', async () => {
  const repo = await withDraft(
    { 'a.js': fixable('one'), 'b.js': fixable('two') },
    { limits: { changedLinesPerDraft: 6 } },
  );
  repo.tag('v2.0.0');
  const night = await repo.runNight();
  expect([night.draft.action, night.draft.why, fates(night)]).toEqual([
    'paused',
    'it is at its size limit',
    ['two over-limit'],
  ]);

  await repo.merge('squash');
  repo.tag('v3.0.0');
  repo.loseState();
  expect(fates(await repo.runNight())).toEqual(['two fixed']);
});

describe('refusals', () => {
  slowTest(
    "unticking one fix of a function keeps its others, the model's too, without asking the model again",
    async () => {
      const model = await startModel(() => says('otherId'));
      const code = shadowing
        .replace('{\n', '{\n  if (!ids) return id;\n  var all = ids;\n')
        .replace('ids.map', 'all.map');
      const repo = await withDraft({ 'a.js': code }, { model: { baseUrl: model.baseUrl, mode: 'rewrite' } });
      await repo.untick('`a.js:3`');
      await repo.runNight();
      expect(repo.inDraft('a.js')).toBe(
        code.replace('var', 'const').replace('(id) => ({ id })', '(otherId) => ({ id: otherId })'),
      );
      expect(model.requests).toHaveLength(1);
      expect(fates(await repo.runNight())).toEqual(['tag declined']);
    },
  );

  slowTest('an unticked fix under a person’s edit pauses the draft', async () => {
    const repo = await withDraft();
    const theirs = repo.pushToDraft({ 'a.js': fixed('one').replace("'one'", "'mine'") });
    await repo.untick('`one`');
    expect([(await repo.runNight()).draft.action, repo.tip()]).toEqual(['paused', theirs]);
    expect((await repo.draft()).comments).toEqual([expect.stringContaining('Revert that fix yourself')]);

    repo.pushToDraft({ 'a.js': fixable('one'), 'notes.md': 'mine\n' });
    const night = await repo.runNight();
    expect([night.draft.action, fates(night)]).toEqual(['unchanged', ['one declined']]);
  });

  slowTest('unticking the only fix closes the draft; --reconsider takes the refusal back', async () => {
    const repo = await withDraft();
    await repo.untick('`one`');
    expect((await repo.runNight()).draft.action).toBe('closed');
    const night = await repo.runNight();
    expect(fates(night)).toEqual(['one declined']);

    expect((await repo.runNight({ reconsider: [night.findings[0].id] })).draft).toMatchObject({
      action: 'opened',
      number: 2,
    });
    repo.pushToBase(conflicting);
    expect(fates(await repo.runNight())).toEqual(['one fixed']);
  });

  slowTest('a box unticked, or a draft closed, while the night is at work is obeyed', async () => {
    const repo = await withDraft();
    repo.pushToBase({ 'b.js': fixable('two') });
    justBefore(repo, 'push', () => repo.untick('`one`'));
    await repo.runNight();
    expect((await repo.draft()).body).toMatch(/- \[ \] .*`one`/);

    let listings = 0;
    repo.forge.intercept = async ({ step }) => step === 'GET pulls' && (listings += 1) === 2 && repo.close();
    expect(fates(await repo.runNight())).toEqual(['one declined', 'two declined']);
  });

  slowTest('a fix reverted on the base after its merge does not come back', async () => {
    const repo = await withDraft();
    await repo.merge('squash');
    repo.onBase((run) => run('revert', '--no-edit', 'HEAD'));
    expect(fates(await repo.runNight())).toEqual(['one declined']);
  });

  slowTest('a dropped fix stays declined when the next commit is dropped too, and the body is wiped', async () => {
    const repo = await withDraft();
    const dropLast = () => repo.onDraft((run) => run('reset', '--hard', 'HEAD^'));
    for (const name of ['two', 'three']) {
      repo.pushToBase({ [`${name}.js`]: fixable(name) });
      await repo.runNight();
      dropLast();
    }
    await repo.editBody(() => 'My own words.');
    expect(fates(await repo.runNight())).toContain('two declined');
  });

  slowTest('a body that a person wiped costs nothing, open or closed', async () => {
    const repo = await withDraft();
    await repo.editBody(() => 'My own words.');
    expect((await repo.runNight()).draft.action).toBe('unchanged');
    expect((await repo.draft()).body).toMatch(/`one`[^]*My own words\.$/);

    await repo.editBody(() => '');
    await repo.close();
    repo.deleteBranch();
    expect(fates(await repo.runNight())).toEqual(['one declined']);
  });
});

slowTest(
  "finds its draft under another name and letter case, among forks' pull requests that copy its marker",
  async () => {
    const repo = await withDraft();
    const { body } = await repo.draft();
    for (let count = 0; count < 5; count += 1)
      await repo.forge.open({ title: 'Fork', body, head: BRANCH, base: 'main', fork: `stranger${count}/shop` });
    Object.assign(repo.forge, { pageSize: 2, ignoresHead: true });
    git(repo.dir, 'remote', 'set-url', 'origin', repo.forge.origin.replace('acme/shop', 'ACME/Shop'));
    repo.pushToBase({ 'b.js': fixable('two') });
    expect((await repo.runNight()).draft).toMatchObject({ action: 'appended', number: 1 });

    Object.assign(repo.forge, { name: 'brand/store', formerNames: ['ACME/Shop'] });
    repo.pushToBase({ 'c.js': fixable('three') });
    expect((await repo.runNight()).draft).toMatchObject({ action: 'appended', number: 1 });
  },
);

slowTest('each base has its own branch and draft', async () => {
  const repo = await withDraft();
  repo.onBase((run) => {
    commitFiles(repo.desk, { 'b.js': fixable('two') });
    run('push', 'origin', 'HEAD:refs/heads/release/2');
    run('reset', '--hard', 'HEAD^');
  });
  repo.env.BASE_BRANCH = 'release/2';
  expect((await repo.runNight()).draft).toMatchObject({ action: 'opened', number: 2, branch: 'nightmend/release/2' });
});

slowTest("an amended commit is a person's, also where .gitattributes hides the file's diff", async () => {
  const repo = await createRepo({ '.gitattributes': '*.js -diff\n', 'a.js': fixable('one') });
  await repo.runNight();
  const theirs = repo.onDraft((run) => {
    writeFiles(repo.desk, { 'a.js': `${fixed('one')}// Mine.\n` });
    run('commit', '--all', '--amend', '--no-edit');
  });
  repo.pushToBase({ 'a.js': fixable('two') });

  const { draft } = await repo.runNight();

  expect([draft.action, draft.why, repo.tip()]).toEqual([
    'paused',
    expect.stringMatching(/holds a person's commits/),
    theirs,
  ]);
});
