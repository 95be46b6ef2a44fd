import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, realpath, rm, symlink } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import semver from 'semver';
import { lastLines, runCommand } from '../../system/command.js';
import { RunError } from '../../system/errors.js';
import { isInside, readIfThere, writeWhole } from '../../system/files.js';
import { shortHash } from '../../system/hash.js';
import { parseJson } from '../../system/json.js';
import { packageHome, type Confine } from '../../system/sandbox.js';
import { packageToolOf, readJson, type Manifest } from './project.js';

export interface DependencySite {
  /** The owner's checkout, which is only read. */
  checkout: string;
  root: string;
  tracked: string[];
  /** The package tool's cache, since a confined install has no home folder. */
  packageCache: string;
  confineInstall(): Confine;
}

export interface Dependencies {
  /** Changes when they do. */
  key: string;
  /** Folders elsewhere on this machine that `node_modules` links to. */
  linked: string[];
}

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const STAMP = '.git/nightmend-dependencies';

/** Copies a tree. A link into the checkout, such as a workspace package's, is pointed at the clone so that checks test the clone. */
async function copyTree(from: string, to: string, moves: [string, string][], linked: Set<string>): Promise<void> {
  await mkdir(to, { recursive: true });
  await Promise.all(
    (await readdir(from, { withFileTypes: true })).map(async (entry) => {
      const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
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
  { checkout, root }: DependencySite,
  wanted: Record<string, string>,
  lockfile: string | undefined,
): boolean {
  if (!existsSync(path.join(checkout, 'node_modules'))) return false;
  if (lockfile && readIfThere(path.join(checkout, lockfile)) !== readIfThere(path.join(root, lockfile))) return false;
  const locked = readJson<{ packages?: Record<string, { version?: string }> }>(root, 'package-lock.json')?.packages;
  const versions = installedVersions(checkout, Object.keys(wanted));
  return Object.entries(wanted).every(([name, range], index) => {
    const required = locked?.[`node_modules/${name}`]?.version ?? (semver.validRange(range) ? range : '*');
    return (
      existsSync(path.join(checkout, 'node_modules', name)) &&
      semver.satisfies(versions[index] ?? '0.0.0', required, { includePrerelease: true })
    );
  });
}

async function installAfresh(
  { checkout, root, packageCache, confineInstall }: DependencySite,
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
    CI: 'true',
    npm_config_userconfig: userconfig,
    ...Object.fromEntries(Object.entries(caches).map(([name, folder]) => [name, path.join(packageCache, folder)])),
  };
  const { ok, output } = await runCommand(command, {
    cwd: root,
    timeoutMs: INSTALL_TIMEOUT_MS,
    env,
    confine: confineInstall(),
  });
  if (ok) return;
  const remedy = `Install the base branch's dependencies in ${checkout}; nightmend then copies them from there.`;
  throw new RunError('install', `Installing the repo's dependencies failed:\n${lastLines(output, 8)}`, remedy);
}

/** Gives the clone its `node_modules`, unless it has the right ones. */
export async function provideDependencies(
  site: DependencySite,
  announce: (text: string) => void,
): Promise<Dependencies> {
  const { checkout, root, tracked } = site;
  const manifest = readJson<Manifest>(root, 'package.json') ?? {};
  const wanted = { ...manifest.dependencies, ...manifest.devDependencies };
  const { lockfile, install } = packageToolOf(root);
  const folders = [
    ...new Set(['.', ...tracked.filter((file) => path.basename(file) === 'package.json').map(path.dirname)]),
  ].filter(
    (folder) =>
      !folder.includes('node_modules') &&
      !tracked.some((file) => file.startsWith(`${path.join(folder, 'node_modules')}/`)),
  );
  const fits = checkoutFits(site, wanted, lockfile);
  const lock = lockfile && readIfThere(path.join(root, lockfile));
  const copied = fits && [
    await readdir(path.join(checkout, 'node_modules')),
    installedVersions(checkout, Object.keys(wanted)),
  ];
  const key = shortHash([process.versions.modules, wanted, lock, folders, copied], 32);
  const stamp = parseJson(readIfThere(path.join(root, STAMP)) ?? '') as Dependencies | undefined;
  if (stamp?.key === key) return stamp;
  const linked = new Set<string>();

  await rm(path.join(root, STAMP), { force: true });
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
  } else if (
    folders.includes('.') &&
    (Object.keys(wanted).length > 0 || manifest.workspaces || lockfile === 'pnpm-lock.yaml')
  ) {
    announce('installing dependencies');
    await installAfresh(site, install);
  }
  const dependencies = { key, linked: [...linked] };
  writeWhole(path.join(root, STAMP), JSON.stringify(dependencies));
  return dependencies;
}
