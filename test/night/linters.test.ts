import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { slowTest as test } from '../support/slow.js';
import { commitFiles, git, PROJECT, writeFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import {
  complex,
  createCheckout,
  createRepo,
  eslintConfig,
  fates,
  fixable,
  fixed,
  linkPackages,
} from '../support/repo.js';

test('a repo without a config gets the bundled one, and `rules` adopts more', async () => {
  const files = {
    'eslint.config.mjs': null,
    'a.js': fixable('one'),
    'b.ts': 'export function two(a: any) {\n  return a;\n}\n',
  };
  const night = await createCheckout(files, {
    checks: [],
    rules: { curly: 'warn', '@typescript-eslint/no-shadow': 'warn', 'react/jsx-key': 'warn' },
  }).runNight();
  expect(night.notes).toContainEqual(expect.stringMatching(/^"react.jsx-key" under "rules" applied to no file/));
  expect([night.scan.eslint, fates(night)]).toEqual([
    expect.stringMatching(/^bundled ESLint 10/),
    ['one fixed', 'two no-evidence'],
  ]);
  expect(night.findings[1].detail).toMatch(/no tsconfig includes it/);
});

test("the repo's own copy and plugins run in one child, without the token", async () => {
  const config = `import fs from 'node:fs';\nfs.appendFileSync(process.env.SEEN_FILE, JSON.stringify([process.pid, process.env]) + '\\n');\n${eslintConfig()}`;
  const repo = createCheckout({
    'eslint.config.mjs': config,
    'package.json': { devDependencies: { eslint: '*' } },
    'a.js': fixable('one'),
    'b.js': fixable('two'),
  });
  linkPackages(repo, 'eslint');
  const seen = path.join(repo.root, 'seen');
  repo.config = { sandbox: 'off', checks: [`env >> ${seen}.checks`] };
  repo.env = { SEEN_FILE: seen, GITHUB_TOKEN: 'ghp_secretsecret', HARMLESS_NAME: 'has ghp_secretsecret inside' };

  const { stdout } = await repo.run('--json');

  expect(JSON.parse(stdout).scan.eslint).toMatch(/^the repo's ESLint/);
  expect(fs.readFileSync(seen, 'utf8').trim().split('\n')).toHaveLength(1);
  for (const file of [seen, `${seen}.checks`]) expect(fs.readFileSync(file, 'utf8')).not.toContain('secretsecret');
});

const ESLINTRC = { root: true, parserOptions: { ecmaVersion: 2022, sourceType: 'module' }, rules: { curly: 1 } };

test.for([
  [
    '8.57.1',
    [
      { 'eslint.config.mjs': null, '.eslintrc.json': ESLINTRC },
      { 'eslint.config.mjs': eslintConfig(), '.eslintrc.json': null },
    ],
  ],
  ['9.39.1', [{}]],
])('ESLint %s is installed from the lockfile and driven', async ([version, configs]) => {
  const repo = createCheckout({
    'package.json': { devDependencies: { eslint: version } },
    'a.js': `${fixable('one')}export const f = (a) => {\n  if (a${'?.b'.repeat(8)}) return 1;\n};\n`,
  });
  execFileSync('npm', ['install', '--package-lock-only', '--no-audit', '--silent'], { cwd: repo.dir });
  for (const config of configs) {
    commitFiles(repo.dir, config);
    const night = await repo.runNight();
    expect([night.scan.eslint, fates(night)]).toEqual([`the repo's ESLint ${version}`, ['one fixed', 'f too-complex']]);
  }
});

test('an ESLint that is too old to drive is named, with the remedy', async () => {
  const repo = createCheckout({ 'eslint.config.mjs': null, '.eslintrc.json': ESLINTRC, 'a.js': fixable('one') });
  writeFiles(repo.dir, {
    'node_modules/eslint/package.json': { version: '7.32.0' },
    'node_modules/eslint/index.js': "exports.Linter = { version: '7.32.0' };",
  });
  await expect(repo.runNight()).rejects.toThrow('ESLint 7.32.0 is too old for nightmend; upgrade the repo to ESLint 8');
});

test('typed rules see other files, so a change there is not answered from the cache', async () => {
  const repo = createCheckout(
    {
      'eslint.config.mjs': `import ts from 'typescript-eslint';\nexport default [{ ...ts.configs.base, files: ['*.ts'], languageOptions: { parser: ts.parser, parserOptions: { projectService: true } }, rules: { '@typescript-eslint/no-unnecessary-type-assertion': 1 } }];`,
      'tsconfig.json': { compilerOptions: { strict: true, lib: ['es5'], types: [] } },
      'name.ts': 'export declare const name: string | undefined;\n',
      'a.ts': "import { name } from './name';\nexport function size(): number {\n  return name!.length;\n}\n",
    },
    { checks: [] },
  );
  linkPackages(repo, 'typescript-eslint');
  expect(fates(await repo.runNight())).toEqual([]);
  commitFiles(repo.dir, { 'name.ts': 'export declare const name: string;\n' });
  expect(fates(await repo.runNight())).toEqual(['size fixed']);
});

test('in React, a renamed component stays a component', async () => {
  const model = await startModel((_request, turn) => says(turn === 0 ? 'rowIcon' : 'RowIcon'));
  const list = (name, label) =>
    `import { Icon } from './icon.js';\nexport function List({ rows }) {\n  return <Icon>{rows.map((${name}) => <${name} title={${label}} />)}</Icon>;\n}\n`;
  const repo = createCheckout(
    {
      'eslint.config.mjs': `export default [{ files: ['*.jsx'], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } }, rules: { 'no-shadow': 1, 'prefer-template': 1 } }];`,
      'list.jsx': list('Icon', "'of ' + typeof rows"),
    },
    { model: { baseUrl: model.baseUrl, mode: 'rewrite' } },
  );
  expect(repo.patched((await repo.runNight()).patch, 'list.jsx')).toBe(list('RowIcon', '`of ${typeof rows}`'));
});

test('in Vue, only the script is edited, and a name that the template uses stays', async () => {
  const model = await startModel(() => says('entry'));
  const component = (inner, body) =>
    `<template>\n  <p v-for="item in items" :key="item">{{ user_name }} {{ item == 1 }}</p>\n</template>\n\n<script setup>\nconst user_name = 'a';\nconst item = 1;\nconst items = [item].map((${inner}) => ${inner} + 1);\nfunction pick(a) {\n  ${body}\n}\n</script>\n`;
  const repo = createCheckout(
    {
      'eslint.config.mjs': `import vue from 'eslint-plugin-vue';\nexport default [...vue.configs['flat/base'], { files: ['*.vue'], rules: { curly: 1, camelcase: 1, 'no-shadow': 1, 'no-unused-vars': [1, { varsIgnorePattern: 'pick' }], 'vue/eqeqeq': 1 } }];`,
      'List.vue': component('item', 'if (a) return 1;'),
    },
    { moduleLevel: true, model: { baseUrl: model.baseUrl, mode: 'rewrite' } },
  );
  linkPackages(repo, 'eslint-plugin-vue');
  const night = await repo.runNight();
  expect(repo.patched(night.patch, 'List.vue')).toBe(component('entry', 'if (a) {\n    return 1;\n  }'));
  expect(night.findings.filter(({ status }) => status === 'flagged').map(({ ruleId }) => ruleId)).toEqual([
    'vue/eqeqeq',
    'camelcase',
  ]);
});

test("a fix lowers the count in eslint-suppressions.json, in the same commit, and the repo's lint passes", async () => {
  const suppressions = (curly) =>
    `${JSON.stringify({ 'a.js': { curly: { count: curly }, 'no-var': { count: 1 } } }, null, 2)}\n`;
  const repo = await createRepo({
    'eslint.config.mjs': eslintConfig().replaceAll('warn', 'error'),
    'a.js': fixable('one') + complex,
    'eslint-suppressions.json': suppressions(10),
  });
  await repo.runNight();
  expect([repo.draftCommits().length, repo.inDraft('eslint-suppressions.json')]).toEqual([1, suppressions(9)]);
  git(repo.desk, 'checkout', '--quiet', repo.tip());
  expect(execFileSync(path.join(PROJECT, 'node_modules/.bin/eslint'), { cwd: repo.desk, encoding: 'utf8' })).toBe('');
});

test('suppressions that are kept elsewhere are lowered too, and a JSON file that only has such a name stays', async () => {
  const suppressions = (count) => `${JSON.stringify({ 'src/a.js': { curly: { count } } }, null, 2)}\n`;
  const repo = createCheckout({
    'eslint.config.mjs': eslintConfig().replaceAll('warn', 'error'),
    'src/a.js': fixable('one'),
    'config/lint/.eslint-suppressions.json': suppressions(1),
    // A stricter config finds three.
    'strict-suppressions.json': suppressions(3),
    'suppressed-emails.json': '["a@example.invalid"]',
  });
  execFileSync('git', ['apply'], { cwd: repo.dir, input: (await repo.runNight()).patch });
  expect(git(repo.dir, 'diff', '--name-only')).not.toContain('emails');
  expect(git(repo.dir, 'diff', 'strict-suppressions.json')).toContain('+      "count": 2');
  const flag = '--suppressions-location=config/lint/.eslint-suppressions.json';
  expect(
    execFileSync(path.join(PROJECT, 'node_modules/.bin/eslint'), [flag], { cwd: repo.dir, encoding: 'utf8' }),
  ).toBe('');
});

test.for(['prepare', 'build'])(
  'a config that loads what the %s script writes is linted, and no check sees that',
  async (script) => {
    const repo = createCheckout(
      {
        '.gitignore': 'out\n',
        'package.json': {
          scripts: { postinstall: 'true', [script]: 'mkdir -p out && cp rules.txt out/rules.mjs && echo // >> a.js' },
        },
        'rules.txt': eslintConfig(['no-var']),
        'eslint.config.mjs': "export { default } from './out/rules.mjs';\n",
        'a.js': fixable('one'),
      },
      { checks: ['test ! -e out'] },
    );
    expect(fates(await repo.runNight())).toEqual([]);
    commitFiles(repo.dir, { 'rules.txt': eslintConfig(['curly']) });
    const night = await repo.runNight();
    expect([repo.patched(night.patch, 'a.js'), night.checks[0].outcome]).toEqual([fixed('one'), 'passed']);
  },
);

test('a failed install says why, without its stack trace', async () => {
  const repo = createCheckout({
    'package.json': { workspaces: ['none'], scripts: { preinstall: 'node fail.cjs' } },
    'fail.cjs': "console.error('no such tarball' + '\\n    at f (a.js:1:1)'.repeat(20));\nprocess.exit(1);\n",
    'a.js': fixable('one'),
  });
  await expect(repo.runNight()).rejects.toThrow('no such tarball');
});
