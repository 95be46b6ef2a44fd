import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadOwnerConfig, parseRepoFile, resolveSettings } from '../../src/config/settings.js';
import { commitFiles, git, scratch, writeFiles } from '../support/git.js';
import { complex, createCheckout, fixable, fixed, runCli } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

test('--json prints one object on stdout, and --patch a file for git apply', async () => {
  const repo = createCheckout({ 'a.js': `var top;\n${fixable('one')}${complex}` });
  const patch = path.join(repo.root, 'fixes.patch');
  const { code, stdout, stderr } = await repo.run('--dry-run', '--json', '--no-model', '--patch', patch);
  const result = JSON.parse(stdout);

  expect([code, stderr]).toEqual([0, expect.stringContaining('scan')]);
  expect(result).toMatchObject({
    version: 1,
    draft: { action: 'none' },
    model: { calls: 0, promptTokens: 0, completionTokens: 0 },
  });
  expect(result.findings.slice(0, 3)).toMatchObject([
    {
      id: expect.any(String),
      file: 'a.js',
      line: 1,
      ruleId: 'no-var',
      complexity: null,
      status: 'flagged',
      reason: 'module-level',
    },
    { line: 3, ruleId: 'curly', complexity: 2, status: 'fixed', by: 'eslint', evidence: 'identical' },
    { line: 7, complexity: 10, status: 'flagged', reason: 'too-complex' },
  ]);
  expect(repo.patched(fs.readFileSync(patch, 'utf8'), 'a.js')).toBe(`var top;\n${fixed('one')}${complex}`);
});

test('a night with nothing to do exits 0 and says why', async () => {
  const repo = createCheckout({ 'a.js': fixable('one') });
  git(repo.dir, 'tag', 'v1.1.0');
  expect(await repo.run()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/changed since v1.1.0; pass --all/),
  });
});

