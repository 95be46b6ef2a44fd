import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const PROJECT = path.resolve(import.meta.dirname, '../..');

export function scratch() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-test-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

// The person has the same name as the bot, as on a workstation.
const IDENTITY = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.invalid'];

export function git(cwd, ...args) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', GIT_EDITOR: 'true' };
  return execFileSync('git', [...IDENTITY, ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1e8,
  }).replace(/\n$/, '');
}

export function tryGit(cwd, ...args) {
  try {
    return git(cwd, ...args);
  } catch {
    return undefined;
  }
}

/** `null` deletes a file. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file);
    else
      fs.writeFileSync(
        file,
        typeof content === 'object' && !Buffer.isBuffer(content) ? JSON.stringify(content) : content,
      );
  }
}

export function commitFiles(folder, files, message = 'Work') {
  writeFiles(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--allow-empty', '--message', message);
  return git(folder, 'rev-parse', 'HEAD');
}
