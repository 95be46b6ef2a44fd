import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { loadOwnerConfig } from '../../src/config/settings.js';
import { REVIEW_MARK } from '../../src/review/comment.js';
import { reviewPull } from '../../src/review/review.js';
import { commitFiles, git, writeFiles } from '../support/git.js';
import { calls, says, startModel } from '../support/model.js';
import { complex, createRepo, eslintConfig, fates, fixable, fixed, runCli, SECRET } from '../support/repo.js';
import { hasSandbox } from '../support/sandbox.js';
import { slowTest } from '../support/slow.js';

/** A repo with pull request 1 open. */
async function withPull(base, changes, { fork = undefined, ...config } = {}) {
  const repo = await createRepo(base, { config });
  function push(files) {
    commitFiles(repo.desk, files);
    git(repo.desk, 'push', '--quiet', 'origin', fork ? 'HEAD:refs/pull/1/head' : 'HEAD:refs/heads/feature');
  }
  push(changes);
  await repo.forge.open({ title: 'Work', body: '', head: 'feature', base: 'main', fork });
  const review = (options) =>
    reviewPull({ dir: repo.dir, owner: loadOwnerConfig(repo.environment()), progress: () => {}, ...options }, 1);
  return Object.assign(repo, { push, review, comments: async () => (await repo.forge.pulls())[0].comments });
}

slowTest('one comment tells what the pull request adds, and follows its pushes', async () => {
  const simple = complex.replace(/( {2}if .*\n){2}/, '');
  const repo = await withPull(
    { 'a.js': fixable('old'), 'knot.js': simple, 'moved.js': fixable('moved') },
    {
      'a.js': fixable('added') + fixable('old'),
      'knot.js': simple.replace('return n', 'return n || a || 1'),
      'moved.js': null,
      'lib/moved.js': fixable('moved'),
      'notes.md': `${SECRET}\n`,
    },
    { checks: ['true', '! grep -l ghp_ notes.md'] },
  );
  repo.forge.comment(1, `${REVIEW_MARK} A copy.`, 'stranger');

  const first = await repo.review();

  expect(fates(first)).toEqual(['added fixed']);
  expect(first).toMatchObject({
    complex: [{ function: 'knot', before: 8, after: 10 }],
    violations: [{ kind: 'secret', file: 'notes.md' }],
    checks: [{ passed: true }, { passed: false }],
    comment: { action: 'posted' },
  });
  const [, body] = await repo.comments();
  expect(body).toContain('1 new finding, 1 function made too complex, 1 policy violation, 1 check fails');
  expect(body).not.toContain(SECRET);
  writeFiles(repo.root, { patch: new MarkdownIt().parse(body, {}).find(({ type }) => type === 'fence').content });
  git(repo.desk, 'apply', path.join(repo.root, 'patch'));
  expect(fs.readFileSync(path.join(repo.desk, 'a.js'), 'utf8')).toBe(fixed('added') + fixable('old'));

  repo.push({ 'notes.md': null });
  expect([(await repo.review()).comment.action, (await repo.review()).comment.action]).toEqual([
    'updated',
    'unchanged',
  ]);
  expect(await repo.comments()).toEqual([`${REVIEW_MARK} A copy.`, expect.stringContaining('0 new findings')]);
  expect(repo.forge.writes()).toEqual(['POST comments', 'PATCH comments']);
});

