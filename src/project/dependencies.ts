import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, realpath, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { RunError } from '../system/errors.js';
import { hasUndecodableName, isInside, readIfThere, writeWhole } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { packageHome } from '../system/sandbox.js';
import { readStored } from '../system/stored.js';
import { installAfresh, type InstallOptions } from './fresh-install.js';
import { builtForOtherNode, isBuiltAddon } from './native-modules.js';
import type { PackageManager } from './package-manager.js';
import { readJson, type Manifest } from './project.js';

interface DependencyOptions extends InstallOptions {
  /** The project's folder, and those of the packages that it installs for. */
  folders: string[];
}

export interface Dependencies {
  /** Changes when they do. */
  key: string;
  /** Folders elsewhere on this machine that `node_modules` links to. */
  linked: string[];
  /** They were installed just now, by scripts that may have written to tracked files. */
  isFresh?: boolean;
  /** What is wrong with them, as advice. */
  note?: string;
}

/** What a copy came across. */
interface Found {
  linked: Set<string>;
  addons: string[];
}

const Stamp = z.object({
  key: z.string(),
  linked: z.array(z.string()),
  packages: z.string(),
  note: z.string().optional(),
});

/** Copies a tree. A link into the checkout, such as a workspace package's, is pointed at the clone so that checks test the clone. */
async function copyTree(from: string, to: string, moves: [string, string][], found: Found): Promise<void> {
  await mkdir(to, { recursive: true });
  await Promise.all(
    (await readdir(from, { withFileTypes: true })).map(async (entry) => {
      const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
      if (hasUndecodableName(from, entry.name)) return undefined;
      if (entry.isDirectory()) return entry.name === '.cache' ? undefined : copyTree(source, target, moves, found);
      if (entry.isFile() && isBuiltAddon(target)) found.addons.push(target);
      if (!entry.isSymbolicLink())
        return entry.isFile() ? copyFile(source, target, constants.COPYFILE_FICLONE) : undefined;
      const points = path.resolve(from, await readlink(source));
      const move = moves.find(([old]) => isInside(old, points));
      if (!move) found.linked.add(packageHome(points));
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
  { lockfile, isBerry }: PackageManager,
): boolean {
  // Yarn writes that file only with the linker that our commands run with.
  if (!existsSync(path.join(checkout, 'node_modules', isBerry ? '.yarn-state.yml' : ''))) return false;
  if (lockfile && readIfThere(path.join(checkout, lockfile)) !== readIfThere(path.join(root, lockfile))) return false;
  const locked = lockfile?.endsWith('.json')
    ? readJson<{ packages?: Record<string, { version?: string }> }>(root, lockfile)?.packages
    : undefined;
  const versions = installedVersions(checkout, Object.keys(wanted));
  return Object.entries(wanted).every(([name, range], index) => {
    const required = locked?.[`node_modules/${name}`]?.version ?? (validRange(range) ? range : '*');
    return (
      existsSync(path.join(checkout, 'node_modules', name)) &&
      satisfies(versions[index] ?? '0.0.0', required, { includePrerelease: true })
    );
  });
}

function wantedIn(folder: string): Record<string, string> {
  const { dependencies, devDependencies } = readJson<Manifest>(folder, 'package.json') ?? {};
  return { ...dependencies, ...devDependencies };
}

async function removeModules({ root, folders }: DependencyOptions): Promise<void> {
  for (const folder of folders) await rm(path.join(root, folder, 'node_modules'), { recursive: true, force: true });
}

async function copyModules({ checkout, root, folders }: DependencyOptions): Promise<Found> {
  const found: Found = { linked: new Set(), addons: [] };
  const present = folders.filter((folder) => existsSync(path.join(checkout, folder, 'node_modules')));
  const moves = await Promise.all(
    present.map(async (folder): Promise<[string, string]> => [
      await realpath(path.join(checkout, folder, 'node_modules')),
      path.join(root, folder, 'node_modules'),
    ]),
  );
  for (const [from, to] of moves) await copyTree(from, to, [...moves, [checkout, root]], found);
  return found;
}

/** Copies the checkout's packages. If their native code is for another Node, an install is tried instead. */
async function copyOrInstall(
  options: DependencyOptions,
  announce: (text: string) => void,
): Promise<Omit<Dependencies, 'key'>> {
  announce("copying the checkout's node_modules");
  const { linked, addons } = await copyModules(options);
  const unfit = await builtForOtherNode(addons, options);
  if (!unfit) return { linked: [...linked] };
  const problem = `The checkout's ${unfit} was built for another Node than ${options.runtime.node.version}`;
  announce(`${problem}; installing dependencies`);
  try {
    await removeModules(options);
    await installAfresh(options);
    return { linked: [], isFresh: true };
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    // ESLint and most checks need no native code, so the copy is better than nothing.
    await removeModules(options);
    await copyModules(options);
    const note = `${problem}, and a new install failed, so checks that load it fail. Name the Node that you use in .nvmrc.`;
    return { linked: [...linked], isFresh: true, note };
  }
}

/** Gives one project of the clone its `node_modules`, unless it has the right ones. */
export async function provideDependencies(
  options: DependencyOptions,
  announce: (text: string) => void,
): Promise<Dependencies> {
  const { checkout, root, project, folders, runtime } = options;
  const [theirs, ours] = [path.join(checkout, project), path.join(root, project)];
  const wanted = wantedIn(ours);
  const manager = runtime.managers[project]!;
  const fits = checkoutFits(theirs, ours, wanted, manager);
  const lock = manager.lockfile && readIfThere(path.join(ours, manager.lockfile));
  const copied = fits && [
    await readdir(path.join(theirs, 'node_modules')),
    installedVersions(theirs, Object.keys(wanted)),
  ];
  // Native modules fit one major version of Node.
  const key = shortHash([runtime.node.version.split('.')[0], wanted, lock, folders, copied], 32);
  const stampFile = path.join(root, '.git', `nightmend-dependencies-${shortHash(project)}`);
  const stamp = readStored(stampFile, Stamp);
  // A check, or a cleaner of old files, may have taken packages away since.
  const packages = (): string =>
    shortHash(
      folders.map((folder) => {
        const names = Object.keys(wantedIn(path.join(root, folder)));
        return [installedVersions(path.join(root, folder), names), installedVersions(ours, names)];
      }),
    );
  const needsSome = Boolean(
    Object.keys(wanted).length > 0 ||
    readJson<Manifest>(ours, 'package.json')?.workspaces ||
    manager.name === 'pnpm' ||
    manager.isBerry,
  );
  if (
    stamp?.key === key &&
    stamp.packages === packages() &&
    (!needsSome || existsSync(path.join(ours, 'node_modules')))
  )
    return stamp;

  await rm(stampFile, { force: true });
  await removeModules(options);
  const isFresh = !fits && needsSome && folders.includes(project);
  if (isFresh) {
    announce('installing dependencies');
    await installAfresh(options);
  }
  const provided = fits ? await copyOrInstall(options, announce) : { linked: [], isFresh };
  writeWhole(stampFile, JSON.stringify({ key, linked: provided.linked, note: provided.note, packages: packages() }));
  return { key, ...provided };
}
