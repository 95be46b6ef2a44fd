import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { otherLinterOf } from '../../src/sources/eslint/other-linter.js';
import { chooseNode } from '../../src/project/node-version.js';
import { installCommand, packageManagerOf } from '../../src/project/package-manager.js';
import { pinOf } from '../../src/project/pinned-versions.js';
import { writeRcFiles } from '../../src/project/registries.js';
import { commitFiles, scratch, writeFiles } from '../support/git.js';
import { npmRegistry, useHome } from '../support/home.js';
import { serve } from '../support/http.js';
import { createCheckout, eslintConfig, fates, fixable } from '../support/repo.js';
import { hasSandbox } from '../support/sandbox.js';

const isSlow = hasSandbox && process.env.SLOW_TESTS;

function folderWith(files) {
  const folder = scratch();
  writeFiles(folder, files);
  return folder;
}

function writeScripts(folder, scripts) {
  for (const [file, text] of Object.entries(scripts)) {
    writeFiles(folder, { [file]: `#!/bin/sh\n${text}\n` });
    fs.chmodSync(path.join(folder, file), 0o755);
  }
}

test.for([
  [{ '.nvmrc': '\uFEFF# ours\r\nv22.3.0 # for now\r\n', 'package.json': { engines: { node: '>=18' } } }, 'v22.3.0'],
  [{ '.nvmrc': 'lts/Jod\n' }, '22'],
  [{ '.nvmrc': 'lts/*\n', 'package.json': { engines: { node: '>=18' } } }, '>=18'],
  [{ '.node-version': '24' }, '24'],
  [{ '.tool-versions': 'python 3.12\nnodejs 22.1.0 20.1.0\n' }, '22.1.0'],
  [{ 'mise.toml': '[tools]\nnode = "22"\n' }, '22'],
  [{ '.mise.toml': "[tools]\nnode = { version = '22.4' }\n" }, '22.4'],
  [{ 'package.json': { volta: { node: '22.2.0' }, engines: { node: '>=18' } } }, '22.2.0'],
  [{ 'package.json': { devEngines: { runtime: [{ name: 'bun' }, { name: 'node', version: '^24' }] } } }, '^24'],
  [{ '.nvmrc': '', 'package.json': { engines: ['node'] } }, undefined],
])('the Node that %j asks for', ([files, range]) => {
  expect(pinOf(folderWith(files), ['.'], 'node')?.range).toBe(range);
});

test('Node comes from any version manager, and a note says when none has it', () => {
  const programs = {
    91: '.nvm/versions/node/v91.2.0/bin/node',
    92: '.local/share/fnm/node-versions/v92.0.0/installation/bin/node',
    93: '.volta/tools/image/node/93.0.0/bin/node',
    94: '.local/share/mise/installs/node/94.0.0/bin/node',
    95: '.asdf/installs/nodejs/95.0.0/bin/node',
    96: 'bin/node',
  };
  const home = fs.realpathSync(scratch());
  writeScripts(home, Object.fromEntries(Object.values(programs).map((program) => [program, 'echo v96.0.0'])));
  useHome(home, { PATH: `${home}/bin` });
  const choose = (version) => chooseNode(folderWith({ '.nvmrc': version }), ['.']);

  for (const [major, program] of Object.entries(programs))
    expect(choose(major).node.program).toBe(`${home}/${program}`);
  expect([choose('91.0.1').node.version, choose('>=20').node.program]).toEqual(['91.2.0', process.execPath]);
  expect(choose('^91.5').note).toMatch(/ran under Node 91.2.0/);
  expect(choose('97').note).toMatch(/^.nvmrc asks for Node 97, which is not installed/);
});

test.for([
  [{ 'bun.lock': '' }, 'bun install --frozen-lockfile'],
  [{ 'bun.lockb': '', 'package-lock.json': '' }, 'npm ci'],
  [{ 'deno.lock': '', 'yarn.lock': '' }, 'yarn install --frozen-lockfile'],
  [{ 'yarn.lock': '__metadata:\n' }, 'yarn install --immutable'],
  [{ 'pnpm-lock.yaml': '', 'yarn.lock': '', 'package.json': { packageManager: 'yarn@1.22.22' } }, 'yarn install --fr'],
  [{ 'package.json': { packageManager: 'pnpm@10.18.3' } }, 'pnpm i$'],
  [{ 'package.json': '{' }, 'npm install'],
])('without Bun on the machine, %j is installed by %s', async ([files, command]) => {
  const manager = await packageManagerOf(folderWith(files), (name) => name !== 'bun');
  expect(installCommand(manager)).toMatch(new RegExp(`^${command}`));
});

