import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, writeFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import { createCheckout, eslintConfig, fates, fixable, fixed, shadowing } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const names = ['a', 'b', 'c', 'd', 'e', 'f'].map((letter) => `${letter}1`);
const runs = (repo) => fs.readFileSync(path.join(repo.root, 'runs'), 'utf8').length;

test('bisection drops only the offending fixes, and keeps a later fix to the same function', async () => {
  const withVar = fixable('b1').replace('{\n', '{\n  var kept = a;\n');
  const repo = createCheckout(
    { 'a.js': names.map((name) => (name === 'b1' ? withVar : fixable(name))).join('') },
    { checks: [`grep -q "if (a) return 'b1'" a.js`, `grep -q "if (a) return 'e1'" a.js`] },
  );
  const night = await repo.runNight();
  expect(fates(night)).toEqual([
    'a1 fixed',
    'b1 fixed',
    'b1 fails-checks',
    'c1 fixed',
    'd1 fixed',
    'e1 fails-checks',
    'f1 fixed',
  ]);
  expect(repo.patched(night.patch, 'a.js')).toBe(
    fixed('a1') + withVar.replace('var', 'const') + fixed('c1') + fixed('d1') + fixable('e1') + fixed('f1'),
  );
  expect(night.checks.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
});

slowTest('type errors are compared as sets: an old one is tolerated and a new one is not', async () => {
  const code =
    'export function kept(list: (string | undefined)[]): string[] {\n  return list.filter((item) => !!item) as string[];\n}\nexport function size(a?: string): number {\n  return !!a ? a.length : 0;\n}\nexport const wrong: number = "";\n';
  const config = `import ts from ${JSON.stringify(import.meta.resolve('typescript-eslint'))};\nexport default [{ files: ['*.ts'], languageOptions: { parser: ts.parser }, rules: { 'no-implicit-coercion': 1 } }];`;
  // Under this name only the check reads the config. The judge's own compiler would refuse the fix first.
  const command = 'tsc --noEmit -p types.json';
  const night = await createCheckout(
    {
      'eslint.config.mjs': config,
      'types.json': { compilerOptions: { strict: true, lib: ['es5'], types: [] } },
      'a.ts': code,
    },
    { checks: [command] },
  ).runNight();
  expect(fates(night)).toEqual(['kept/filter() fixed', 'size fails-checks']);
  expect(night.findings[1].detail).toContain('TS18048');
  expect(night.checks).toEqual([{ command, outcome: 'no-new-errors' }]);
});

test('a red or hanging check vouches for nothing, and what a check writes is thrown away', async () => {
  const checks = ['echo ruined > a.js; echo ruined > CHANGELOG.md; touch new.js', 'false', 'sleep 60'];
  const repo = createCheckout(
    { 'a.js': fixable('one'), 'CHANGELOG.md': 'real\n' },
    { checks, limits: { minutesPerCheck: 0.03 } },
  );
  const night = await repo.runNight();
  expect(night.checks.map(({ outcome }) => outcome)).toEqual(['passed', 'already-red', 'already-red']);
  expect(night.notes).toContain('sleep 60 fails before any fix: it did not end in time');
  expect(night.patch.match(/^diff .*/gm)).toEqual(['diff --git a/a.js b/a.js']);
  expect(repo.patched(night.patch, 'a.js')).toBe(fixed('one'));
});

test('a check that fails once is retried, and the run before the edits is cached by commit', async () => {
  const repo = createCheckout({ 'a.js': fixable('one') });
  repo.config = { sandbox: 'off', checks: [`printf x >> ${repo.root}/runs; test "$(cat ${repo.root}/runs)" != xx`] };
  expect([fates(await repo.runNight()), runs(repo)]).toEqual([['one fixed'], 3]);
  expect([fates(await repo.runNight()), runs(repo)]).toEqual([['one fixed'], 4]);
});

test('the model gets one more try, with the failure', async () => {
  const model = await startModel((_request, turn) => says(turn === 0 ? 'bannedName' : 'otherId'));
  const repo = createCheckout(
    { 'a.js': shadowing },
    { checks: ['! grep -o banned a.js'], model: { baseUrl: model.baseUrl, mode: 'rewrite' } },
  );
  const night = await repo.runNight();
  expect(model.requests[1].messages[1].content).toMatch(/An earlier fix was refused: .*banned/);
  expect(repo.patched(night.patch, 'a.js')).toContain('otherId');
});

test("checks come from package.json, and test the clone's code through a workspace link", async () => {
  const scripts = {
    build: 'cp node_modules/lib/index.js built.js',
    test: `grep -q "if (a) return 'one'" built.js`,
    lint: 'true',
  };
  const repo = createCheckout({
    'package.json': { scripts, dependencies: { lib: '*' } },
    'lib/package.json': { version: '1.0.0' },
    'lib/index.js': fixable('one'),
    'eslint.config.mjs': eslintConfig(['curly']),
  });
  writeFiles(repo.dir, { 'node_modules/.keep': '' });
  fs.symlinkSync(path.join(repo.dir, 'lib'), path.join(repo.dir, 'node_modules/lib'));
  commitFiles(repo.dir, {});
  const night = await repo.runNight();
  expect([fates(night), night.checks.map(({ command }) => command)]).toEqual([
    ['one fails-checks'],
    ['npm run build', 'npm test', 'npm run lint'],
  ]);
});
