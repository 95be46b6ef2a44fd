import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Checks } from '../../src/project/checks.js';
import { discoverChecks } from '../../src/project/discover.js';
import { PROJECT, scratch, writeFiles } from '../support/git.js';
import { createCheckout, fates, fixable, fixed, linkPackages } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const CONFIG = "export default [{ rules: { curly: 'error', 'no-var': 'error' } }];\n";

function linkTools(dir) {
  linkPackages({ dir }, 'eslint', 'prettier');
  fs.mkdirSync(path.join(dir, 'node_modules/.bin'));
  for (const name of ['eslint', 'prettier'])
    fs.symlinkSync(path.join(PROJECT, 'node_modules/.bin', name), path.join(dir, 'node_modules/.bin', name));
}

test('a lint script that would write changes no file, and shows new errors though it is red', async () => {
  const root = scratch();
  const files = {
    'package.json': { scripts: { lint: 'prettier --write a.js && sh lint.sh' } },
    'lint.sh':
      'NODE_OPTIONS=--no-warnings eslint --fix --cache a.js && eslint --fix --prune-suppressions -f stylish b.js',
    'eslint.config.mjs': CONFIG,
    'eslint-suppressions.json': JSON.stringify({ 'b.js': { curly: { count: 1 } } }),
    'a.js': fixable('one'),
    'b.js': fixable('two'),
  };
  writeFiles(root, files);
  linkTools(root);
  const commands = discoverChecks(root, Object.keys(files), ['.']).map(({ command }) => command);
  const checks = new Checks({
    root,
    commands,
    timeoutMs: 60_000,
    cacheFile: path.join(scratch(), 'checks'),
    restore: async () => {},
  });

  await checks.baseline();
  expect(checks.report()).toEqual([{ command: 'npm run lint', outcome: 'no-new-errors' }]);
  const changes = { 'a.js': `\n\n${fixable('one')}`, 'b.js': `var b;\n${fixed('two')}` };
  expect((await checks.newFailure(new Map(Object.entries(changes)))).summary).toMatch(
    /^b.js: no-var\n.*unused suppressions$/,
  );
  for (const name of ['a.js', 'b.js', 'eslint-suppressions.json'])
    expect(fs.readFileSync(path.join(root, name), 'utf8')).toBe(changes[name] ?? files[name]);
  expect(fs.existsSync(path.join(root, '.eslintcache'))).toBe(false);
});

slowTest(
  "in a monorepo, a package's lint passes with the lowered counts, and drops the fix that breaks it",
  async () => {
    const strict =
      "export default [{ rules: { 'no-restricted-syntax': [2, 'FunctionDeclaration[id.name=two] IfStatement > BlockStatement'] } }];";
    const repo = createCheckout({
      'package.json': { workspaces: ['web'] },
      'eslint.config.mjs': null,
      'web/package.json': { scripts: { lint: 'eslint . --fix && eslint -c strict.mjs b.js' } },
      'web/eslint.config.mjs': CONFIG,
      'web/strict.mjs': strict,
      'web/eslint-suppressions.json': { 'a.js': { curly: { count: 1 } } },
      'web/a.js': fixable('one'),
      'web/b.js': fixable('two'),
    });
    linkTools(repo.dir);
    const night = await repo.runNight();
    expect([fates(night), night.checks]).toEqual([
      ['one fixed', 'two fails-checks'],
      [{ command: 'cd web && npm run lint', outcome: 'no-new-errors' }],
    ]);
    expect(night.findings[1].detail).toContain('web/b.js: no-restricted-syntax');
    expect(repo.patched(night.patch, 'web/eslint-suppressions.json')).toBe('{}');
  },
);
