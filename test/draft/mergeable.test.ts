import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDraftContext } from '../../src/draft/context.js';
import { loadOwnerConfig } from '../../src/config/settings.js';
import { diagnoseCommits, diagnoseMerge } from '../../src/doctor/merge.js';
import { readCheckout } from '../../src/git/checkout.js';
import { Preview } from '../../src/night/preview.js';
import { git, scratch, writeFiles } from '../support/git.js';
import { hasGitea, startGitea } from '../support/gitea.js';
import { createRepo, fixable } from '../support/repo.js';
import { createKey, hasSsh } from '../support/ssh.js';

const FILES = {
  'a.js': fixable('one'),
  '.commitlintrc.json': { extends: ['@commitlint/config-conventional'] },
};
const hasGpg = !spawnSync('gpg', ['--version']).error;

async function diagnose(repo) {
  const request = { dir: repo.dir, owner: loadOwnerConfig(repo.environment()), progress: () => {} };
  const all = await Preview.of(request, await readCheckout(repo.dir), async (preview) => [
    await diagnoseCommits(await openDraftContext(preview.repo, false)),
    ...(await diagnoseMerge(await openDraftContext(preview.repo, false))),
  ]);
  return all.map(({ status, detail }) => `${status}: ${detail}`);
}

function createGpgKey(email, passphrase) {
  const home = scratch();
  vi.stubEnv('GNUPGHOME', home);
  onTestFinished(() => {
    execFileSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
    vi.unstubAllEnvs();
  });
  writeFiles(home, {
    'gpg-agent.conf': `pinentry-program ${home}/pinentry\ns2k-count 65536\n`,
    pinentry: `#!/bin/sh\ntouch ${home}/asked\n`,
  });
  fs.chmodSync(`${home}/pinentry`, 0o755);
  const gpg = (...args) => execFileSync('gpg', ['--batch', ...args], { encoding: 'utf8', stdio: 'pipe' });
  gpg('--pinentry-mode', 'loopback', '--passphrase', passphrase, '--quick-gen-key', `Owner <${email}>`, 'ed25519');
  return { publicKey: gpg('--armor', '--export'), wasAsked: () => fs.existsSync(`${home}/asked`) };
}

test.runIf(hasSsh && process.env.SLOW_TESTS)(
  'every kind of commit is signed, signed off and conventional, and stays ours',
  async () => {
    const repo = await createRepo(FILES);
    const key = createKey(repo.root, 'key');
    writeFiles(repo.root, { signers: `owner@example.invalid ${fs.readFileSync(`${key}.pub`, 'utf8')}` });
    git(repo.desk, 'config', 'gpg.ssh.allowedSignersFile', path.join(repo.root, 'signers'));
    repo.forge.collaborators.push('ann', 'bob');
    repo.config.pullRequest = {
      labels: ['lint'],
      reviewers: ['nobody', '@ann', 'acme/web'],
      assignees: ['gone', 'bob'],
    };

    const { notes } = await repo.runNight();
    expect(await repo.draft()).toMatchObject({
      title: 'chore(lint): apply 1 ESLint fix in 1 file',
      labels: ['lint'],
      reviewers: ['ann', 'web'],
      assignees: ['bob'],
    });
    expect(notes.filter((note) => note.includes('pullRequest'))).toEqual([
      expect.stringMatching(/^"gone" in "pullRequest.assignees" was not added/),
      expect.stringMatching(/^"nobody" .* only be requested from collaborators/),
    ]);

    repo.config.commit = { sign: true, signOff: true };
    git(repo.dir, 'config', 'gpg.format', 'ssh');
    git(repo.dir, 'config', 'user.signingKey', createKey(repo.root, 'locked', 'a passphrase'));
    await expect(repo.runNight()).rejects.toMatchObject({ code: 'sign', message: expect.stringMatching(/passphrase/) });

    git(repo.dir, 'config', 'user.signingKey', key);
    await repo.forge.edit(1, { labels: [], reviewers: [], assignees: [] });
    repo.config.pullRequest.labels.push('debt');
    repo.pushToBase({ 'b.js': fixable('two') });
    expect((await repo.runNight()).draft.action).toBe('rebuilt');
    expect(await repo.draft()).toMatchObject({ labels: ['debt'], reviewers: [], assignees: [] });

    await repo.untick('`two`');
    repo.pushToBase({ 'b.js': `// The second.\n\n${fixable('two')}` });
    expect((await repo.runNight()).draft.action).toBe('appended');
    expect(repo.draftCommits('%G? %s, %(trailers:key=Signed-off-by,valueonly,separator=)')).toEqual(
      ['fix curly in a.js', 'fix curly in b.js', 'merge main into the draft', 'take out the unticked fixes'].map(
        (summary) => `G chore(lint): ${summary}, Owner <owner@example.invalid>`,
      ),
    );
    expect(repo.draftCommits('%B').filter(({ length }) => length > 100)).toEqual([]);

    // Only a draft that is all ours is rebuilt on a conflict.
    repo.pushToBase({ 'a.js': fixable('one').replace("'one'", "'first'") });
    expect((await repo.runNight()).draft.action).toBe('rebuilt');
  },
);

