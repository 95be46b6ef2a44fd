import { expect } from 'vitest';
import { createRepo, eslintConfig, fixable, fixed, lintDraft } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const CLEAN = { code: 0, findings: [] };
const counts = (files) => {
  const entries = Object.entries(files).map(([file, count]) => [file, { curly: { count } }]);
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
};
const errors = { 'eslint.config.mjs': eslintConfig().replaceAll('warn', 'error') };

slowTest(
  "an untick gives the counts back, in ESLint's order, also in an emptied file and beside a person's commit",
  async () => {
    const repo = await createRepo({
      ...errors,
      'a.js': fixable('one') + fixable('two'),
      'b.js': fixable('three'),
      'eslint-suppressions.json': counts({ 'a.js': 2, 'b.js': 1 }),
      // A stricter config finds four.
      'strict-suppressions.json': counts({ 'a.js': 4 }),
    });
    await repo.runNight();
    repo.pushToDraft({ 'notes.md': 'mine\n' });
    await repo.untick('`three`');
    expect((await repo.runNight()).draft.action).toBe('appended');
    await repo.untick('`one`');
    expect((await repo.runNight()).draft.action).toBe('appended');

    expect(repo.inDraft('eslint-suppressions.json')).toBe(counts({ 'a.js': 1, 'b.js': 1 }));
    expect(repo.inDraft('strict-suppressions.json')).toBe(counts({ 'a.js': 3 }));
    expect(lintDraft(repo)).toEqual(CLEAN);
  },
);

slowTest(
  "counts are corrected after a merge that hides a change, a person's revert by hand, and a conflict",
  async () => {
    const apart = '\n// Apart.\n\n';
    const [three, theirs] = [fixable('three'), fixed('three')];
    const repo = await createRepo(
      { ...errors, 'a.js': three + apart + fixable('one'), 'eslint-suppressions.json': counts({ 'a.js': 2 }) },
      { config: { limits: { changedLinesPerNight: 4 } } },
    );
    await repo.runNight();
    // Both sides lower the count from 2 to 1, which git merges without a word.
    repo.pushToBase({ 'a.js': theirs + apart + fixable('one'), 'eslint-suppressions.json': counts({ 'a.js': 1 }) });
    expect((await repo.runNight()).draft.action).toBe('appended');
    expect([repo.draftCommits('%s').at(-1), lintDraft(repo)]).toEqual(['Recount the suppressions', CLEAN]);

    repo.pushToDraft({ 'a.js': theirs + apart + fixable('one'), 'notes.md': 'mine\n' });
    await repo.runNight();
    expect([repo.inDraft('eslint-suppressions.json'), lintDraft(repo)]).toEqual([counts({ 'a.js': 1 }), CLEAN]);

    await repo.tick('`curly`');
    await repo.runNight();
    const unfixable = 'if (globalThis.a) globalThis.b();\n';
    repo.pushToBase({ 'b.js': unfixable, 'eslint-suppressions.json': counts({ 'a.js': 1, 'b.js': 1 }) });
    expect((await repo.runNight()).draft).toMatchObject({ action: 'appended', commits: 1 });
    expect([repo.inDraft('eslint-suppressions.json'), lintDraft(repo)]).toEqual([counts({ 'b.js': 1 }), CLEAN]);
  },
);
