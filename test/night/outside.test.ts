import fs from 'node:fs';
import path from 'node:path';
import semver from 'semver';
import { expect, test } from 'vitest';
import { Gitea } from '../../src/forge/gitea.js';
import { summarise } from '../../src/project/checks.js';
import { discoverChecks } from '../../src/project/discover.js';
import { cronForPm2, isScheduledRestart } from '../../src/schedule/pm2-cron.js';
import { commandsOfScript } from '../../src/sources/script-commands.js';
import { PROJECT, scratch, writeFiles } from '../support/git.js';
import { complex, createCheckout, eslintConfig, fates, fixable } from '../support/repo.js';
import { useWorkspaces } from '../support/workspace.js';

const open = useWorkspaces();

function folderWith(files) {
  const root = scratch();
  writeFiles(root, files);
  return root;
}

test('Forgejo is asked by the bare branch name, and may list a pull request as null', async () => {
  const pull = {
    number: 1,
    html_url: '',
    state: 'open',
    title: '',
    base: { ref: 'main' },
    head: { ref: 'nightmend/main', repo: { full_name: 'acme/shop' } },
  };
  const api = { list: async (_, { head }, schema) => schema.parse(head === pull.head.ref ? [null, pull] : []) };
  expect(await new Gitea(api, { full_name: 'acme/shop' }).pullsFrom('nightmend/main')).toMatchObject([{ number: 1 }]);
});

test("a folder that the repo's lint ignores is left alone, though it has a config of its own", async () => {
  const repo = createCheckout(
    {
      'package.json': { scripts: { lint: 'eslint .' } },
      'eslint.config.mjs': eslintConfig().replace('[{', "[{ ignores: ['fixtures/'] }, {"),
      'fixtures/eslint.config.mjs': eslintConfig(),
      'fixtures/a.js': fixable('ignored'),
      'tools/eslint.config.mjs': eslintConfig(),
      'tools/a.js': fixable('linted'),
    },
    { checks: [] },
  );
  expect(fates(await repo.runNight())).toEqual(['linted fixed']);
});

test.for([
  ['(cd client && eslint .) && eslint server', ['client', '.']],
  ['cd client && eslint . && cd - && eslint server', ['client', '.']],
  ['pushd client; eslint .; popd; eslint server', ['client', '.']],
  ['(cd a && (cd b && eslint .) && eslint .)', ['a/b', 'a']],
])('%s runs ESLint in %j', ([lint, folders]) => {
  expect(
    commandsOfScript(folderWith({ 'package.json': { scripts: { lint } } }), '.', 'lint').map(({ folder }) => folder),
  ).toEqual(folders);
});

test("an Nx workspace's targets are its checks", () => {
  const files = { 'package.json': { scripts: { test: 'jest' } }, 'nx.json': {} };
  const commands = discoverChecks(folderWith(files), Object.keys(files), ['.']).map(
    ({ command }) => command.split(' --skip')[0],
  );
  expect(commands).toEqual(['nx run-many --target=build', 'npm test', 'nx run-many --target=lint']);
});

test.for([
  ['0 2 * * *', '0 2 * * *'],
  ['@daily', '0 0 * * *'],
  ['30 3 * * SAT-SUN', '30 3 * * *'],
  ['0 2 * * 1#1', '0 2 * * *'],
])('the schedule %s goes to PM2 as %s', ([schedule, expected]) => {
  expect(cronForPm2(schedule)).toBe(expected);
});

test("only a signal at a slot is taken for PM2's restart", () => {
  const at = (time) => isScheduledRestart('0 2 * * *', new Date(`2026-03-04T${time}`).getTime());
  expect(['01:59:59', '02:00:00.200', '02:00:10'].map(at)).toEqual([false, true, false]);
});

test('every locked dependency runs on the oldest Node that nightmend supports', () => {
  const { packages } = JSON.parse(fs.readFileSync(path.join(PROJECT, 'package-lock.json'), 'utf8'));
  const oldest = semver.minVersion(packages[''].engines.node);
  expect(
    Object.keys(packages).filter((name) => !semver.satisfies(oldest, packages[name].engines?.node ?? '*')),
  ).toEqual([]);
});

test.for([
  [
    '✗ Build failed in 1.61s\nerror during build:\n[vite]: Rollup failed to resolve import "x"\n    at y',
    /^\[vite\]: Rollup failed/,
  ],
  [
    "Failed to compile.\n\n./a.tsx:3:1\nType error: No.\nModule not found: Can't resolve 'x'",
    /a.tsx:3:1\n.*Module not found/s,
  ],
])("a red check's note has its first real error: %j", ([output, expected]) => {
  expect(summarise({ output })).toMatch(expected);
});

test('a counterexample names variables as the code does', async () => {
  const code = (call) => `function f(user, { log }) {\n  var b = 1;\n  ${call};\n}`;
  const sample = await open(code('user.save(log)'), ['no-var']);
  const { detail } = await sample.rewrite(code('user.drop(log)').replace('var', 'let'));
  expect([detail.includes('arguments'), detail]).toEqual([false, expect.stringMatching(/calls user\.drop/)]);
});

test("a finding that is a person's to decide is not called too complex", async () => {
  const repo = createCheckout({
    'eslint.config.mjs': eslintConfig(['no-console']),
    'a.js': complex.replace('return n;', 'console.log(n);'),
  });
  expect(fates(await repo.runNight())).toEqual(['knot needs-decision']);
});
