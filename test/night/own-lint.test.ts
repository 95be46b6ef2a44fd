import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ConfigHomes } from '../../src/sources/eslint/config-homes.js';
import { LintCache } from '../../src/sources/lint-cache.js';
import { Linters } from '../../src/sources/linters.js';
import { DiskCache } from '../../src/system/disk-cache.js';
import { commitFiles, PROJECT, scratch, writeFiles } from '../support/git.js';
import { createCheckout, eslintConfig, fates, fixable } from '../support/repo.js';

const config = (rules) => `export default [{ rules: ${JSON.stringify(rules)} }];\n`;

function project(files) {
  const root = scratch();
  writeFiles(root, files);
  return { root, tracked: Object.keys(files), homes: new ConfigHomes(root, Object.keys(files)) };
}

/** The rules that each file breaks, or why it is not linted. */
async function lintAll(options, files, text) {
  const linter = new Linters({ rules: {}, ...options });
  onTestFinished(() => linter.close());
  const outcomes = await Promise.all(files.map((file) => linter.lint(file, text)));
  return { linter, found: outcomes.map(({ kind, messages }) => messages?.map(({ ruleId }) => ruleId).join() ?? kind) };
}

const named = (folder = '.') => ({ folder, config: 'flat', flags: { config: ['x.js'] } });
const USUAL = { folder: '.', config: 'flat' };

test.for([
  [{ lint: 'eslint --fix --cache --max-warnings 0 -f unix . 2>&1 > out.txt' }, USUAL],
  [{ lint: 'prettier -c . && npx eslint -c x.js "src/**/*.{js,ts}"' }, named()],
  [{ lint: 'npm run -s base -- --config=x.js', base: 'eslint src/' }, named()],
  [{ lint: 'yarn base -c x.js', base: 'node --max-old-space-size=8192 node_modules/eslint/bin/eslint.js' }, named()],
  [{ lint: 'run-p lint:*', 'lint:css': 'stylelint .', 'lint:js': 'pnpm exec eslint -c x.js' }, named()],
  [{ lint: 'concurrently "npm:check:*"', 'check:js': 'eslint -c x.js' }, named()],
  [{ lint: 'sh lint.sh' }, named()],
  [{ lint: 'eslint test; cd src && eslint -c x.js' }, named('src')],
  [
    { lint: 'cross-env ESLINT_USE_FLAT_CONFIG=false eslint --ext js,.ts src' },
    expect.objectContaining({ config: 'eslintrc' }),
  ],
  [{ lint: 'ESLINT_USE_FLAT_CONFIG=false eslint --ext .ts src' }, undefined],
  [{ lint: 'eslint test' }, undefined],
  [{ lint: 'eslint test', 'lint:src': 'eslint src' }, USUAL],
  [{ lint: 'eslint test && turbo run lint' }, USUAL],
  [{ lint: 'eslint $(git diff --name-only)' }, USUAL],
  [{ lint: 'npm run lint' }, USUAL],
  [{ lint: 'eslint ${' }, USUAL],
])('the scripts %j', ([scripts, home]) => {
  const shell = '#!/bin/sh\nset -e\neslint \\\n  -c x.js "$@"\n';
  expect(
    project({ 'package.json': { scripts }, 'eslint.config.js': '', 'lint.sh': shell }).homes.of('src/a.js'),
  ).toEqual(home);
});

test.for([
  ['pnpm --filter api lint && pnpm -r lint', 'eslint src', false],
  ['npm run lint --workspaces', 'eslint src', false],
  ['yarn workspaces foreach -A run lint', 'eslint src', false],
  ['prettier -c . && turbo run lint', 'eslint src', false],
  ['pnpm -r exec eslint .', 'eslint src', true],
  ['nx run-many -t lint', 'eslint src', true],
  ['turbo run lint && eslint api/scripts', 'eslint src', true],
  ['turbo run lint', 'next lint', true],
])('with "%s" at the root and "%s" in a package, its scripts folder is linted: %s', ([outer, lint, isLinted]) => {
  const { homes } = project({
    'package.json': { scripts: { lint: outer } },
    'api/package.json': { scripts: { lint } },
    'api/eslint.config.js': '',
  });
  expect([homes.of('api/src/a.js')?.folder, homes.of('api/scripts/a.js') !== undefined]).toEqual(['api', isLinted]);
});

test('a config that only a script names keeps the bundled one from every file', () => {
  const { homes } = project({ 'package.json': { scripts: { test: 'eslint -c x.js src && mocha' } } });
  expect([homes.of('src/a.js'), homes.of('a.js')]).toEqual([{ ...named(), config: 'named' }, undefined]);
});

test("the lint script's config, flags and variables reach ESLint", async () => {
  const lint = `LEVEL=2 eslint -c config/lint.mjs --rule 'eqeqeq: [error, always]' --rule "no-var: off" --ignore-pattern 'old/**' --no-inline-config --global known --ext .jsx --quiet`;
  const repo = project({
    'package.json': { scripts: { lint } },
    'config/lint.mjs': "export default [{ rules: { curly: Number(process.env.LEVEL), 'no-var': 2, 'no-undef': 2 } }];",
  });
  const text = '/* eslint-disable curly */\nvar a;\nif (a == known) a = 1;\n';
  const { found } = await lintAll(repo, ['a.js', 'a.jsx', 'old/a.js'], text);
  expect(found).toEqual(['eqeqeq,curly', 'eqeqeq,curly', 'ignored']);
});

