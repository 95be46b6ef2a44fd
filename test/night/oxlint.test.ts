import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git, PROJECT } from '../support/git.js';
import { createTypedCheckout, dryRun } from '../support/proposals.js';
import { createCheckout, createRepo, fates, fixable, fixed, linkPackages } from '../support/repo.js';
import { slowestTest, slowTest } from '../support/slow.js';
import { typedEslintConfig, USERS } from '../support/typed-project.js';

const oxlint = (rules, more = {}) => ({
  'eslint.config.mjs': null,
  '.oxlintrc.json': {
    categories: { correctness: 'off' },
    rules: Object.fromEntries(rules.map((rule) => [rule, 'error'])),
    ...more,
  },
});

slowTest('a small repo gets the same fixes and proposals under either linter', async () => {
  const files = {
    'users.ts': USERS,
    'a.ts': `import { greet, findUser, roleOf } from './users';
function hello(user: any) {
  var text = greet(user);
  if (text) return '😀' + text;
  return text;
}
export const ann = hello(findUser(1));
export const isTwo = (a: unknown) => a == 2;
`,
  };
  const rules = ['curly', 'no-var', 'prefer-const', 'eqeqeq'];
  const [byEslint, byOxlint] = await Promise.all([
    dryRun(
      createTypedCheckout({
        ...files,
        'eslint.config.mjs': typedEslintConfig([...rules, 'ts/no-explicit-any', 'ts/no-unused-vars']),
      }),
    ),
    dryRun(
      createTypedCheckout(
        { ...files, ...oxlint([...rules, 'typescript/no-explicit-any', 'no-unused-vars']) },
        { sandbox: undefined },
        ['oxlint'],
      ),
    ),
  ]);
  expect(byOxlint.textOf('a.ts')).toMatch(/user: User\) \{\n {2}const text.*\n {2}if \(text\) \{\n/);
  expect(byOxlint.textOf('a.ts')).toBe(byEslint.textOf('a.ts'));
  expect(byOxlint.proposals.map(({ title }) => title)).toEqual(byEslint.proposals.map(({ title }) => title));
  expect([byOxlint.draft.title, byOxlint.draft.body]).toEqual([
    expect.stringContaining('oxlint fixes'),
    expect.not.stringContaining('ESLint'),
  ]);
});

slowTest("oxlint's suppressions follow the fixes, and a decline survives the move from ESLint", async () => {
  const repo = await createRepo({ 'a.js': fixable('one') + fixable('two') }, { config: { checks: [] } });
  linkPackages(repo, 'oxlint');
  await repo.runNight();
  await repo.untick('`one`');
  await repo.runNight();
  repo.pushToBase({
    ...oxlint(['curly']),
    'b.js': fixable('three'),
    'oxlint-suppressions.json': { 'a.js': { curly: { count: 2 } }, 'b.js': { curly: { count: 1 } } },
  });
  expect(fates(await repo.runNight())).toEqual(['one declined', 'three fixed']);
  expect(repo.inDraft('a.js')).toBe(fixable('one') + fixed('two'));
  git(repo.desk, 'checkout', '--quiet', '--force', repo.tip());
  expect(JSON.parse(repo.inDraft('oxlint-suppressions.json'))).toEqual({ 'a.js': { curly: { count: 1 } } });
  expect(spawnSync(path.join(PROJECT, 'node_modules/.bin/oxlint'), { cwd: repo.desk }).status).toBe(0);
});

slowTest('type-aware rules see a change to another file, and a JavaScript plugin runs', async () => {
  const repo = createTypedCheckout(
    {
      ...oxlint(['typescript/no-explicit-any', 'typescript/no-unsafe-member-access', 'house/no-old'], {
        jsPlugins: ['./house.mjs'],
        options: { typeAware: true },
      }),
      'house.mjs':
        "export default { meta: { name: 'house' }, rules: { 'no-old': { create: (context) => ({ 'Literal[value=5000]': (node) => context.report({ node, message: 'Too long.' }) }) } } };\n",
      'a.ts': "export function load(): any {\n  return { name: 'a', wait: 5000 };\n}\n",
      'b.ts': "import { load } from './a';\nexport const name = () => load().name;\n",
      'oxlint-suppressions.json': { 'b.ts': { 'typescript/no-unsafe-member-access': { count: 1 } } },
      'package.json': { private: true },
    },
    { replacements: [{ rule: 'house/no-old', text: '5000', rewrite: '500' }], exclude: ['*.mjs'] },
    ['oxlint', 'oxlint-tsgolint', '.bin/tsgolint'],
  );
  const night = await dryRun(repo);
  expect([night.textOf('a.ts'), JSON.parse(night.textOf('oxlint-suppressions.json'))]).toEqual([
    expect.stringMatching(/^(?!.*any)[^]*wait: 500 /),
    {},
  ]);
});

slowTest(
  'with both linters, a finding counts once, both files of counts follow, and a fix adds nothing in either',
  async () => {
    const counts = (rule) => ({ 'a.ts': { [rule]: { count: 1 } } });
    const repo = createTypedCheckout(
      {
        ...oxlint(['typescript/no-explicit-any', 'no-template-curly-in-string', 'no-plusplus']),
        'eslint.config.mjs': typedEslintConfig(['ts/no-explicit-any', 'no-restricted-globals']).replace(
          '"no-restricted-globals":"error"',
          '"no-restricted-syntax":[2,"AssignmentExpression[operator=\'+=\']"]',
        ),
        'a.ts': 'export function f(a: number) {\n  const b: any = a;\n  let c = b;\n  c++;\n  return c;\n}\n',
        'eslint-suppressions.json': counts('ts/no-explicit-any'),
        'oxlint-suppressions.json': counts('typescript/no-explicit-any'),
      },
      {},
      ['oxlint'],
    );
    const night = await dryRun(repo);
    expect(fates(night)).toEqual(['f fixed', 'f adds-finding']);
    expect(['eslint', 'oxlint'].map((name) => JSON.parse(night.textOf(`${name}-suppressions.json`)))).toEqual([{}, {}]);
  },
);

slowTest.for([
  [[], {}, 'oxlint is not installed'],
  [['oxlint'], { '.oxlintrc.json': '{ "rules": { "no-such-rule": 2 } }' }, 'no-such-rule'],
  [['oxlint'], { 'package.json': { scripts: { lint: 'oxlint -D curly' } } }, 'Move that into its config'],
])('an oxlint that cannot run stops the night, and says why: %j %j', async ([packages, files, why]) => {
  const repo = createCheckout({ ...oxlint(['curly']), 'a.js': fixable('one'), ...files }, { checks: [] });
  linkPackages(repo, ...packages);
  await expect(repo.runNight({ dryRun: true })).rejects.toThrow(why);
});

slowestTest("Vite+'s own oxlint runs, with the rules in vite.config.ts", async () => {
  const repo = createCheckout({
    'eslint.config.mjs': null,
    'package.json': { type: 'module', scripts: { lint: 'vp lint' }, devDependencies: { 'vite-plus': '1.11.1' } },
    'vite.config.ts': "export default { lint: { rules: { curly: 'error' } } };\n",
    'a.js': fixable('one'),
  });
  execFileSync('npm', ['install', '--no-audit', '--no-package-lock', '--ignore-scripts', '--silent'], {
    cwd: repo.dir,
  });
  const night = await repo.runNight();
  expect([fates(night), night.draft.title]).toEqual([['one fixed'], expect.stringContaining('oxlint')]);
});

test('a finding with several labels counts once, and its file is still fixed', async () => {
  const repo = createCheckout({
    ...oxlint(['curly', 'no-dupe-keys']),
    'a.js': `${fixable('one')}export const two = () => ({ a: 1, a: 2 });\n`,
  });
  linkPackages(repo, 'oxlint');
  const { findings, scan } = await repo.runNight();
  expect([scan.skipped, findings.map(({ ruleId, status }) => `${ruleId} ${status}`)]).toEqual([
    [],
    ['curly fixed', 'no-dupe-keys flagged'],
  ]);
});