slowTest('the demo shows the diff and the pull request text', async () => {
  const { code, stdout, stderr } = await runCli(['demo', '--no-model'], { NIGHTMEND_HOME: scratch() });
  expect(code).toBe(0);
  expect(stderr).toMatch(/types +round 1: asking the compiler/);
  const [, diff, pullRequest, night] = stdout.split(/^━━ .* ━━$/m);
  expect(diff).toContain('+function amountDue(order: Order): number {');
  expect(diff).toContain("+import type { Item } from './types.js';");
  expect(diff).toContain('+++ b/eslint-suppressions.json');
  expect(diff).not.toContain('+++ b/src/shipping.ts');
  expect(pullRequest).toMatch(/use-isnan[^]*no-floating-promises/);
  expect(pullRequest).not.toMatch(/<\/?details>|<!--/);
  expect(night).toMatch(/^fixed +11 [^]*^flagged +6 [^]*npm test passes/m);
  expect(pullRequest).toMatch(
    /\[ \] \*\*Write `\?\?` in place of `\|\|`[^]*Apply the suggestion `Replace with Number.isNaN/,
  );
});

describe('an error names the cause and the remedy', () => {
  test.for([
    ['an unknown flag', ['--fast'], () => {}, 2, /unknown option[^]*--help/],
    ['two ranges', ['--all', '--since', 'v1.0.0'], () => {}, 2, /cannot be used with/],
    ['an unknown ref', ['--since', 'v9'], () => {}, 2, /v9 is not a commit[^]*--all/],
    ['a missing config', ['--config', '/no/such.json'], () => {}, 2, /does not exist[^]*--config/],
    [
      'a patch with no folder',
      ['--patch', '/no/such/a.patch'],
      () => {},
      2,
      /Cannot write a patch[^]*folder that exists/,
    ],
    [
      'no checkout',
      [],
      (repo) => fs.rmSync(`${repo.dir}/.git`, { recursive: true }),
      2,
      /not a git checkout[^]*nightmend run DIR/,
    ],
    [
      'no token',
      [],
      (repo) => {
        git(repo.dir, 'remote', 'add', 'origin', repo.dir);
        repo.config = { tokenEnv: 'SHOP_TOKEN', forge: { apiUrl: 'http://127.0.0.1:1', repo: 'a/b' } };
      },
      2,
      /SHOP_TOKEN is not set[^]*\.env, or pass --dry-run/,
    ],
    [
      'no forge',
      [],
      (repo) => git(repo.dir, 'remote', 'add', 'origin', repo.dir),
      2,
      /which GitHub or Gitea repo[^]*"forge"/,
    ],
    ['a wrong base', [], (repo) => (repo.env.BASE_BRANCH = 'trunk'), 2, /no branch "trunk"[^]*BASE_BRANCH/],
    [
      'an unknown rule',
      [],
      (repo) => (repo.config = { rules: { 'no-shaddow': 'warn' } }),
      2,
      /no-shaddow[^]*under "rules"/,
    ],
    [
      'a broken ESLint config',
      [],
      (repo) => commitFiles(repo.dir, { 'eslint.config.mjs': 'import "missing-plugin";' }),
      1,
      /missing-plugin[^]*npx eslint/,
    ],
  ])('%s', async ([, args, arrange, exitCode, message]) => {
    const repo = createCheckout({ 'a.js': fixable('one') });
    arrange(repo);
    expect(await repo.run(...args)).toEqual({ code: exitCode, stdout: '', stderr: expect.stringMatching(message) });
  });

  test('a second run on the same repo', async () => {
    const repo = createCheckout({ 'a.js': fixable('one') });
    const [first, second] = await Promise.allSettled([repo.runNight(), repo.runNight()]);
    expect([first.reason?.code, second.reason?.code].sort()).toEqual(['busy', undefined]);
  });
});

describe('settings', () => {
  function load(files, env = {}) {
    const home = scratch();
    writeFiles(home, files);
    return {
      home,
      owner: loadOwnerConfig({ NIGHTMEND_HOME: home, ...env }, files['given.json'] && path.join(home, 'given.json')),
    };
  }

  test('each layer wins over the one before, key by key', () => {
    const { home, owner } = load(
      {
        'config.json': {
          complexityThreshold: 1,
          scope: 'all',
          limits: { minutes: 1, changedLinesPerNight: 1 },
          repos: [{ path: '.', baseBranch: 'entry', tokenEnv: 'SHOP_TOKEN' }],
        },
        'given.json': { complexityThreshold: 3, rules: { curly: 'error' }, limits: { minutes: null } },
        '.env': 'COMPLEXITY_THRESHOLD=4\nBASE_BRANCH=file',
      },
      { BASE_BRANCH: 'shell' },
    );
    const { layer } = parseRepoFile(
      '{ "scope": "changed", "rules": { "curly": "warn", "eqeqeq": [1, "smart"] }, "limits": { "minutes": 2 } }',
      'repo',
    );
    expect(resolveSettings(owner, home, layer)).toMatchObject({
      complexityThreshold: 4,
      baseBranch: 'shell',
      scope: 'changed',
      tokenEnv: 'SHOP_TOKEN',
      rules: { curly: 'error', eqeqeq: [1, 'smart'] },
      limits: { minutes: Infinity, changedLinesPerNight: 1, changedLinesPerDraft: 600 },
    });
  });

  test("a repo's own file cannot say where anything is sent", () => {
    const text = JSON.stringify({
      scope: 'all',
      forge: { apiUrl: 'https://example.invalid' },
      model: { baseUrl: 'https://example.invalid' },
      tokenEnv: 'OTHER',
    });
    expect(parseRepoFile(text, 'repo')).toEqual({ layer: { scope: 'all' }, ignored: ['forge', 'model', 'tokenEnv'] });
  });

  test('files are read as people save them', () => {
    const { owner } = load({
      'config.json': '\uFEFF{\r\n  // Why.\r\n  "scope": "all",\r\n}\r\n',
      '.env': '\uFEFFexport GITHUB_TOKEN = "abc" # mine\r\n',
    });
    expect([resolveSettings(owner).scope, owner.env.GITHUB_TOKEN]).toEqual(['all', 'abc']);
  });

  test.for([
    ['GITHUB_TOKN=abc', /unknown key GITHUB_TOKN/, /Did you mean GITHUB_TOKEN/],
    ['github_token=abc', /unknown key github_token/, /Did you mean GITHUB_TOKEN/],
    ['# Mine.\nghp_abc', /no NAME=value on line 2\.$/, /GITHUB_TOKEN=/],
    ['GITHUB_TOKEN=“abc”', /curly quotes in GITHUB_TOKEN\.$/, /Remove/],
  ])('.env with %j is refused', ([text, message, remedy]) => {
    expect(() => load({ '.env': text })).toThrow(
      expect.objectContaining({ message: expect.stringMatching(message), remedy: expect.stringMatching(remedy) }),
    );
  });

  test('a key in .env that is far from any known one is only a warning', () => {
    expect(load({ '.env': 'GH_TOKEN=abc' }).owner.warnings).toEqual([
      expect.stringMatching(/GH_TOKEN. Did you mean GITHUB_TOKEN/),
    ]);
  });

  test.for([
    [
      '{ "scopes": "all", "limits": { "minute": 1 } }',
      /limits.minute: Unknown key. Did you mean "minutes"\?[^]*scopes: Unknown key. Did you mean "scope"\?/,
    ],
    ['{ "complexityThreshold": "10" }', /complexityThreshold: .*expected number/],
    ['{ "model": { "baseUrl": "localhost:11434" } }', /model.baseUrl: Expected a URL/],
    ['{ "schedule": "2 AM" }', /schedule: Expected a cron expression/],
    ['{\n  “scope”: "all"\n}', /not valid JSON: .* on line 2/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
  ])('%s is refused', ([text, message]) => {
    expect(() => load({ 'config.json': text })).toThrow(message);
  });
});
