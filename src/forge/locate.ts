import { lookup } from 'node:dns/promises';
import gitUrlParse from 'git-url-parse';
import type { Response } from 'undici';
import type { ForgeSettings } from '../config/schema.js';
import { RunError, UsageError } from '../system/errors.js';
import { proxiedFetch } from '../system/proxy.js';

export type ForgeAddress = Required<ForgeSettings>;

interface Hosted {
  hostname: string;
  /** The web address of the host, with any folder that the forge lives under. */
  site: string;
  repo: string;
  isSsh: boolean;
}

/** Gives the host behind a name in the owner's SSH config. */
type SshLookUp = (name: string) => Promise<string>;

const GITHUB_HOSTS = ['github.com', 'www.github.com', 'ssh.github.com'];

function parseOrigin(url: string): Hosted | undefined {
  try {
    // The parser takes `alias:owner/name`, whose user is in the SSH config, for a URL with the scheme `alias`.
    const { protocol, resource, pathname } = gitUrlParse(url.replace(/^([^/@:]+):(?!\/\/)\/?/, 'ssh://git@$1/'));
    const parts = pathname
      .replace(/\.git\/?$/, '')
      .split('/')
      .filter(Boolean);
    if (protocol === 'file' || !resource || parts.length < 2) return undefined;
    const site = protocol.startsWith('http')
      ? [new URL(url).origin, ...parts.slice(0, -2)].join('/')
      : `https://${resource}`;
    return {
      hostname: resource.toLowerCase(),
      site,
      repo: parts.slice(-2).join('/'),
      isSsh: !protocol.startsWith('http'),
    };
  } catch {
    return undefined;
  }
}

function isGitHubs(hostname: string): boolean {
  return GITHUB_HOSTS.includes(hostname) || hostname.endsWith('.ghe.com');
}

/** A name that DNS knows stays, since SSH often goes to another address than the forge's web site has. */
async function withoutAlias(hosted: Hosted, sshHostName: SshLookUp): Promise<Hosted> {
  if (!hosted.isSsh || isGitHubs(hosted.hostname)) return hosted;
  const hostname = (await sshHostName(hosted.site.replace('https://', ''))).toLowerCase();
  if (hostname === hosted.hostname) return hosted;
  const isRealName = !isGitHubs(hostname) && (await lookup(hosted.hostname).catch(() => undefined));
  return isRealName ? hosted : { ...hosted, hostname, site: `https://${hostname}` };
}

function usualApi(kind: ForgeAddress['kind'], { hostname, site }: Hosted): string {
  if (GITHUB_HOSTS.includes(hostname)) return 'https://api.github.com';
  if (hostname.endsWith('.ghe.com')) return `https://api.${hostname}`;
  return `${site}/api/${kind === 'gitea' ? 'v1' : 'v3'}`;
}

/** Asks without the token, since the host may turn out to be neither. */
async function probe({ hostname, site }: Hosted): Promise<ForgeAddress['kind'] | undefined> {
  if (isGitHubs(hostname)) return 'github';
  const get = (path: string): Promise<Response | undefined> =>
    proxiedFetch(site + path, { redirect: 'manual', signal: AbortSignal.timeout(10_000) }).catch(() => undefined);
  const [enterprise, gitea] = await Promise.all([get('/api/v3/meta'), get('/api/v1/version')]);
  if (!enterprise && !gitea) {
    throw new RunError(
      'network',
      `${site} does not answer.`,
      'Check the network. If the forge is at another address, set "forge" in the config.',
    );
  }
  if (
    enterprise?.headers.has('x-github-enterprise-version') ||
    /"installed_version"/.test((await enterprise?.text()) ?? '')
  )
    return 'github';
  return /^\{"version":|Only signed in user/.test((await gitea?.text()) ?? '') ? 'gitea' : undefined;
}

/** As `owner/name`, without asking anyone. */
export function repoNameOf(settings: ForgeSettings, originUrls: string[]): string | undefined {
  return settings.repo ?? originUrls.map(parseOrigin).find(Boolean)?.repo;
}

/** The forge that the owner named, with the gaps filled in from origin's URLs. */
export async function locateForge(
  settings: ForgeSettings,
  originUrls: string[],
  sshHostName?: SshLookUp,
): Promise<ForgeAddress> {
  const written = originUrls.map(parseOrigin).find((parsed) => parsed !== undefined);
  const hosted = written && sshHostName && !settings.apiUrl ? await withoutAlias(written, sshHostName) : written;
  const byApi = settings.apiUrl === undefined ? undefined : settings.apiUrl.endsWith('/api/v1') ? 'gitea' : 'github';
  const kind = settings.kind ?? byApi ?? (hosted && (await probe(hosted)));
  const apiUrl = settings.apiUrl ?? (kind && hosted && usualApi(kind, hosted));
  const repo = repoNameOf(settings, originUrls);
  if (kind && apiUrl && repo) return { kind, apiUrl, repo };
  throw new UsageError(
    'no-forge',
    `Cannot tell from ${originUrls[0]} which GitHub or Gitea repo holds the pull requests.`,
    'Set "forge": { "kind", "apiUrl", "repo" } in the config, or pass --dry-run.',
  );
}

/** A token goes only to its own forge's host. */
export function isForgeHost(url: string, { apiUrl }: ForgeAddress): boolean {
  const [git, api] = [new URL(url), new URL(apiUrl)];
  const isNoDowngrade = git.protocol === 'https:' || api.protocol === 'http:';
  return isNoDowngrade && [git.hostname, `api.${git.hostname}`].includes(api.hostname);
}
