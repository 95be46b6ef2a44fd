import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findSshAgent, fingerprintsIn } from '../../src/system/ssh-agent.js';
import { git, scratch, writeFiles } from '../support/git.js';
import { FAR_OFF, usePm2 } from '../support/pm2.js';
import { createRepo, fixable, fixed } from '../support/repo.js';
import { createKey, hasSsh, hasSshd, startAgent, startSshd } from '../support/ssh.js';

test.runIf(hasSsh).for([
  ['ssh-old/agent.1', 'ssh-a/agent.2', 'ssh-b/agent.3'],
  ['com.apple.launchd.old/Listeners', 'com.apple.launchd.a/Listeners', 'com.apple.launchd.b/Listeners'],
  ['agent/s.old.agent.1', 'agent/s.a.agent.2', 'agent/s.b.agent.3'],
])('the agent at %s is followed only by one with the same key', async (names) => {
  const folder = scratch();
  const [saved, other, next] = names.map((name) => path.join(folder, name));
  await startAgent(other, createKey(folder, 'theirs'));
  await startAgent(next, createKey(folder, 'mine'));
  const find = (known) => findSshAgent({ SSH_AUTH_SOCK: saved, NIGHTMEND_SSH_FINGERPRINTS: known });
  expect([find(fingerprintsIn(next).join(' ')), find('SHA256:gone')]).toEqual([next, saved]);
});

test.runIf(hasSshd && process.env.SLOW_TESTS)(
  "under PM2, a night pushes with a key that only an agent has, after a reboot too, and the repo's code gets no agent",
  async () => {
    const repo = await createRepo({ 'a.js': fixable('one') });
    const folder = scratch();
    const key = createKey(folder, 'key');
    git(repo.dir, 'config', 'core.sshCommand', await startSshd(folder, key, repo.forge.peoplesUrl));
    git(repo.dir, 'remote', 'set-url', 'origin', 'work:acme/shop.git');
    git(repo.dir, 'config', 'gpg.format', 'ssh');
    git(repo.dir, 'config', 'user.signingKey', `key::${fs.readFileSync(`${key}.pub`, 'utf8').trim()}`);
    Object.assign(repo.config, {
      commit: { sign: true },
      repos: [repo.dir],
      schedule: FAR_OFF,
      forge: { apiUrl: `${repo.forge.site}/api/v3` },
      checks: [`env > ${folder}/seen`],
    });
    writeFiles(repo.home, { '.env': `GITHUB_TOKEN=${repo.forge.token}\n` });
    repo.env.SSH_AUTH_SOCK = path.join(folder, 'ssh-first/agent.1');
    const stopFirst = await startAgent(repo.env.SSH_AUTH_SOCK, key);
    const pm2 = usePm2(repo);
    await pm2.start();
    await pm2.run('save');
    await pm2.trigger('sweep');
    expect(await pm2.runs(1)).toEqual(['trigger done']);
    expect(fs.readFileSync(`${folder}/seen`, 'utf8')).toMatch(/^PATH=/m);
    expect(fs.readFileSync(`${folder}/seen`, 'utf8')).not.toContain('agent.1');

    await pm2.run('kill');
    stopFirst();
    delete pm2.env.SSH_AUTH_SOCK;
    await startAgent(path.join(folder, 'ssh-second/agent.2'), key);
    await pm2.run('resurrect');
    await pm2.settled();
    repo.pushToBase({ 'b.js': fixable('two') });
    await pm2.trigger('sweep');
    expect(await pm2.runs(2)).toEqual(['trigger done', 'trigger done']);
    expect([repo.inDraft('b.js'), repo.forge.writes()]).toEqual([fixed('two'), ['POST pulls', 'PATCH pulls']]);

    expect(repo.look('cat-file', 'commit', repo.tip())).toContain('BEGIN SSH SIGNATURE');

    // With no agent at all, as before the owner has logged in.
    delete repo.config.commit;
    repo.pushToBase({ 'c.js': fixable('three') });
    const { draft, notes } = await repo.runNight();
    expect([draft.action, repo.forge.writes()]).toEqual(['appended', expect.arrayContaining(['push'])]);
    expect(notes.join()).toContain('accepted no SSH key');
  },
);
