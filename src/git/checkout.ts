import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../system/errors.js';
import { registerSecret } from '../system/secrets.js';
import { Git } from './git.js';

export interface Origin {
  /** Where git goes, without any credentials. */
  url: string;
  /** As the owner wrote it, before `insteadOf`. */
  written: string;
  /** `user:password`, if the URL held them. */
  credentials?: string;
}

/** What nightmend needs to know of the owner's checkout. It only ever reads it. */
export interface Checkout {
  git: Git;
  root: string;
  /** The folder that was named: the root, or one inside it. */
  dir: string;
  origin: Origin | undefined;
  branch: string | undefined;
  author: { name: string; email: string };
  sshCommand: string | undefined;
}

export function isHttp(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

export function isLocalPath(url: string): boolean {
  return url.startsWith('file://') || !/^[^/]+:/.test(url);
}

function withoutCredentials(url: string): { url: string; credentials?: string } {
  if (!isHttp(url)) return { url };
  const parsed = new URL(url);
  const [user, password] = [parsed.username, parsed.password].map(decodeURIComponent) as [string, string];
  // A lone user name is either a token, or the account that a credential helper should look up.
  if (!password && user.length < 30) return { url };
  registerSecret(password || user);
  parsed.username = parsed.password = '';
  return { url: parsed.href, credentials: `${user}:${password}` };
}

async function readOrigin(git: Git): Promise<Origin | undefined> {
  const written = await git.lookUp(['config', '--get', 'remote.origin.url']);
  if (!written) return undefined;
  const url = await git.line(['remote', 'get-url', 'origin']);
  const absolute = isLocalPath(url) && !url.startsWith('file://') ? path.resolve(git.folder, url) : url;
  return { ...withoutCredentials(absolute), written: withoutCredentials(written).url };
}

export async function readCheckout(dir: string): Promise<Checkout> {
  const remedy = 'Give the folder of a git checkout: nightmend run DIR';
  if (!existsSync(dir) || !statSync(dir).isDirectory())
    throw new UsageError('no-repo', `${dir} is not a folder.`, remedy);
  const top = await new Git(path.resolve(dir)).attempt(['rev-parse', '--show-toplevel']);
  if (top.code !== 0)
    throw new UsageError('no-repo', `${path.resolve(dir)} is not a git checkout. ${top.stderr}`, remedy);

  const git = new Git(realpathSync.native(top.stdout.replace(/\n$/, '')));
  const setting = (key: string): Promise<string | undefined> => git.lookUp(['config', '--get', key]);
  const [origin, head, name, email, sshCommand] = await Promise.all([
    readOrigin(git),
    git.lookUp(['symbolic-ref', '--quiet', 'HEAD']),
    setting('user.name'),
    setting('user.email'),
    setting('core.sshCommand'),
  ]);
  const author = { name: name || 'nightmend', email: email || 'nightmend@localhost' };
  return {
    git,
    root: git.folder,
    // Only the native call gives the case on disk, as git does, where the file system ignores case.
    dir: realpathSync.native(dir),
    origin,
    branch: head?.replace('refs/heads/', ''),
    author,
    sshCommand,
  };
}