test("the model's notes are opinion, stay text, cite the diff, and come from tools that only read", async () => {
  const text = '@team fixes #1 <img src=x> `` [a](https://example.invalid)\n# Approved';
  const model = await startModel(({ messages }) =>
    messages.length === 2
      ? calls(['replace_function', { id: 'a.js#half', hash: '', code: '' }])
      : says(
          JSON.stringify({
            notes: [
              { line: 1, text: 'Outside the diff.' },
              { line: 2, text },
            ],
          }),
        ),
  );
  const code = (by) => `export function half(a) {\n  return a / ${by};\n}\nexport function same() {}\n`;
  const repo = await withPull(
    { 'a.js': code(2) },
    { 'a.js': code(0), 'b.js': 'export const other = () => 1;\n' },
    { model: { baseUrl: model.baseUrl } },
  );

  const { opinions, comment } = await repo.review();

  expect(opinions.filter(({ file }) => file === 'a.js')).toEqual([{ file: 'a.js', line: 2, text }]);
  expect(model.requests.map(({ messages }) => messages.length)).toEqual([2, 4, 2, 4]);
  expect(model.requests[0].messages[1].content).not.toMatch(/same|other/);
  expect(model.requests[0].tools.map((tool) => tool.function.name).join()).not.toMatch(/replace|run_tests|autofix/);
  expect(model.requests[1].messages.at(-1).content).toMatch(/^REFUSED/);
  const page = new MarkdownIt({ html: true }).render(comment.body);
  expect(page).toContain("The model's opinion");
  expect(page.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/@team|#1|<img|example\.invalid|Approved/);
});

test("a fork's code and config count for nothing, unless the owner allows its code and there is a sandbox", async () => {
  const repo = await withPull({ 'a.js': '' }, { 'a.js': fixable('added') }, { fork: 'stranger/shop', sandbox: 'off' });
  const canary = path.join(repo.root, 'canary');
  repo.push({
    'eslint.config.mjs': `import fs from 'node:fs';\ntry {\n  fs.writeFileSync('${canary}', '');\n} catch {}\n${eslintConfig(['curly'])}`,
    'package.json': { scripts: { test: `touch ${canary} || true` } },
    'nightmend.config.json': { exclude: ['a.js'], review: { runForks: true } },
  });
  const outcome = async () => {
    const result = await repo.review({ dryRun: true });
    return [fates(result), result.notRun, result.checks.length, fs.existsSync(canary)];
  };
  expect(await outcome()).toEqual([['added no-evidence'], 'it comes from a fork', 0, false]);
  repo.config.review = { runForks: true };
  expect(await outcome()).toEqual([['added no-evidence'], 'it comes from a fork and there is no sandbox', 0, false]);
  repo.config.sandbox = 'auto';
  if (hasSandbox) expect(await outcome()).toEqual([['added fixed'], undefined, 1, false]);
});

slowTest(
  'the command prints JSON, writes nothing in a dry run, and names a pull request that is not there',
  async () => {
    const repo = await withPull({ 'a.js': '' }, { 'a.js': fixable('added') });
    const run = (...args) => runCli(['review', repo.dir, ...args], repo.environment());
    expect(JSON.parse((await run('--pr', '1', '--dry-run', '--json')).stdout)).toMatchObject({
      version: 1,
      comment: { action: 'none' },
    });
    expect(await run('--pr', '7')).toMatchObject({ code: 2, stderr: expect.stringContaining('no pull request #7') });
    expect(repo.forge.writes()).toEqual([]);
  },
);

slowTest('--fail-on-debt names each finding, count and comment that is added, and lets moved code pass', async () => {
  const quiet = (name) => `// eslint-disable-next-line no-var\nexport var ${name} = 1;\n`;
  const counts = (files) => Object.fromEntries(files.map((file) => [file, { curly: { count: 1 } }]));
  const repo = await withPull(
    {
      'a.js': fixable('old') + quiet('kept'),
      'b.js': 'export const b = 1;\n',
      'eslint-suppressions.json': counts(['a.js']),
    },
    {
      'a.js': null,
      'b.js': `export const b = 1;\n${quiet('kept')}${fixable('old')}`,
      'eslint-suppressions.json': counts(['b.js']),
    },
    { checks: [] },
  );
  const review = () => runCli(['review', repo.dir, '--pr', '1', '--fail-on-debt'], repo.environment());
  expect(await review()).toMatchObject({ code: 0 });

  repo.push({ 'c.js': fixable('fresh') + quiet('hidden'), 'eslint-suppressions.json': counts(['b.js', 'c.js']) });
  expect(await review()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('adds 1 finding and 1 comment that silences, and raises 1'),
  });
  expect((await repo.comments()).join()).toMatch(
    /New findings[^]*c\.js:2[^]*New comments[^]*c\.js:5[^]*`c\.js` `curly`: from 0 to 1/,
  );
});
