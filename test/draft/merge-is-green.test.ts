import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { killDescendants } from '../../src/system/signals.js';
import { linkPackages, lintDraft } from '../support/repo.js';
import { slowTest as test } from '../support/slow.js';
import { createTypedRepo } from '../support/typed-repo.js';

const RULES = ['no-explicit-any', 'no-unsafe-member-access'];
const API = 'export function load(): any {\n  return { size: 1 };\n}\n';
const USER = "import { load } from './api';\n\nexport const size = load().size;\n";
const counts = (...users) => ({
  'api.ts': { '@typescript-eslint/no-explicit-any': { count: 1 } },
  ...Object.fromEntries(users.map((file) => [file, { '@typescript-eslint/no-unsafe-member-access': { count: 1 } }])),
});

test.for([
  ['adds', { 'new.ts': USER, 'eslint-suppressions.json': counts('new.ts', 'user.ts') }],
  ['renames', { 'user.ts': null, 'new.ts': USER, 'eslint-suppressions.json': counts('new.ts') }],
])(
  'the counts are right when the base %s a user of a fixed type, and no check is said to be red',
  async ([, change]) => {
    const repo = await createTypedRepo(
      RULES,
      { 'api.ts': API, 'user.ts': USER, 'eslint-suppressions.json': counts('user.ts') },
      { checks: ['eslint .'] },
    );
    linkTools(repo);
    await repo.runNight();
    repo.tag('v2.0.0');
    repo.pushToBase(change);
    repo.tag('v3.0.0');
    const night = await repo.runNight();
    expect([night.draft.action, lintDraft(repo)]).toEqual(['appended', { code: 0, findings: [] }]);
    expect([repo.inDraft('api.ts'), (await repo.draft()).body]).toEqual([
      expect.not.stringContaining('any'),
      expect.not.stringContaining('already failing'),
    ]);
  },
);

function linkTools({ dir }) {
  linkPackages({ dir }, 'eslint');
  fs.mkdirSync(path.join(dir, 'node_modules/.bin'));
  fs.symlinkSync('../eslint/bin/eslint.js', path.join(dir, 'node_modules/.bin/eslint'));
}

test('the count of a generated file falls with the fix that clears its finding', async () => {
  const repo = await createTypedRepo(RULES, {
    'api.ts': API,
    'user.ts': `// @generated\n${USER}`,
    'eslint-suppressions.json': counts('user.ts'),
  });
  await repo.runNight();
  expect([JSON.parse(repo.inDraft('eslint-suppressions.json')), lintDraft(repo).code]).toEqual([{}, 0]);
});

test.for(['compiler/child.js', 'eslint/child.js'])(
  'fixes stay while %s keeps dying, and are judged the night after',
  async (script) => {
    const repo = await createTypedRepo(['no-explicit-any'], { 'api.ts': API, 'user.ts': USER });
    await repo.runNight();
    const tip = repo.tip();
    repo.pushToBase({ 'other.ts': 'export const other = 1;\n' });
    repo.tag('v2.0.0');

    const killing = setInterval(() => killDescendants(script), 150);
    onTestFinished(() => clearInterval(killing));
    const night = await repo.runNight().catch((error) => error);
    clearInterval(killing);
    expect([repo.tip(), (await repo.draft()).state]).toEqual([tip, 'open']);
    expect(night.notes?.join() ?? night.message).toMatch(
      /not judged again on the new base, because the compiler or|ESLint.*SIGKILL/,
    );
    expect((await repo.draft()).body).toContain('have not been judged against it yet');

    expect((await repo.runNight()).draft.action).toBe('unchanged');
    expect((await repo.draft()).body).not.toContain('have not been judged');
  },
);
