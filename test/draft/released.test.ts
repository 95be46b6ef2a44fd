import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Linter } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { readCheckout } from '../../src/git/checkout.js';
import { repoKey } from '../../src/git/repo-key.js';
import { identifyFindings } from '../../src/sources/findings.js';
import { Source } from '../../src/syntax/source.js';
import { git, PROJECT, writeFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import { BRANCH, createRepo, fates, fixable, fixed, linkPackages, lintDraft, runCli } from '../support/repo.js';

// Commit 79afe7a wrote these files, and only their paths and hosts were replaced. It opened a draft, took out the fix
// to `three` when that was unticked, gave up on `stubborn`, and could not push the model's fix to `unpushed`.
const reader = (release) => (name) => fs.readFileSync(path.join(PROJECT, 'test/fixtures', release, name), 'utf8');
const read = reader('version-1');

/** A repo with the draft and the state folder that a release left. */
async function leftBy(release) {
  const model = await startModel(() => says('neverAsked'));
  const repo = await createRepo({}, { config: { checks: [], model: { baseUrl: model.baseUrl, mode: 'rewrite' } } });
  const fixture = reader(release);
  execFileSync('git', ['fast-import', '--force', '--quiet'], {
    cwd: repo.forge.peoplesUrl,
    input: fixture('history.fast-export'),
  });
  git(repo.desk, 'tag', '--delete', 'v1.0.0');
  await repo.forge.open({ ...JSON.parse(fixture('pull-request.json')), head: BRANCH, base: 'main', draft: true });
  const key = repoKey(await readCheckout(repo.dir));
  for (const name of fs.readdirSync(path.join(PROJECT, 'test/fixtures', release, 'home'), { recursive: true }))
    if (name.includes('.')) writeFiles(repo.home, { [name.replace('REPO', key)]: fixture(`home/${name}`) });
  return { repo, model, oldCommits: repo.draftCommits() };
}

// It took out the fix to `three` and the rule `no-var` when those were unticked, and could not push the model's fix to `unpushed`.
test('a draft, its declines and a state folder that ad3623c wrote carry on', async () => {
  const { repo, model, oldCommits } = await leftBy('ad3623c');
  linkPackages(repo, 'typescript-eslint');
  expect((await runCli(['status'], repo.environment())).stdout).toContain('fixed 7, flagged 0, draft opened');

  await repo.untick('b.ts:2');
  const night = await repo.runNight();
  expect([night.draft.action, fates(night), model.requests]).toEqual([
    'appended',
    ['three declined', 'first/map() declined', 'old declined', 'unpushed/map() fixed'],
    [],
  ]);
  expect(repo.draftCommits()).toEqual(expect.arrayContaining(oldCommits));
  expect(repo.inDraft('a.js')).toBe(fixed('one') + fixed('two') + fixable('three'));
  expect(repo.inDraft('b.ts')).toMatch(/\(name: any\)[^]*\(size\)/);
});

test('a draft, its declines and a state folder of version 1 carry on', async () => {
  const { repo, model, oldCommits } = await leftBy('version-1');

  const status = JSON.parse((await runCli(['status', '--json'], repo.environment())).stdout);
  expect([status.next, status.repos[0].runs.map(({ draft }) => draft.action)]).toEqual([
    JSON.parse(read('home/state/schedule.json')).due,
    ['opened', 'appended'],
  ]);

  await repo.untick('`one`');
  const night = await repo.runNight();
  expect(night.draft).toMatchObject({ action: 'appended', number: 1 });
  expect([fates(night), model.requests]).toEqual([
    ['one declined', 'three declined', 'stubborn/map() model-failed', 'unpushed/map() fixed'],
    [],
  ]);
  expect(repo.draftCommits()).toEqual(expect.arrayContaining(oldCommits));
  expect(repo.inDraft('a.js')).toBe(fixable('one') + fixed('two'));
  // The one finding that was never suppressed.
  expect(lintDraft(repo)).toEqual({ code: 1, findings: ['c.js no-var'] });
  const { title, body } = await repo.draft();
  expect([title, body.match(/### Fixed/g).length]).toEqual(['nightmend: 3 ESLint fixes in 3 files', 1]);

  // Its refusals had only ids, and have places by now.
  repo.onBase((run) => (run('mv', 'a.js', 'moved.js'), run('commit', '--message', 'Move')));
  expect(fates(await repo.runNight())).toContain('one declined');
});

test('findings have the ids that version 1 gave them', () => {
  const { file, text, rules, findings } = JSON.parse(read('finding-ids.json'));
  const messages = new Linter().verify(text, [{ ...ts.configs.base, files: ['**/*.ts'], rules }], file);
  const found = identifyFindings(file, text, new Source(file, text), messages);
  expect(found.map(({ id, line, ruleId }) => `${id} ${line} ${ruleId}`)).toEqual(findings);
});
