import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, git, scratch, writeFiles } from '../support/git.js';
import { npmRegistry, useHome } from '../support/home.js';
import { createCheckout, createRepo, eslintConfig, fates, fixable } from '../support/repo.js';
import { hasSandbox } from '../support/sandbox.js';
import { slowTest } from '../support/slow.js';

const withVar = (name) => `export function ${name}(a) {\n  var b = a;\n  if (b) return '${name}';\n}\n`;

/** The app's test pins one function of the library, which it reaches through the workspace's link. */
function workspace(range) {
  return {
    'eslint.config.mjs': null,
    'package.json': { private: true, workspaces: ['packages/*'] },
    'packages/app/package.json': {
      name: 'app',
      version: '1.0.0',
      dependencies: { 'shop-lib': range },
      scripts: { test: `grep -q "if (a) return 'pinned'" "$(node -p "require.resolve('shop-lib')")"` },
    },
    'packages/app/eslint.config.mjs': eslintConfig(['no-var']),
    'packages/app/index.js': withVar('app'),
    'packages/lib/package.json': { name: 'shop-lib', version: '1.0.0' },
    'packages/lib/eslint.config.mjs': eslintConfig(['curly']),
    'packages/lib/index.js': fixable('pinned') + fixable('free'),
  };
}
const WORKSPACE_FATES = ['app fixed', 'pinned fails-checks', 'free fixed'];

slowTest("npm workspaces: each package has its own config, and checks test the clone's code", async () => {
  const repo = createCheckout(workspace('*'));
  execFileSync('npm', ['install', '--offline', '--no-audit', '--silent'], { cwd: repo.dir });
  commitFiles(repo.dir, {});
  const night = await repo.runNight();
  expect([fates(night), night.checks]).toEqual([
    WORKSPACE_FATES,
    [{ command: 'cd packages/app && npm test', outcome: 'passed' }],
  ]);
});

const MANAGERS = {
  npm: { tool: 'npm' },
  'pnpm-10': { tool: 'pnpm', from: 'pnpm@10.18.3' },
  'pnpm-11': { tool: 'pnpm', from: 'pnpm@11.29.1' },
  'pnpm-12': { tool: 'pnpm', from: 'pnpm@12.31.0' },
  'yarn-1': { tool: 'yarn', from: 'yarn@1.22.22' },
  'yarn-4': { tool: 'yarn', from: '@yarnpkg/cli-dist@4.19.0' },
  bun: { tool: 'bun', from: 'bun@1.5.0' },
};
const { SLOW_TESTS, PACKAGE_MANAGERS = SLOW_TESTS ? 'pnpm-12,yarn-4' : '' } = process.env;

