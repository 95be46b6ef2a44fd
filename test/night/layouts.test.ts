import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commitFiles, git, scratch, writeFiles } from '../support/git.js';
import { createCheckout, createRepo, eslintConfig, fates, fixable } from '../support/repo.js';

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

test("npm workspaces: each package has its own config, and checks test the clone's code", async () => {
  const repo = createCheckout(workspace('*'));
  execFileSync('npm', ['install', '--offline', '--no-audit', '--silent'], { cwd: repo.dir });
  commitFiles(repo.dir, {});
  const night = await repo.runNight();
  expect([fates(night), night.checks]).toEqual([
    WORKSPACE_FATES,
    [{ command: 'cd packages/app && npm test', outcome: 'passed' }],
  ]);
});

test.runIf(process.env.SLOW_TESTS).for([
  ['pnpm', '10.18.3', { ...workspace('workspace:*'), 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' }],
  ['yarn', '1.22.22', workspace('1.0.0')],
])('%s workspaces, installed in the checkout and not', async ([tool, version, files]) => {
  const tools = scratch();
  execFileSync('npm', ['install', '--no-audit', '--silent', '--prefix', tools, `${tool}@${version}`]);
  vi.stubEnv('PATH', `${tools}/node_modules/.bin${path.delimiter}${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const repo = createCheckout(files);
  execFileSync(tool, ['install', '--offline'], { cwd: repo.dir, stdio: 'pipe', env: { ...process.env, HOME: tools } });
  commitFiles(repo.dir, {});

  const copied = await repo.runNight();
  git(repo.dir, 'clean', '-xdf');
  const installed = await repo.runNight();

  for (const night of [copied, installed])
    expect([fates(night), night.checks]).toEqual([
      WORKSPACE_FATES,
      [{ command: `cd packages/app && ${tool} test`, outcome: 'passed' }],
    ]);
});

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

test("LFS pointers stay pointers, whatever filter the owner's git has", async () => {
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
