import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, realpath, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import semver from 'semver';
import { lastLines, runCommand } from '../../system/command.js';
import { RunError } from '../../system/errors.js';
import { readIfThere, writeWhole } from '../../system/files.js';
import { shortHash } from '../../system/hash.js';
import { mask } from '../../system/secrets.js';
import { packageToolOf, readJson, type Manifest } from './project.js';

export interface DependencySite {
  /** The owner's checkout, which is only read. */
  checkout: string;
  root: string;
  tracked: string[];
}

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const STAMP = '.git/nightmend-dependencies';

/** A private registry needs its token, unless that is the forge's too: install scripts would see it. */
function registryToken(): string | undefined {
  const token = process.env.NPM_TOKEN ?? '';
  return token && mask(token) === token ? token : undefined;
}

function isInside(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder + path.sep);
}

/** Copies a tree. A link into the checkout, such as a workspace package's, is pointed at the clone so that checks test the clone. */
async function copyTree(from: string, to: string, moves: [string, string][]): Promise<void> {
  await mkdir(to, { recursive: true });
  await Promise.all(
    (await readdir(from, { withFileTypes: true })).map(async (entry) => {
      const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
      if (entry.isDirectory()) return entry.name === '.cache' ? undefined : copyTree(source, target, moves);
      if (!entry.isSymbolicLink())
        return entry.isFile() ? copyFile(source, target, constants.COPYFILE_FICLONE) : undefined;
      const points = path.resolve(from, await readlink(source));
      const move = moves.find(([old]) => isInside(old, points));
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

/** Gives the clone its `node_modules`, unless it has the right ones. Returns a key that changes when they do. */
export async function provideDependencies(site: DependencySite, announce: (text: string) => void): Promise<string> {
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
  if (readIfThere(path.join(root, STAMP)) === key) return key;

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
    for (const [from, to] of moves) await copyTree(from, to, [...moves, [checkout, root]]);
  } else if (
    folders.includes('.') &&
    (Object.keys(wanted).length > 0 || manifest.workspaces || lockfile === 'pnpm-lock.yaml')
  ) {
    announce('installing dependencies');
    const { ok, output } = await runCommand(install, {
      cwd: root,
      timeoutMs: INSTALL_TIMEOUT_MS,
      env: { CI: 'true', NPM_TOKEN: registryToken() },
    });
    if (!ok) {
      const remedy = `Install the base branch's dependencies in ${checkout}; nightmend then copies them from there.`;
      throw new RunError('install', `Installing the repo's dependencies failed:\n${lastLines(output, 8)}`, remedy);
    }
  }
  await writeWhole(path.join(root, STAMP), key);
  return key;
}
