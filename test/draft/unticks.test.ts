import { expect } from 'vitest';
import { createRepo, fates, fixable, fixed, lintDraft, eslintConfig } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import { createTypedRepo } from '../support/typed-repo.js';

slowTest('an untick is one commit with the net change, also for the next fix of the same commit', async () => {
  const three = (...types) =>
    ['one', 'two', 'three'].map((name, at) => `export function ${name}()${types[at]} { return ${at}; }\n`).join('');
  const repo = await createTypedRepo(['explicit-function-return-type'], {
    'a.ts': three('', '', ''),
    'b.ts': "import { one } from './a';\nexport function far() { return one(); }\n",
  });
  await repo.runNight();
  for (const [name, types] of [
    ['two', [': number', '', ': number']],
    ['three', [': number', '', '']],
  ]) {
    const tip = repo.tip();
    await repo.untick(`\`${name}\``);
    const night = await repo.runNight();
    expect([night.draft, fates(night).filter((fate) => fate.endsWith('fixed'))]).toMatchObject([
      { action: 'appended', commits: 1 },
      [],
    ]);
    expect([repo.look('diff', '--numstat', tip, repo.tip()), repo.inDraft('a.ts')]).toEqual([
      '1\t1\ta.ts',
      three(...types),
    ]);
  }
  repo.pushToBase({ 'c.ts': 'export const c = 1;\n' });
  expect((await repo.runNight()).draft.action).toBe('unchanged');
  expect((await repo.draft()).body.match(/- \[x\] .*<!-- fix:/g)).toHaveLength(2);
});

slowTest('a fix that needs an unticked one goes with it, and is named', async () => {
  const repo = await createTypedRepo(['no-explicit-any', 'explicit-function-return-type'], {
    'a.ts': 'export const sizes: any = [1, 2];\n',
    'b.ts':
      "import { sizes } from './a';\nexport function far() { return sizes; }\nexport function near() { return 1; }\n",
  });
  await repo.runNight();
  expect(repo.inDraft('b.ts')).toContain('far(): number[]');
  await repo.untick('a.ts:1');
  const { notes } = await repo.runNight();
  expect(notes.join('\n')).toMatch(/explicit-function-return-type at b.ts:2 rests on an unticked fix/);
  expect(repo.inDraft('b.ts')).toMatch(/far\(\) \{.*\n.*near\(\): number/);
});

slowTest.for(['merge', 'squash'])(
  'a fix that was unticked just before a %s is taken out by the next draft',
  async (how) => {
    const repo = await createRepo({
      'eslint.config.mjs': eslintConfig().replaceAll('warn', 'error'),
      'a.js': fixable('one') + fixable('two'),
      'eslint-suppressions.json': { 'a.js': { curly: { count: 2 } } },
    });
    await repo.runNight();
    await repo.untick('`one`');
    await repo.merge(how);

    const night = await repo.runNight();
    expect([night.draft.action, fates(night), repo.inDraft('a.js')]).toEqual([
      'opened',
      ['one declined'],
      fixable('one') + fixed('two'),
    ]);
    expect(lintDraft(repo).code).toBe(0);
    repo.pushToBase({ 'b.js': fixable('three') });
    await repo.runNight();
    expect((await repo.draft()).body).toMatch(/unticked in #1, which was merged before[^]*a.js:2/);
    await repo.merge(how);
    expect((await repo.runNight()).draft.action).toBe('none');
  },
);

slowTest('taking out a merged fix leaves the merged fixes that only may rest on it', async () => {
  const loose = 'export const isTwo = (a) => a == 2;\n';
  const repo = await createRepo({ 'eslint.config.mjs': eslintConfig(['curly', 'eqeqeq']), 'a.js': loose });
  await repo.runNight({ accept: ['eqeqeq'] });
  repo.pushToBase({ 'a.js': `${loose}\n\n${fixable('one')}` });
  await repo.runNight();
  await repo.untick('<!-- proposal:');
  await repo.merge('merge');
  for (const action of ['opened', 'unchanged'])
    expect([(await repo.runNight()).draft.action, repo.inDraft('a.js')]).toEqual([
      action,
      `${loose}\n\n${fixed('one')}`,
    ]);
});

slowTest('one comment says that unticks may be lost with a description that was replaced', async () => {
  const repo = await createRepo({ 'a.js': fixable('one') });
  await repo.runNight();
  await repo.editBody(() => 'My own words.');
  await repo.runNight();
  await repo.runNight();
  expect((await repo.draft()).comments).toEqual([expect.stringContaining('unticked since the last night is lost')]);
});
