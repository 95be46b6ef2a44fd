import { registerSecret } from '../system/secrets.js';
import { isHttp, type Checkout } from './checkout.js';
import type { Clone } from './clone.js';
import type { Git, GitSetup } from './git.js';
import { remoteFailure } from './remote-failure.js';

function transport(url: string, credentials: string | undefined, { sshCommand }: Checkout): GitSetup {
  if (!isHttp(url)) {
    const isOwnersChoice = process.env.GIT_SSH_COMMAND ?? process.env.GIT_SSH;
    return isOwnersChoice
      ? {}
      : {
          env: { GIT_SSH_COMMAND: sshCommand ?? 'ssh -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30' },
        };
  }
  // git's own timeout ends its HTTP helper too, which killing git from outside would leave running.
  const config = { 'http.lowSpeedLimit': '1', 'http.lowSpeedTime': '120' };
  if (!credentials) return { config };
  const basic = Buffer.from(credentials).toString('base64');
  registerSecret(basic);
  // After a redirect, git would send the header to the new host as well.
  return {
    config: {
      ...config,
      [`http.${url}.extraheader`]: `Authorization: Basic ${basic}`,
      'http.followRedirects': 'false',
      'credential.helper': '',
    },
  };
}

/** Where the clone fetches from and pushes to: the checkout's origin, or the checkout itself when it has none. */
export class Remote {
  private readonly git: Git;

  constructor(
    private readonly clone: Clone,
    checkout: Checkout,
    readonly url: string,
    credentials?: string,
  ) {
    this.git = clone.git.with(transport(url, credentials, checkout));
  }

  private async ask(args: string[]): Promise<string> {
    const result = await this.git.attempt(args);
    if (result.code !== 0) throw remoteFailure('fetch', `Could not read ${this.url}`, this.url, result);
    return result.stdout;
  }

  /** `branches` says where the source keeps them, if not under refs/heads. */
  async fetch(branches = 'refs/heads'): Promise<void> {
    await this.ask([
      'fetch',
      // Without it a large repo is silent for so long that it looks stuck.
      '--progress',
      '--prune',
      '--no-tags',
      '--update-shallow',
      '--',
      this.url,
      `+${branches}/*:refs/remotes/origin/*`,
      '+refs/tags/*:refs/tags/*',
    ]);
  }

  /** As of the last fetch. */
  branch(name: string): Promise<string | undefined> {
    return this.clone.resolve(`refs/remotes/origin/${name}`);
  }

  async defaultBranch(): Promise<string | undefined> {
    return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(
      await this.ask(['ls-remote', '--symref', '--', this.url, 'HEAD']),
    )?.[1];
  }

  /** As it is at this moment. */
  async tipOf(ref: string): Promise<string | undefined> {
    const rows = (await this.ask(['ls-remote', '--', this.url, ref])).split('\n').map((row) => row.split('\t'));
    return rows.find(([, name]) => name === ref)?.[0];
  }

  /** Both forges keep a pull request's last commit under this name, also after its branch is gone. */
  async fetchPull(number: number): Promise<string | undefined> {
    const ref = `refs/pull/${number}/head`;
    const sha = await this.tipOf(ref);
    if (sha && !(await this.clone.resolve(sha))) await this.ask(['fetch', '--no-tags', '--', this.url, ref]);
    return sha;
  }

  /** Throws if the remote would not take a push from this account. Nothing is sent. */
  async tryPush(commit: string, branch: string): Promise<void> {
    const result = await this.git.attempt([
      'push',
      '--dry-run',
      '--force',
      '--',
      this.url,
      `${commit}:refs/heads/${branch}`,
    ]);
    if (result.code !== 0) throw remoteFailure('push', `A push to ${branch} would be refused`, this.url, result);
  }

  /**
   * Moves a branch, only if it is still at `expected` (or, without one, is not there). False if someone moved it.
   * A fast-forward needs the lease too: without it, it would bring back a commit that a person has just dropped.
   */
  async push(commit: string, branch: string, expected: string | undefined): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    const result = await this.git.attempt([
      'push',
      '--porcelain',
      '--no-follow-tags',
      `--force-with-lease=${ref}:${expected ?? ''}`,
      '--',
      this.url,
      `${commit}:${ref}`,
    ]);
    if (result.code === 0) return true;
    const refused = remoteFailure('push', `The push to ${branch} was refused`, this.url, result);
    const now = await this.tipOf(ref).catch(() => expected);
    if (now === expected) throw refused;
    return now === commit;
  }
}
