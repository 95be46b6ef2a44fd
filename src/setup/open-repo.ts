import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  parseRepoFile,
  REPO_FILE,
  repoFilePlaces,
  resolveSettings,
  type OwnerConfig,
  type Settings,
} from '../config/settings.js';
import type { Forge } from '../forge/forge.js';
import { tokenFromGh } from '../forge/gh-token.js';
import { isForgeHost, locateForge, type ForgeAddress } from '../forge/locate.js';
import { isHttp, isLocalPath, type Checkout, type Origin } from '../git/checkout.js';
import { Clone } from '../git/clone.js';
import { KEY_REFUSED } from '../git/remote-failure.js';
import { Remote } from '../git/remote.js';
import { sshHostName } from '../git/ssh-host.js';
import { messageOf, RunError, UsageError } from '../system/errors.js';
import { findSshAgent } from '../system/ssh-agent.js';
import { setTimeLimit } from '../system/time-limit.js';
import type { SweepRequest } from './request.js';

export interface Repo {
  clone: Clone;
  remote: Remote;
  /** Missing where there is no origin, and in a dry run that cannot reach it. */
  forge: Forge | undefined;
  base: string;
  baseCommit: string;
  checkout: Checkout;
  settings: Settings;
  notes: string[];
  tokenSource: ForgeAccess['tokenSource'];
  /** Why a dry run has no forge. */
  forgeProblem: RunError | undefined;
}

interface ForgeAccess {
  address: ForgeAddress;
  token: string | undefined;
  tokenSource: 'env' | 'gh' | undefined;
}

interface Connection {
  forge?: Forge;
  url: string;
  credentials?: string;
}

async function findAccess(
  checkout: Checkout,
  origin: Origin,
  { forge, tokenEnv }: Settings,
  { owner, dryRun }: SweepRequest,
): Promise<ForgeAccess> {
  const address = await locateForge(forge, [origin.url, origin.written], (name) => sshHostName(checkout, name));
  const given = owner.env[tokenEnv]?.trim() || undefined;
  // A repo with a variable of its own is meant to have a token of its own.
  const token = given ?? (tokenEnv === 'GITHUB_TOKEN' ? await tokenFromGh(address) : undefined);
  if (token ?? dryRun) return { address, token, tokenSource: given ? 'env' : token ? 'gh' : undefined };
  const message = [`${tokenEnv} is not set, so no pull request can be opened.`, ...owner.warnings].join(' ');
  throw new UsageError(
    'no-token',
    message,
    `Put ${tokenEnv}=… in ${path.join(owner.home.config, '.env')}, or pass --dry-run.`,
  );
}

async function connect(origin: Origin, { address, token }: ForgeAccess, tokenEnv: string): Promise<Connection> {
  const { openForge } = await import('../forge/open-forge.js');
  const forge = await openForge(address, { name: tokenEnv, value: token });
  if (!token || !isHttp(origin.url) || !isForgeHost(origin.url, address)) return { ...origin, forge };
  // git follows no redirect while it carries the token, so a renamed repo is reached by its new name.
  const at = origin.url.toLowerCase().lastIndexOf(`/${address.repo.toLowerCase()}`);
  const url =
    at < 0 ? origin.url : `${origin.url.slice(0, at)}/${forge.name}${origin.url.slice(at + address.repo.length + 1)}`;
  return { forge, url, credentials: `x-access-token:${token}` };
}

/** The way in with the token, for when the SSH key is refused: after a reboot, no agent holds it until the owner logs in. */
function overHttp({ forge }: Connection, access: ForgeAccess | undefined, error: unknown): Connection | undefined {
  const url = forge?.cloneUrl;
  if (!url || !access?.token || !isHttp(url) || !isForgeHost(url, access.address)) return undefined;
  return KEY_REFUSED.test(messageOf(error)) ? { forge, url, credentials: `x-access-token:${access.token}` } : undefined;
}

/** Lets a dry run go on with less than a real one needs. */
function unlessDryRun<Value>(
  { dryRun }: SweepRequest,
  fallBack: (error: RunError) => Value,
): (error: unknown) => Value {
  return (error) => {
    if (!dryRun || !(error instanceof RunError)) throw error;
    return fallBack(error);
  };
}