test("an install gets the owner's registries and certificates, and no credentials", () => {
  const home = folderWith({
    '.npmrc':
      '@shop:registry = https://a.invalid\r\n//a.invalid/:_authToken=secret\r\ncafile=~/ca.pem\r\nproxy=http://me:secret@b.invalid',
    '.yarnrc': 'registry "https://a.invalid"\n"//a.invalid/:_authToken" secret\n',
    '.yarnrc.yml':
      'npmAuthToken: secret\nnpmScopes:\n  shop:\n    npmRegistryServer: https://a.invalid\n    npmAuthToken: secret\n',
  });
  useHome(home);
  const target = scratch();
  writeRcFiles(target);
  expect(['.npmrc', '.yarnrc', '.yarnrc.yml'].map((file) => fs.readFileSync(`${target}/${file}`, 'utf8'))).toEqual([
    `@shop:registry=https://a.invalid\ncafile=${home}/ca.pem\n`,
    '"registry" "https://a.invalid"\n',
    '{"npmScopes":{"shop":{"npmRegistryServer":"https://a.invalid"}}}',
  ]);
});

test.runIf(hasSandbox)("ESLint and the checks run under the repo's Node, past shims and linked folders", async () => {
  const home = scratch();
  writeScripts(home, {
    'built/bin/node': `CHOSEN=99 exec '${process.execPath}' "$@"`,
    '.volta/bin/yarn': 'exit 1',
    '.volta/tools/image/yarn/1.22.22/bin/yarn': 'exec node -e "assert(process.env.CHOSEN); require(\'a\')"',
    'installed/helper': 'true',
  });
  fs.mkdirSync(`${home}/.nvm/versions/node`, { recursive: true });
  fs.symlinkSync(`${home}/built`, `${home}/.nvm/versions/node/v99.0.0`);
  fs.symlinkSync(`${home}/installed`, `${home}/multishell`);
  useHome(home, { PATH: [`${home}/.volta/bin`, `${home}/multishell`, process.env.PATH].join(path.delimiter) });
  const repo = createCheckout({
    '.nvmrc': '99\n',
    'yarn.lock': '',
    'package.json': { volta: { yarn: '1.22.22' }, dependencies: { a: '1' } },
    'eslint.config.mjs': `if (!process.env.CHOSEN) throw new Error('another Node');\n${eslintConfig()}`,
    'a.js': fixable('one'),
  });
  repo.config.checks = ['yarn test && helper'];
  writeFiles(repo.dir, { 'node_modules/a/package.json': { version: '1.0.0' }, 'node_modules/a/index.js': '' });
  const first = await repo.runNight();
  expect([fates(first), first.checks[0].outcome]).toEqual([['one fixed'], 'passed']);

  // As the first release left a clone, once pnpm had emptied it: its record does not list the packages.
  const find = (pattern) => fs.readdirSync(repo.home, { recursive: true }).find((file) => pattern.test(file));
  const stamp = path.join(repo.home, find(/nightmend-dependencies-/));
  fs.writeFileSync(stamp, JSON.stringify({ ...JSON.parse(fs.readFileSync(stamp, 'utf8')), packages: undefined }));
  fs.rmSync(path.join(repo.home, find(/node_modules\/a$/)), { recursive: true });
  const second = await repo.runNight();
  expect([fates(second), second.checks[0].outcome]).toEqual([['one fixed'], 'passed']);
});

test.runIf(isSlow)('Corepack fetches a pinned pnpm that the owner has never run', async ({ skip }) => {
  skip(spawnSync('corepack', ['--version']).status !== 0, 'this Node has no Corepack');
  const home = folderWith({ '.npmrc': `registry=${npmRegistry()}\n` });
  execFileSync('corepack', ['enable', '--install-directory', home, 'pnpm']);
  useHome(home, { PATH: home + path.delimiter + process.env.PATH });
  const repo = createCheckout({
    'package.json': {
      packageManager: 'pnpm@10.18.3',
      dependencies: { ms: '2.1.3' },
      scripts: { test: 'node -e "require(\'ms\')" && echo $npm_config_user_agent | grep pnpm/10.18.3' },
    },
    'a.js': fixable('one'),
  });
  const night = await repo.runNight();
  expect([fates(night), night.checks]).toEqual([['one fixed'], [{ command: 'pnpm test', outcome: 'passed' }]]);
  expect(fs.existsSync(`${home}/.cache/node/corepack`)).toBe(false);
});

