import { expect, test } from 'vitest';
import { createRepo, eslintConfig, fixable, linkPackages } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const LIB = 'export const trim = 1;\nexport const pad = 2;\nexport const LIMIT = 3;\nexport const MORE = 4;\n';
const USE = '\nexport const all = [trim, pad];\n';
const plugin = (prefix) => `import ts from 'typescript-eslint';
export default [{ files: ['**/*.{js,ts}'], plugins: { '${prefix}': ts.plugin }, rules: { '${prefix}/no-unused-vars': 1, curly: 1 } }];\n`;
const outcomes = ({ findings }) =>
  findings.map(({ message, reason, status }) => `${/\w+/.exec(message)} ${reason ?? status}`);

/** A draft from which the removal of LIMIT was unticked. Another fix keeps it open. */
async function withDecline(words = 'page.js:1') {
  const repo = await createRepo({
    'eslint.config.mjs': eslintConfig(['no-unused-vars', 'curly']),
    'lib.js': LIB,
    'page.js': `import { trim, pad, LIMIT } from './lib.js';\n${USE}`,
    'other.js': fixable('other'),
  });
  linkPackages(repo, 'typescript-eslint');
  await repo.runNight();
  await repo.untick(words);
  await repo.runNight();
  return repo;
}

test('a decline holds through our own later sort of its import', async () => {
  const repo = await withDecline();
  repo.config.rules = { 'sort-imports': 'warn' };
  await repo.runNight();
  expect(repo.inDraft('page.js')).toContain('{ LIMIT, pad, trim }');
  expect(outcomes(await repo.runNight())).toEqual(['LIMIT declined']);
});

slowTest.for([
  ['reordered', { 'page.js': `import { LIMIT, trim, pad } from './lib.js';\n${USE}` }],
  ['split', { 'page.js': `import { LIMIT } from './lib.js';\nimport { trim, pad } from './lib.js';\n${USE}` }],
  [
    'moved to TypeScript',
    {
      'page.js': null,
      'page.ts': `import { pad, LIMIT, trim } from './lib.js';\nexport const sum = pad + trim;\n`,
      'eslint.config.mjs': plugin('ts'),
    },
  ],
  ['under a plugin', { 'eslint.config.mjs': plugin('ts') }],
])('a decline holds when its code is %s', async ([, change]) => {
  const repo = await withDecline();
  repo.pushToBase(change);
  expect(outcomes(await repo.runNight())).toEqual(['LIMIT declined']);
});

slowTest('a decline does not spread to a new finding beside it', async () => {
  const repo = await withDecline();
  repo.pushToBase({
    'page.js': `import { LIMIT } from './lib.js';\nimport { trim, pad, MORE } from './lib.js';\n${USE}`,
  });
  expect(outcomes(await repo.runNight())).toEqual(['LIMIT declined', 'MORE fixed']);
});

slowTest('a declined rule stays so under another prefix', async () => {
  const repo = await withDecline('`no-unused-vars`: ');
  repo.pushToBase({
    'eslint.config.mjs': plugin('ts'),
    'new.js': "import { MORE } from './lib.js';\nimport { pad } from './lib.js';\nexport default pad;\n",
  });
  expect(outcomes(await repo.runNight())).toEqual(['MORE declined', 'LIMIT declined']);
});
