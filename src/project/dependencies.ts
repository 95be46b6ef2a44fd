import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, realpath, rm, symlink } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { lastLines, runCommand } from '../system/command.js';
import { RunError } from '../system/errors.js';
import { hasUndecodableName, isInside, readIfThere, writeWhole } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { packageHome, type Confine } from '../system/sandbox.js';
import { readStored } from '../system/stored.js';
import { timeAllowed } from '../system/time-limit.js';
import { PACKAGE_TOOLS, packageToolOf, readJson, type Manifest } from './project.js';

export interface DependencyOptions {
  /** The owner's checkout, which is only read. */
  checkout: string;
  root: string;
  /** The project's folder, and those of the packages that it installs for. */
  project: string;
  folders: string[];
  /** The package tool's cache, since a confined install has no home folder. */
  packageCache: string;
  confineInstall(): Confine;
}

export interface Dependencies {
  /** Changes when they do. */
  key: string;
  /** Folders elsewhere on this machine that `node_modules` links to. */
  linked: string[];
  /** They were installed just now, by scripts that may have written to tracked files. */
  isFresh?: boolean;
}

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const Stamp = z.object({ key: z.string(), linked: z.array(z.string()), packages: z.string().optional() });

/** Copies a tree. A link into the checkout, such as a workspace package's, is pointed at the clone so that checks test the clone. */
async function copyTree(from: string, to: string, moves: [string, string][], linked: Set<string>): Promise<void> {
  await mkdir(to, { recursive: true });
  await Promise.all(
    (await readdir(from, { withFileTypes: true })).map(async (entry) => {
      const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
      if (hasUndecodableName(from, entry.name)) return undefined;
      if (entry.isDirectory()) return entry.name === '.cache' ? undefined : copyTree(source, target, moves, linked);
      if (!entry.isSymbolicLink())
        return entry.isFile() ? copyFile(source, target, constants.COPYFILE_FICLONE) : undefined;
      const points = path.resolve(from, await readlink(source));
      const move = moves.find(([old]) => isInside(old, points));
      if (!move) linked.add(packageHome(points));
      return symlink(move ? path.relative(to, move[1] + points.slice(move[0].length)) || '.' : points, target);
    }),
  );
}

function installedVersions(folder: string, names: string[]): (string | undefined)[] {
  return names.map((name) => readJson<{ version?: string }>(folder, 'node_modules', name, 'package.json')?.version);
}

/** Whether the checkout's packages are the ones that the swept commit asks for. It may be on another branch, or behind. */
function checkoutFits(
  checkout: string,
  root: string,
  wanted: Record<string, string>,
  lockfile: string | undefined,
): boolean {
  if (!existsSync(path.join(checkout, 'node_modules'))) return false;
  if (lockfile && readIfThere(path.join(checkout, lockfile)) !== readIfThere(path.join(root, lockfile))) return false;
  const locked = readJson<{ packages?: Record<string, { version?: string }> }>(root, 'package-lock.json')?.packages;
  const versions = installedVersions(checkout, Object.keys(wanted));
  return Object.entries(wanted).every(([name, range], index) => {
    const required = locked?.[`node_modules/${name}`]?.version ?? (validRange(range) ? range : '*');
    return (
      existsSync(path.join(checkout, 'node_modules', name)) &&
      satisfies(versions[index] ?? '0.0.0', required, { includePrerelease: true })
    );
  });
}

async function installAfresh(
  { checkout, root, project, packageCache, confineInstall }: DependencyOptions,
  command: string,
): Promise<void> {
  // Install scripts get the owner's registry and proxy, and none of the credentials.
  const npmrc = (readIfThere(path.join(os.homedir(), '.npmrc')) ?? '')
    .split('\n')
    .filter((line) => /^[@\w.:-]*(registry|proxy|strict-ssl)\s*=[^@]*$/.test(line));
  const userconfig = path.join(packageCache, 'npmrc');
  writeWhole(userconfig, npmrc.join('\n'));
  const caches = { npm_config_cache: 'npm', npm_config_store_dir: 'pnpm', YARN_CACHE_FOLDER: 'yarn' };
  const env = {
    ...PACKAGE_TOOLS.env,
    CI: 'true',
    YARN_ENABLE_GLOBAL_CACHE: 'false',
    npm_config_userconfig: userconfig,
    ...Object.fromEntries(Object.entries(caches).map(([name, folder]) => [name, path.join(packageCache, folder)])),
  };
  const { ok, timedOut, output } = await runCommand(command, {
    cwd: path.join(root, project),
    timeoutMs: timeAllowed(INSTALL_TIMEOUT_MS),
    env,
    confine: confineInstall(),
  });
  if (ok) return;
  const remedy = `Install the base branch's dependencies in ${path.join(checkout, project)}; nightmend then copies them from there.`;
  throw new RunError(
    'install',
    `Installing the repo's dependencies ${timedOut ? 'did not end in time' : 'failed'}:\n${lastLines(output, 8)}`,
    remedy,
  );
}

/** Gives one project of the clone its `node_modules`, unless it has the right ones. */
export async function provideDependencies(
  options: DependencyOptions,
  announce: (text: string) => void,
): Promise<Dependencies> {
  const { checkout, root, project, folders } = options;
  const [theirs, ours] = [path.join(checkout, project), path.join(root, project)];
  const manifest = readJson<Manifest>(ours, 'package.json') ?? {};
  const wanted = { ...manifest.dependencies, ...manifest.devDependencies };
  const { lockfile, install } = packageToolOf(ours);
  const fits = checkoutFits(theirs, ours, wanted, lockfile);
  const lock = lockfile && readIfThere(path.join(ours, lockfile));
  const copied = fits && [
    await readdir(path.join(theirs, 'node_modules')),
    installedVersions(theirs, Object.keys(wanted)),
  ];
  const key = shortHash([process.versions.modules, wanted, lock, folders, copied], 32);
  const stampFile = path.join(root, '.git', `nightmend-dependencies-${shortHash(project)}`);
  const stamp = readStored(stampFile, Stamp);
  // A check, or a cleaner of old files, may have taken packages away since.
  const packages = (): string => shortHash(installedVersions(ours, Object.keys(wanted)));
  const needsSome = Boolean(Object.keys(wanted).length > 0 || manifest.workspaces || lockfile === 'pnpm-lock.yaml');
  if (
    stamp?.key === key &&
    (stamp.packages ?? packages()) === packages() &&
    (!needsSome || existsSync(path.join(ours, 'node_modules')))
  )
    return stamp;
  const linked = new Set<string>();

  await rm(stampFile, { force: true });
  for (const folder of folders) await rm(path.join(root, folder, 'node_modules'), { recursive: true, force: true });
  if (fits) {
    announce("copying the checkout's node_modules");
    const present = folders.filter((folder) => existsSync(path.join(checkout, folder, 'node_modules')));
    const moves = await Promise.all(
      present.map(async (folder): Promise<[string, string]> => [
        await realpath(path.join(checkout, folder, 'node_modules')),
        path.join(root, folder, 'node_modules'),
      ]),
    );
    for (const [from, to] of moves) await copyTree(from, to, [...moves, [checkout, root]], linked);
  } else if (needsSome && folders.includes(project)) {
    announce('installing dependencies');
    await installAfresh(options, install);
  }
  const dependencies = { key, linked: [...linked] };
  writeWhole(stampFile, JSON.stringify({ ...dependencies, packages: packages() }));
  return { ...dependencies, isFresh: !fits && needsSome };
}