test.runIf(isSlow)("Plug'n'Play with a registry that wants credentials installs from the owner's cache", async () => {
  const home = folderWith({ '.yarnrc.yml': `npmRegistryServer: "${npmRegistry()}"\n` });
  execFileSync('npm', ['install', '--no-audit', '--silent', '--prefix', home, '@yarnpkg/cli-dist@4.19.0']);
  useHome(home, { PATH: `${home}/node_modules/.bin${path.delimiter}${process.env.PATH}` });
  const repo = createCheckout({
    'package.json': { dependencies: { ms: '2.1.3' }, scripts: { test: 'node -e "require(\'ms\')"' } },
    '.gitignore': '.yarn\n.pnp.*\n',
    'a.js': fixable('one'),
  });
  execFileSync('yarn', ['install', '--no-immutable'], { cwd: repo.dir });
  const registry = await serve((_, response) => response.writeHead(401).end());
  commitFiles(repo.dir, {
    '.yarnrc.yml': `npmRegistryServer: "${registry}"\nunsafeHttpWhitelist: [127.0.0.1]\n`,
  });
  const night = await repo.runNight();
  expect([fates(night), night.checks]).toEqual([['one fixed'], [{ command: 'yarn test', outcome: 'passed' }]]);
});

test.runIf(isSlow)('packages whose native code is for another Node are installed anew', async ({ skip }) => {
  skip(spawnSync('cc', ['--version']).status !== 0, 'there is no C compiler');
  const repo = createCheckout(
    { 'package.json': { dependencies: { addon: 'file:addon' } }, 'addon/package.json': {}, 'a.js': fixable('one') },
    { checks: ['test -e node_modules/addon -a ! -e node_modules/addon/build'] },
  );
  writeFiles(repo.dir, { 'node_modules/addon/package.json': {}, 'node_modules/addon/build/Release/.keep': '' });
  // It registers itself as a module for Node 18.
  const input = `void node_module_register(void *); static struct { int version; void *rest[8]; } module = { 108 };
    __attribute__((constructor)) static void start(void) { node_module_register(&module); }`;
  const addon = path.join(repo.dir, 'node_modules/addon/build/Release/addon.node');
  execFileSync('cc', ['-shared', '-fPIC', '-x', 'c', '-o', addon, '-'], { input });
  const steps = [];
  const night = await repo.runNight({ progress: (_, text) => steps.push(text) });
  expect(steps).toContainEqual(expect.stringContaining("checkout's addon was built for another Node"));
  expect([fates(night), night.checks[0].outcome]).toEqual([['one fixed'], 'passed']);
});

test.for([
  [{ '.oxlintrc.json': {} }, 'oxlint'],
  [{ 'package.json': { scripts: { check: 'npx oxlint@latest src' } } }, 'oxlint'],
  [{ 'biome.jsonc': '// ours\n{}' }, 'Biome'],
  [{ 'package.json': { scripts: { lint: 'biome check .' } } }, 'Biome'],
  [{ 'biome.json': { linter: { enabled: false } }, 'package.json': { scripts: { lint: 'biome check' } } }, undefined],
  [{ 'package.json': { scripts: { format: 'biome format --write' } } }, undefined],
  [{ 'package.json': { scripts: { lint: 'oxlint && eslint -c config/lint.js' } } }, undefined],
])('in place of ESLint, %j lints with %s', ([files, linter]) => {
  expect(otherLinterOf(folderWith(files), Object.keys(files), ['.'])).toBe(linter);
});

test('a repo that lints with Biome alone is told so, and gets only the rules that its owner names', async () => {
  const repo = createCheckout(
    {
      'eslint.config.mjs': null,
      'biome.json': {},
      'a.ts': `${fixable('one')}export function two() {\n  let b = 1;\n  return b;\n}\n`,
    },
    { checks: [] },
  );
  const unasked = await repo.runNight();
  expect([unasked.findings, unasked.patch]).toEqual([[], '']);
  expect(unasked.notes).toContainEqual(expect.stringMatching(/lints with Biome.*Nothing was linted or fixed/));

  repo.config.rules = { curly: 'warn' };
  expect(fates(await repo.runNight())).toEqual(['one fixed']);
});
