import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { commitFiles, git, writeFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import { complex, createCheckout, createRepo, fates, fixable, shadowing } from '../support/repo.js';

const filesOf = ({ findings }) => [...new Set(findings.map(({ file }) => file))];

test("sweeps origin's base, and leaves a dirty checkout on another branch as it was", async () => {
  const repo = await createRepo({ 'a.js': fixable('one') });
  git(repo.dir, 'switch', '--quiet', '--create', 'feature');
  commitFiles(repo.dir, { 'b.js': fixable('unpushed') });
  writeFiles(repo.dir, { 'a.js': 'half typed (', 'staged.js': fixable('staged'), 'untracked.js': '' });
  git(repo.dir, 'add', 'staged.js');
  const snapshot = () =>
    fs
      .readdirSync(repo.dir, { recursive: true })
      .map((file) => `${file} ${fs.statSync(path.join(repo.dir, file)).mtimeMs}`);
  const before = snapshot();

  const night = await repo.runNight();

  expect([night.draft.action, fates(night)]).toEqual(['opened', ['one fixed']]);
  expect(snapshot()).toEqual(before);
});

test('a dry run needs no token, writes nothing to the remote, and sees the open draft', async () => {
  const repo = await createRepo({ 'a.js': fixable('one') });
  await repo.runNight();
  repo.pushToBase({ 'b.js': fixable('two') });
  const written = repo.forge.writes();
  repo.env = {};
  const night = await repo.runNight({ dryRun: true });
  expect([night.draft, fates(night)]).toEqual([
    expect.objectContaining({ action: 'none', planned: 'appended', number: 1 }),
    ['two fixed'],
  ]);

  repo.forge.isPrivate = true;
  git(repo.dir, 'update-ref', 'refs/remotes/origin/main', 'main');
  const blind = await repo.runNight({ dryRun: true });
  expect([fates(blind), blind.notes.join()]).toEqual([
    ['one fixed'],
    expect.stringContaining('what the checkout last fetched'),
  ]);
  expect(repo.forge.writes()).toEqual(written);
});

describe('which files', () => {
  function tagged(...tags) {
    const repo = createCheckout({ 'old.js': complex, 'gone.js': complex });
    for (const tag of tags) {
      git(repo.dir, 'tag', tag);
      commitFiles(repo.dir, { [`after-${tag}.js`]: complex });
    }
    return repo;
  }

  test('a full release wins over a nearer prerelease or floating tag; --since and --all override it', async () => {
    const repo = tagged('v2.0.0', 'v2.1.0-rc.1', 'v2');
    commitFiles(repo.dir, { 'gone.js': null, 'old.js': `${complex}\n` });
    commitFiles(repo.dir, { 'old.js': complex });
    const night = await repo.runNight();
    expect([night.scan.scope, filesOf(night)]).toEqual([
      'changed since v2.0.0',
      ['after-v2.0.0.js', 'after-v2.1.0-rc.1.js', 'after-v2.js'],
    ]);
    expect(filesOf(await repo.runNight({ since: 'v2' }))).toEqual(['after-v2.js']);
    repo.config = { exclude: ['after-v2.*.js'] };
    expect(filesOf(await repo.runNight({ all: true }))).toEqual(['after-v2.js', 'old.js']);
  });

  test('with no tag, or with scope "all", it is every file, and the report says so', async () => {
    const repo = tagged();
    git(repo.dir, 'tag', '--delete', 'v1.0.0');
    const night = await repo.runNight();
    expect([night.scan.scope, filesOf(night)]).toEqual([expect.stringContaining('no tag'), ['gone.js', 'old.js']]);
    commitFiles(repo.dir, { 'nightmend.config.json': { scope: 'all', include: ['old.js'] } });
    git(repo.dir, 'tag', 'v3.0.0');
    expect(filesOf(await repo.runNight())).toEqual(['old.js']);
  });
});

test("commits go by rule and file, the model's fixes among ESLint's", async () => {
  const model = await startModel(() => says('```js\nfunction two(a) {\n  a.done = true;\n  return true;\n}\n```'));
  const a =
    "export function one(a) {\n  var b = 'x' + typeof a;\n  if (typeof a == 'string') return b;\n}\nexport function two(a) {\n  return (a.done = true);\n}\n";
  const repo = await createRepo(
    { 'a.js': a, 'b.js': fixable('three') + fixable('four') },
    {
      config: { rules: { 'no-return-assign': ['warn', 'always'] }, model: { baseUrl: model.baseUrl, mode: 'rewrite' } },
    },
  );
  const night = await repo.runNight();
  expect(repo.draftCommits('%s')).toEqual(
    [
      'curly in a.js',
      'eqeqeq in a.js',
      'no-var in a.js',
      'prefer-template in a.js',
      'no-return-assign in a.js',
      'curly in b.js',
    ].map((what) => `Fix ${what}`),
  );
  expect(night.findings.find((finding) => finding.function === 'two')).toMatchObject({
    status: 'fixed',
    by: 'model',
    ruleId: 'no-return-assign',
    line: 6,
    complexity: 1,
  });
  expect(night.model).toMatchObject({ calls: 1, promptTokens: 300, completionTokens: 20 });
});

test('with no model the rest still ships, and a note says how to get one', async () => {
  const night = await createCheckout({ 'a.js': fixable('one') + shadowing }).runNight();
  expect(fates(night)).toEqual(['one fixed', 'tag/map() model-unavailable']);
  expect(night.notes).toContainEqual(expect.stringMatching(/^1 finding waits for a model.*ollama pull/));
});

test('when the time is up, the night ends with what it has', async () => {
  const night = await createCheckout(
    { 'a.js': fixable('one') + shadowing },
    { limits: { minutes: 0.0001 } },
  ).runNight();
  expect([fates(night), night.patch]).toEqual([['one over-limit', 'tag/map() over-limit'], '']);
});