test.runIf(process.env.SLOW_TESTS)(
  'ESLint 8.56 reads eslint.config.js, and an eslintrc that the script names',
  async () => {
    const { root } = project({ 'package.json': { type: 'module', devDependencies: { eslint: '8.56.0' } } });
    execFileSync('npm', ['install', '--no-audit', '--silent'], { cwd: root });
    const lintWith = async (files, text) => {
      writeFiles(root, files);
      return (await lintAll({ root, tracked: Object.keys(files) }, ['a.js', 'old.js'], text)).found;
    };
    const lint = 'eslint -c rc.json --no-eslintrc --env es6 --ignore-path skipped --rule curly:1 .';
    const legacy = {
      'package.json': { type: 'module', scripts: { lint } },
      'rc.json': { rules: { 'no-var': 2 } },
      skipped: 'old.js',
    };
    expect(await lintWith(legacy, 'var a = () => 1;\nif (a) a();\n')).toEqual(['no-var,curly', 'ignored']);
    expect(await lintWith({ 'eslint.config.js': eslintConfig() }, fixable('one'))).toEqual(['curly', 'curly']);
  },
);

const READS = "import fs from 'node:fs';\nimport { readFile } from 'node:fs/promises';\n";

test.for([
  ['a file', "JSON.parse(await readFile('rules.json'))"],
  ['a JSON module', "(await import('./rules.json', { with: { type: 'json' } })).default"],
  ['a file that may be there', "fs.existsSync('off/curly') ? {} : { curly: 2 }"],
  ['a folder', "fs.readdirSync('off').includes('curly') ? {} : { curly: 2 }"],
])('the lint cache follows %s that the config reads', async ([, rules]) => {
  const files = {
    'eslint.config.mjs': `${READS}export default [{ rules: ${rules} }];`,
    'rules.json': '{ "curly": 2 }',
    'off/other': '',
  };
  const [repo, cache] = [project(files), new DiskCache()];
  const night = async (changes) => {
    writeFiles(repo.root, Object.assign(files, changes));
    const blobs = new Map(Object.entries(files).map(([file, sha]) => [file, { mode: '100644', sha }]));
    const { linter, found } = await lintAll(
      { ...repo, lintCache: new LintCache(cache, blobs, '') },
      ['a.js'],
      fixable('one'),
    );
    return [found[0], linter.site.lintCache.hasMissed];
  };
  expect(await night({})).toEqual(['curly', true]);
  expect(await night({ 'README.md': 'new', 'b.js': '' })).toEqual(['curly', false]);
  expect(await night({ 'rules.json': '{}', 'off/curly': '' })).toEqual(['', true]);
});

test.runIf(process.env.SLOW_TESTS)('a rule that a data file turns off is no longer fixed', async () => {
  const repo = createCheckout({
    'eslint.config.mjs': `${READS}export default [{ rules: JSON.parse(fs.readFileSync(new URL('rules.json', import.meta.url))) }];`,
    'rules.json': { curly: 2, 'no-var': 2 },
    'a.js': fixable('one') + 'export function two() {\n  var a = 1;\n  return a;\n}\n',
  });
  expect(fates(await repo.runNight())).toEqual(['one fixed', 'two fixed']);
  commitFiles(repo.dir, { 'rules.json': { 'no-var': 2 } });
  expect(fates(await repo.runNight())).toEqual(['two fixed']);
});

test("suppressions are counted under the repo's own config, in the file that its script names", async () => {
  const counts = (curly, noVar) => ({
    'a.js': { curly: { count: curly }, eqeqeq: { count: 1 }, 'no-var': { count: noVar } },
  });
  const flag = '--suppressions-location=debt.json';
  const repo = createCheckout(
    {
      'package.json': { scripts: { lint: `eslint ${flag}` } },
      'eslint.config.mjs': config({ curly: [2, 'multi-line'], eqeqeq: 2, 'no-var': 2 }),
      'a.js':
        `var top = 1;\nif (top == null)\n  top = 2;\n${fixable('one')}` +
        "export function two(a) {\n  var b = typeof a;\n  if (a)\n    return b;\n  return typeof a == 'string';\n}\n",
      'debt.json': { 'a.js': { ...counts(2, 2)['a.js'], eqeqeq: { count: 2 } } },
    },
    // Stricter, looser and only milder than the repo's own.
    { checks: [], rules: { curly: ['warn', 'all'], eqeqeq: ['warn', 'always', { null: 'ignore' }], 'no-var': 'warn' } },
  );
  execFileSync('git', ['apply'], { cwd: repo.dir, input: (await repo.runNight()).patch });
  expect(JSON.parse(fs.readFileSync(path.join(repo.dir, 'debt.json'), 'utf8'))).toEqual(counts(1, 1));
  expect(spawnSync(path.join(PROJECT, 'node_modules/.bin/eslint'), [flag], { cwd: repo.dir }).status).toBe(0);
});
