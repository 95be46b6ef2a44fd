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
import { BRANCH, createRepo, fates, fixable, fixed, lintDraft, runCli } from '../support/repo.js';

// Commit 79afe7a wrote these files, and only their paths and hosts were replaced. It opened a draft, took out the fix
// to `three` when that was unticked, gave up on `stubborn`, and could not push the model's fix to `unpushed`.
const FIXTURES = path.join(PROJECT, 'test/fixtures/version-1');
const read = (name) => fs.readFileSync(path.join(FIXTURES, name), 'utf8');

test('a draft, its refusals and a state folder of version 1 carry on', async () => {
  const model = await startModel(() => says('neverAsked'));
  const repo = await createRepo({}, { config: { model: { baseUrl: model.baseUrl, mode: 'rewrite' } } });
  execFileSync('git', ['fast-import', '--force', '--quiet'], {
    cwd: repo.forge.peoplesUrl,
    input: read('history.fast-export'),
  });
  git(repo.desk, 'tag', '--delete', 'v1.0.0');
  await repo.forge.open({ ...JSON.parse(read('pull-request.json')), head: BRANCH, base: 'main', draft: true });
  const key = repoKey(await readCheckout(repo.dir));
  for (const name of ['state/schedule.json', 'state/history.jsonl', 'cache/judged-REPO.json', 'cache/failed-REPO.json'])
    writeFiles(repo.home, { [name.replace('REPO', key)]: read(`home/${name}`) });
  const oldCommits = repo.draftCommits();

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