test.runIf(hasGpg)('a locked GPG key ends the night, and opens no prompt', async () => {
  const repo = await createRepo(FILES, { config: { commit: { sign: true } } });
  const { wasAsked } = createGpgKey('owner@example.invalid', 'a passphrase');
  await expect(repo.runNight()).rejects.toMatchObject({ code: 'sign', remedy: expect.stringContaining('passphrase') });
  expect([wasAsked(), repo.forge.writes()]).toEqual([false, []]);
});

test("doctor says which of GitHub's rules would block the push or the merge", async () => {
  const repo = await createRepo({ 'a.js': fixable('one') });
  const pattern = (type, operator, text) => ({ type, parameters: { operator, pattern: text } });
  const checks = { strict_required_status_checks_policy: false, required_status_checks: [{ context: 'DCO' }] };
  repo.forge.rules = {
    main: [
      pattern('commit_message_pattern', 'regex', '(?i)^SHOP-\\d+ '),
      pattern('committer_email_pattern', 'ends_with', '@example.invalid'),
      { type: 'required_status_checks', parameters: checks },
    ],
    'nightmend/main': [pattern('branch_name_pattern', 'starts_with', 'feature/')],
  };
  repo.forge.protections.main = { required_signatures: { url: repo.forge.site, enabled: true } };
  expect(await diagnose(repo)).toEqual([
    'ok: such as "Fix curly in src/a.js"',
    expect.stringMatching(/^fail: the push would be refused: .* branch name .* "nightmend\/main" breaks it/),
    expect.stringMatching(/^warn: the merge would be blocked: .* commit message/),
    'warn: the merge would be blocked: main has a rule that commits are signed',
    'warn: the merge would be blocked: main requires the check DCO',
    expect.stringMatching(/^ok: a merge into main needs .* the checks DCO/),
  ]);

  repo.forge.rules['nightmend/main'] = [{ type: 'required_status_checks', parameters: checks }];
  expect(await diagnose(repo)).toContain(
    'fail: the push would be refused: nightmend/main does not allow direct pushes',
  );

  repo.config.commit = { subject: 'shop-7 {summary}', signOff: true };
  delete repo.forge.rules['nightmend/main'];
  repo.forge.isAdmin = false;
  expect((await diagnose(repo)).slice(1)).toEqual([
    expect.stringMatching(/^warn: main is protected, and only an admin's token/),
    'ok: a merge into main needs the checks DCO',
  ]);
});

test.runIf(hasGitea && hasGpg)('Gitea verifies the signature, and what a person removed stays removed', async () => {
  const repo = await createRepo(FILES, { startForge: startGitea });
  const { api, name } = repo.forge;
  const ann = `ann-${randomUUID().slice(0, 8)}`;
  const account = { username: ann, email: `${ann}@example.invalid`, password: randomUUID() };
  await api('POST', '/admin/users', { ...account, must_change_password: false });
  await api('PUT', `/repos/${name}/collaborators/${ann}`, { permission: 'write' });
  await api('POST', `/repos/${name}/labels`, { name: 'lint', color: '#ffffff' });
  await api('POST', `/repos/${name}/branch_protections`, { rule_name: 'main', require_signed_commits: true });
  await api('POST', `/repos/${name}/branch_protections`, { rule_name: 'nightmend/*' });
  expect((await diagnose(repo)).slice(1, 4)).toEqual([
    'fail: the push would be refused: nightmend/main does not allow direct pushes',
    expect.stringMatching(/^warn: nightmend\/main does not allow force pushes/),
    'warn: the merge would be blocked: main has a rule that commits are signed',
  ]);

  await api('DELETE', `/repos/${name}/branch_protections/${encodeURIComponent('nightmend/*')}`);
  git(repo.dir, 'config', 'user.email', 'bot@example.invalid');
  await api('POST', '/user/gpg_keys', { armored_public_key: createGpgKey('bot@example.invalid', '').publicKey });
  repo.config.commit = { sign: true };
  repo.config.pullRequest = { labels: ['none', 'lint'], reviewers: ['nobody', ann], assignees: [ann, 'gone', 'bot'] };
  const { notes } = await repo.runNight();
  const people = async () => {
    const { labels, requested_reviewers, assignees } = await repo.draft();
    return [labels, requested_reviewers, assignees].map((list) => (list ?? []).map((it) => it.login ?? it.name).sort());
  };
  expect((await repo.draft()).title).toBe('WIP: chore(lint): apply 1 ESLint fix in 1 file');
  expect(await people()).toEqual([['lint'], [ann], [ann, 'bot']]);
  expect(notes.flatMap((note) => /^"(\w+)" in "pullRequest/.exec(note)?.[1] ?? [])).toEqual(['none', 'gone', 'nobody']);
  const { commit } = await api('GET', `/repos/${name}/git/commits/${repo.tip()}`);
  expect(commit.verification.verified).toBe(true);

  await api('DELETE', `/repos/${name}/issues/1/labels`);
  await api('DELETE', `/repos/${name}/pulls/1/requested_reviewers`, { reviewers: [ann] });
  await api('PATCH', `/repos/${name}/issues/1`, { assignees: ['bot'] });
  expect((await repo.runNight()).draft.action).toBe('unchanged');
  expect(await people()).toEqual([[], [], ['bot']]);
});
