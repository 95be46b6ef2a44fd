import { constants, existsSync, lstatSync } from 'node:fs';
import { copyFile, mkdir, readdir, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { lastLines, quoteForShell, runCommand } from '../system/command.js';
import { RunError } from '../system/errors.js';
import { readIfThere } from '../system/files.js';
import type { Sandbox } from '../system/sandbox.js';
import { timeAllowed } from '../system/time-limit.js';
import { installCommand } from './package-manager.js';
import { ownersCaFile, writeRcFiles } from './registries.js';
import type { Runtime } from './runtime.js';

export interface InstallOptions {
  /** The owner's checkout, which is only read. */
  checkout: string;
  root: string;
  project: string;
  /** The package managers' caches. It is also a confined install's home folder. */
  packageCache: string;
  runtime: Runtime;
  sandbox: Sandbox;
}

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const CACHES = {
  npm_config_cache: 'npm',
  npm_config_store_dir: 'pnpm',
  pnpm_config_store_dir: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: '.',
  BUN_INSTALL_CACHE_DIR: 'bun',
};

/**
 * Plug'n'Play leaves no `node_modules` to copy, and we have no credentials for private packages. Yarn installs them from
 * the archives that the owner has fetched. Only those in the checkout's own lockfile are copied.
 */
async function copyYarnArchives({ checkout, project, packageCache }: InstallOptions): Promise<void> {
  const lock = readIfThere(path.join(checkout, project, 'yarn.lock')) ?? '';
  const locked = new Set(
    [...lock.matchAll(/^ {2}resolution: "(.+?)@npm:([\w.+-]+)/gm)].map(
      ([, name, version]) => `${name!.replace('/', '-')}-npm-${version}`,
    ),
  );
  const { XDG_DATA_HOME: data, YARN_GLOBAL_FOLDER: given } = process.env;
  const globalFolder = given ?? (data ? path.join(data, 'yarn/berry') : path.join(os.homedir(), '.yarn/berry'));
  const caches = [
    [path.join(checkout, project, '.yarn/cache'), path.join(packageCache, CACHES.YARN_CACHE_FOLDER)],
    [path.join(globalFolder, 'cache'), path.join(packageCache, CACHES.YARN_GLOBAL_FOLDER, 'cache')],
  ] as const;
  for (const [from, to] of caches.filter(([folder]) => existsSync(folder))) {
    // An install script may have left a link here, which we would write through.
    if (lstatSync(to, { throwIfNoEntry: false })?.isDirectory() === false) await rm(to);
    await mkdir(to, { recursive: true });
    const present = new Set(await readdir(to));
    for (const archive of await readdir(from))
      if (locked.has(archive.replace(/-\w+-\w+\.zip$/, '')) && !present.has(archive))
        await copyFile(path.join(from, archive), path.join(to, archive), constants.COPYFILE_FICLONE);
  }
}

/** Installs a project's dependencies in the clone, with the network and without credentials. */
export async function installAfresh(options: InstallOptions): Promise<void> {
  const { checkout, root, project, packageCache, runtime, sandbox } = options;
  const manager = runtime.managers[project]!;
  const remedy = `Install the base branch's dependencies in ${path.join(checkout, project)}; nightmend then copies them from there.`;
  if (manager.problem)
    throw new RunError(
      'install',
      `The repo's dependencies cannot be installed: ${manager.problem}.`,
      `Put ${manager.name} on PATH. ${remedy.replace('Install', 'Or install')}`,
    );
  writeRcFiles(packageCache);
  if (manager.isBerry) await copyYarnArchives(options);
  // The sandbox sets HOME itself, so ours is set inside it.
  const setHome = sandbox.missing ? '' : `export HOME=${quoteForShell(packageCache)}; `;
  const { ok, timedOut, output } = await runCommand(setHome + installCommand(manager), {
    cwd: path.join(root, project),
    timeoutMs: timeAllowed(INSTALL_TIMEOUT_MS),
    env: {
      ...runtime.env,
      CI: 'true',
      YARN_ENABLE_GLOBAL_CACHE: 'false',
      npm_config_userconfig: path.join(packageCache, '.npmrc'),
      ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, path.join(packageCache, folder)])),
    },
    confine: sandbox.confine({
      writable: [root, packageCache],
      readable: [path.join(root, '.git'), ...runtime.readable, ownersCaFile() ?? ''],
      network: true,
    }),
  });
  if (ok) return;
  const failure = `Installing the repo's dependencies ${timedOut ? 'did not end in time' : 'failed'}:`;
  throw new RunError('install', [failure, lastLines(output, 8), ...runtime.notes].join('\n'), remedy);
}