async function findBase(
  remote: Remote,
  checkout: Checkout,
  named: string | undefined,
  isLive: boolean,
): Promise<{ base: string; baseCommit: string }> {
  const remembered = async (): Promise<string | undefined> =>
    (await checkout.git.lookUp(['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD']))?.replace(
      'refs/remotes/origin/',
      '',
    );
  const guesses = named
    ? [named]
    : checkout.origin
      ? [isLive && (await remote.defaultBranch()), await remembered(), 'main', 'master', checkout.branch]
      : [checkout.branch];
  for (const base of guesses) {
    const baseCommit = base && (await remote.branch(base));
    if (base && baseCommit) return { base, baseCommit };
  }
  const where = checkout.origin?.url ?? checkout.root;
  if (named)
    throw new UsageError(
      'no-base',
      `${where} has no branch "${named}".`,
      'Push that branch, or correct "baseBranch" or BASE_BRANCH.',
    );
  throw new UsageError(
    'no-base',
    `${where} has no commit on a branch to sweep.`,
    'Commit your work on a branch, or name one in "baseBranch" or BASE_BRANCH.',
  );
}

/** The owner's settings, with the repo's own file as the base commit holds it: the nearest at or above the folder that was named. */
export async function settingsAt(
  owner: OwnerConfig,
  { checkout, clone, base, baseCommit }: Pick<Repo, 'checkout' | 'clone' | 'base' | 'baseCommit'>,
  notes: string[],
): Promise<Settings> {
  const entries = await clone.entries(baseCommit);
  const places = repoFilePlaces(checkout);
  const file = places.find((place) => entries.has(place));
  const text = file && (await clone.read(baseCommit, file));
  const { layer, ignored } = parseRepoFile(text?.replace(/^\uFEFF/, '') ?? '', `${file} on ${base}`);
  if (ignored.length > 0)
    notes.push(
      `${file} may not set ${ignored.join(', ')}. Move that to ${path.join(owner.home.config, 'config.json')}.`,
    );
  if (!file && places.some((place) => existsSync(path.join(checkout.root, place))))
    notes.push(
      `${REPO_FILE} takes effect only once it is on ${base}${checkout.origin ? ' at origin' : ''}. To try it now, pass it with --config.`,
    );
  return resolveSettings(owner, checkout, layer);
}

/** Brings the private clone up to date, and reads the settings that the base commit holds. */
export async function openRepo(request: SweepRequest, checkout: Checkout, cloneRoot: string): Promise<Repo> {
  const { owner, progress } = request;
  const { origin, root } = checkout;
  const notes = [...owner.warnings];
  const ownerSettings = resolveSettings(owner, checkout);
  setTimeLimit(ownerSettings.limits.minutes);
  progress('clone', `updating from ${origin?.url ?? root}`);

  let forgeProblem: RunError | undefined;
  const withoutForge = unlessDryRun(request, (error) => void (forgeProblem = error));
  const access = origin && (await findAccess(checkout, origin, ownerSettings, request).catch(withoutForge));
  const connection: Connection = (access &&
    (await connect(origin, access, ownerSettings.tokenEnv).catch(withoutForge))) ??
    origin ?? { url: root };
  if (forgeProblem && (access || !isLocalPath(connection.url))) {
    notes.push(
      `The pull requests could not be read, so this sweeps the base branch as if there were no draft. ${forgeProblem.message}`,
    );
  }
  const clone = await Clone.open(cloneRoot, checkout, findSshAgent(owner.env));
  let remote = new Remote(clone, checkout, connection.url, connection.credentials);
  let { forge } = connection;
  const fetched = remote.fetch().catch((error: unknown) => {
    const fallback = overHttp(connection, access || undefined, error);
    if (!fallback) throw error;
    notes.push(`${connection.url} accepted no SSH key, so this run used the token and ${fallback.url}.`);
    remote = new Remote(clone, checkout, fallback.url, fallback.credentials);
    return remote.fetch();
  });
  await fetched.catch(
    unlessDryRun(request, (error) => {
      if (!origin) throw error;
      forgeProblem ??= error;
      notes.push(`This sweeps what the checkout last fetched. ${error.message}`);
      [remote, forge] = [new Remote(clone, checkout, root), undefined];
      return remote.fetch('refs/remotes/origin');
    }),
  );
  const { base, baseCommit } = await findBase(remote, checkout, ownerSettings.baseBranch, remote.url !== root);

  const settings = await settingsAt(owner, { checkout, clone, base, baseCommit }, notes);
  setTimeLimit(settings.limits.minutes);

  return {
    checkout,
    clone,
    remote,
    forge,
    base,
    baseCommit,

    settings,
    notes,
    tokenSource: access?.tokenSource,
    forgeProblem,
  };
}
