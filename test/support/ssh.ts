import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { writeFiles } from './git.js';
import { freePort } from './http.js';

const SSHD = '/usr/sbin/sshd';

export const hasSsh = !spawnSync('ssh', ['-V']).error;
export const hasSshd = fs.existsSync(SSHD);

/** Returns the private key's file. */
export function createKey(folder, name, passphrase = '') {
  const file = path.join(folder, name);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-C', name, '-f', file]);
  return file;
}

/** An agent of the test's own, with this key. Returns the function that stops it. */
export async function startAgent(socket, key) {
  fs.mkdirSync(path.dirname(socket), { recursive: true });
  const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: 'ignore' });
  const stop = () => void agent.kill();
  onTestFinished(stop);
  const env = { PATH: process.env.PATH, SSH_AUTH_SOCK: socket };
  await vi.waitFor(() => execFileSync('ssh-add', [key], { env, stdio: 'ignore' }), { timeout: 20_000 });
  return stop;
}

/** An sshd on loopback that serves one bare repo to one key. Returns an ssh command that knows it as `work`, and no key. */
export async function startSshd(folder, key, bare) {
  const port = await freePort();
  const hostKey = createKey(folder, 'host');
  writeFiles(folder, {
    sshd_config: [
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${hostKey}`,
      `AuthorizedKeysFile ${key}.pub`,
      `ForceCommand \${SSH_ORIGINAL_COMMAND%% *} ${bare}`,
      'PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n',
    ].join('\n'),
    known_hosts: `[127.0.0.1]:${port} ${fs.readFileSync(`${hostKey}.pub`, 'utf8')}`,
    ssh_config: `Host work\nHostName 127.0.0.1\nPort ${port}\nUser ${os.userInfo().username}\nIdentityFile none\nBatchMode yes\nUserKnownHostsFile ${folder}/known_hosts\n`,
  });
  // As root, sshd needs this folder, which only its service makes.
  if (process.getuid() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const server = spawn(SSHD, ['-D', '-e', '-f', path.join(folder, 'sshd_config')]);
  onTestFinished(() => void server.kill());
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));
  await vi.waitFor(() => expect(log).toContain('listening'), { timeout: 20_000 });
  return `ssh -F ${folder}/ssh_config`;
}