for (const [name, { tool, from }] of Object.entries(MANAGERS))
  test.runIf(hasSandbox && PACKAGE_MANAGERS.split(',').some((chosen) => [name, 'all'].includes(chosen)))(
    `${name}: fixes are tested on two nights with the checkout's packages, and on a third with none`,
    async () => {
      const tools = scratch();
      const registry = npmRegistry();
      if (from) execFileSync('npm', ['install', '--no-audit', '--silent', '--prefix', tools, from]);
      useHome(tools, { PATH: `${tools}/node_modules/.bin${path.delimiter}${process.env.PATH}`, NPM_TOKEN: 'withheld' });
      // Only the owner's own files name the registry.
      writeFiles(tools, {
        '.npmrc': `registry=${registry}\n`,
        '.yarnrc': `registry "${registry}"\n`,
        '.yarnrc.yml': `npmRegistryServer: "${registry}"\n`,
      });
      const files = workspace(['npm', 'yarn-1'].includes(name) ? '1.0.0' : 'workspace:*');
      const app = files['packages/app/package.json'];
      app.dependencies.ms = '2.1.3';
      app.scripts.test = 'node test.cjs';
      const repo = createCheckout(
        {
          ...files,
          ...(tool === 'pnpm' && { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' }),
          'packages/app/test.cjs': `const assert = require('node:assert');
            assert.equal(require('ms')('1s'), 1000);
            assert.ok(!process.env.NPM_TOKEN);
            assert.match(require('node:fs').readFileSync(require.resolve('shop-lib'), 'utf8'), /a. return 'pinned'/);`,
          '.npmrc': '//packages.invalid/:_authToken=${NPM_TOKEN}\n',
          '.yarnrc.yml': 'nodeLinker: node-modules\nnpmScopes:\n  shop:\n    npmAuthToken: "${NPM_TOKEN}"\n',
          '.gitignore': 'node_modules\n.yarn\n',
        },
        { sandbox: 'required' },
      );
      const env = { ...process.env, YARN_ENABLE_IMMUTABLE_INSTALLS: 'false' };
      execFileSync(tool, ['install'], { cwd: repo.dir, stdio: 'pipe', env });
      commitFiles(repo.dir, {});
      async function night() {
        const installs = [];
        const result = await repo.runNight({ progress: (step, text) => step === 'install' && installs.push(text) });
        expect([result.notes.filter((note) => !/model/.test(note)), result.checks]).toEqual([
          [],
          [{ command: `cd packages/app && ${tool === 'bun' ? 'bun run' : tool} test`, outcome: 'passed' }],
        ]);
        return [...installs, ...fates(result)];
      }

      expect(await night()).toEqual(["copying the checkout's node_modules", ...WORKSPACE_FATES]);
      commitFiles(repo.dir, { 'packages/lib/index.js': fixable('second') + "// if (a) return 'pinned'\n" });
      expect(await night()).toEqual(['app fixed', 'second fixed']);
      git(repo.dir, 'clean', '-xdf');
      expect(await night()).toEqual(['installing dependencies', 'app fixed', 'second fixed']);
    },
  );

test('a subfolder as DIR narrows the sweep, and its own config file counts', async () => {
  const repo = createCheckout({
    'a.js': fixable('outside'),
    'web/a.js': fixable('inside'),
    'web/old.js': fixable('excluded'),
    'web/nightmend.config.json': { exclude: ['old.js'] },
  });
  const night = await repo.runNight({ dir: path.join(repo.dir, 'web') });
  expect([fates(night), night.patch.match(/^diff .*/gm)]).toEqual([
    ['inside fixed'],
    ['diff --git a/web/a.js b/web/a.js'],
  ]);
});

test('a shallow checkout is swept from the last tag, which it does not have', async () => {
  const repo = await createRepo({ 'old.js': fixable('old') });
  repo.tag('v2.0.0');
  repo.pushToBase({ 'a.js': fixable('one') });
  repo.pushToBase({ 'notes.md': '' });
  const dir = path.join(repo.root, 'shallow');
  git(repo.root, 'clone', '--quiet', '--depth=1', `file://${repo.forge.peoplesUrl}`, dir);
  git(dir, 'remote', 'set-url', 'origin', repo.forge.origin);
  const night = await repo.runNight({ dir });
  expect([night.draft.action, night.scan.scope, fates(night)]).toEqual([
    'opened',
    'changed since v2.0.0',
    ['one fixed'],
  ]);
  expect(git(dir, 'rev-list', '--count', '--all')).toBe('1');
});

test("a submodule's files serve the checks, and are never edited", async () => {
  const inner = createCheckout({ 'lib.js': fixable('theirs') });
  const repo = createCheckout({ 'a.js': fixable('ours') }, { checks: ['test -f inner/lib.js'] });
  git(repo.dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', inner.dir, 'inner');
  commitFiles(repo.dir, {});
  const night = await repo.runNight();
  expect([fates(night), night.checks[0].outcome]).toEqual([['ours fixed'], 'passed']);
  expect(night.patch).not.toContain('inner');

  git(repo.dir, 'submodule', 'deinit', '--force', 'inner');
  expect((await repo.runNight()).notes).toContainEqual(expect.stringContaining('git submodule update --init'));
});

slowTest("LFS pointers stay pointers, whatever filter the owner's git has", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;
  const repo = await createRepo({
    '.gitattributes': '*.png filter=lfs -text\n',
    'logo.png': pointer,
    'a.js': fixable('one'),
  });
  writeFiles(repo.root, {
    gitconfig: '[filter "lfs"]\nclean = false\nsmudge = false\nprocess = false\nrequired = true\n',
  });
  repo.env.GIT_CONFIG_GLOBAL = path.join(repo.root, 'gitconfig');
  expect((await repo.run()).code).toBe(0);
  expect(repo.inDraft('logo.png')).toBe(pointer);
  expect(fs.readFileSync(path.join(repo.dir, 'logo.png'), 'utf8')).toBe(pointer);
});

test('the checks get the LFS files that the checkout has fetched, and a note says when it has not', async () => {
  const content = 'a fixture';
  const oid = hash('sha256', content);
  const repo = createCheckout(
    {
      '.gitattributes': '*.bin filter=lfs -text\n',
      'data.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`,
      'a.js': fixable('one'),
    },
    { checks: ['grep -q fixture data.bin'] },
  );
  expect((await repo.runNight()).notes).toContainEqual(expect.stringContaining('git lfs pull'));

  writeFiles(repo.dir, { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: content });
  const night = await repo.runNight();
  expect([fates(night), night.checks[0].outcome]).toEqual([['one fixed'], 'passed']);
  expect(night.patch).not.toContain('data.bin');
});
