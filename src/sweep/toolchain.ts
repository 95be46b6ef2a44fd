import path from 'node:path';
import type { OwnerConfig } from '../config/settings.js';
import { Checks } from '../judge/checks/checks.js';
import { provideDependencies } from '../judge/checks/dependencies.js';
import { discoverChecks } from '../judge/checks/discover.js';
import { Grader } from '../judge/evidence/grader.js';
import { Linter } from '../lint/linter.js';
import { shortHash } from '../system/hash.js';
import { HOW_TO_GET_A_SANDBOX, Sandbox } from '../system/sandbox.js';
import type { Repo } from './open-repo.js';
import type { SweepRequest } from './request.js';

/** Of the night's time, what is kept back from fixing for the checks, and the most that one check may take. */
export const SHARE_FOR_CHECKS = 0.25;

/** All that runs the repo's code or the model's. */
export interface Toolchain {
  linter: Linter;
  grader: Grader;
  checks: Checks;
  notes: string[];
  close(): Promise<unknown>;
}

export function openSandbox(
  { home }: OwnerConfig,
  { settings, checkout }: Pick<Repo, 'settings' | 'checkout'>,
): Sandbox {
  // A checkout holds its owner's untracked .env.
  return Sandbox.open(settings.sandbox, [
    ...Object.values(home),
    checkout.root,
    ...(settings.repos ?? []).map((repo) => repo.path),
  ]);
}

/** Gives the clone, which is at `commit`, its dependencies, and starts the tools in their sandbox. */
export async function openToolchain(
  { owner, progress }: SweepRequest,
  repo: Repo,
  commit: string,
  tracked: string[],
): Promise<Toolchain> {
  const { checkout, clone, settings } = repo;
  const { root } = clone;
  const sandbox = openSandbox(owner, repo);
  // git later runs in the clone with the token, so nothing confined may write to its config.
  const gitDir = path.join(root, '.git');
  const packageCache = path.join(owner.home.cache, `packages-${path.basename(root)}`);
  const confineInstall = (): ReturnType<Sandbox['confine']> =>
    sandbox.confine({ writable: [root, packageCache], readable: [gitDir], network: true });
  const { key, linked } = await provideDependencies(
    { checkout: checkout.root, root, tracked, packageCache, confineInstall },
    (text) => progress('install', text),
  );
  // An install script may have written to tracked files.
  await clone.reset(commit);

  const confine = sandbox.confine({ writable: [root], readable: [gitDir, ...linked] });
  const commands = settings.checks ?? discoverChecks(root, tracked);
  const { minutes, minutesPerCheck } = settings.limits;
  const tree = await clone.git.line(['rev-parse', `${commit}^{tree}`]);
  const checks = new Checks({
    root,
    commands,
    confine,
    timeoutMs: Math.min(minutesPerCheck, minutes * SHARE_FOR_CHECKS) * 60_000,
    cacheFile: path.join(
      owner.home.cache,
      `checks-v1-${shortHash([tree, key, commands, process.version, sandbox.missing], 24)}.json`,
    ),
    restore: () => clone.reset(commit),
  });
  const linter = await Linter.open(root, tracked, settings.rules, confine);
  const grader = new Grader(sandbox.confine({}));
  const advice = settings.sandbox === 'off' ? '' : ` ${HOW_TO_GET_A_SANDBOX}`;
  const notes = sandbox.missing ? [`The repo's code ran unconfined, because ${sandbox.missing}.${advice}`] : [];
  return { linter, grader, checks, notes, close: () => Promise.all([linter.close(), grader.close()]) };
}
