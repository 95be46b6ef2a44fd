import { chmodSync, existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { lastLines, quoteForShell, runCommand } from '../system/command.js';
import { foldersAbove, writeWhole } from '../system/files.js';
import { unique } from '../system/lists.js';
import { packageHome, type Sandbox } from '../system/sandbox.js';
import { timeAllowed } from '../system/time-limit.js';
import { chooseNode, foldersOfNode, type NodeVersion } from './node-version.js';
import { packageManagerOf, type PackageManager } from './package-manager.js';
import { bestFit, pinOf } from './pinned-versions.js';
import { readJson, type Manifest } from './project.js';
import { emptyRcVariables, ownersCaFile, ownersRegistry } from './registries.js';
import { inheritedPath, programsOnPath } from './search-path.js';
import { managedVersions } from './version-managers.js';

/** The Node and the package managers that a repo's commands run with. */
export interface Runtime {
  node: NodeVersion;
  /** By project. `problem` says why one cannot run here. */
  managers: Record<string, PackageManager & { problem?: string }>;
  env: Record<string, string> & { PATH: string };
  /** What the sandbox must leave readable for them. */
  readable: string[];
  notes: string[];
}

interface RuntimeOptions {
  root: string;
  projects: string[];
  /** The folder that the owner named, whose choice of Node counts first. */
  named: string;
  sandbox: Sandbox;
  /** Where Corepack keeps what it downloads for us. None of the repo's code may write there. */
  corepackCache: string;
  announce(text: string): void;
}

const TIMEOUT_MS = 5 * 60_000;

/** What package managers must be told, to run with no home folder and no network on a copied `node_modules`. */
const SETTINGS = {
  YARN_NODE_LINKER: 'node-modules',
  COREPACK_ENABLE_AUTO_PIN: '0',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  // pnpm 11 and later read only `pnpm_config_*`, and earlier ones only `npm_config_*`.
  npm_config_manage_package_manager_versions: 'false',
  pnpm_config_pm_on_fail: 'ignore',
  // pnpm would take a copied node_modules for another store's, and delete it before the first script.
  npm_config_verify_deps_before_run: 'false',
  pnpm_config_verify_deps_before_run: 'false',
};

function launcherFolder(root: string): string {
  return path.join(root, '.git/nightmend-managers');
}

/** Has this command run under a package manager's name, ahead of any other on PATH. */
function writeLauncher(root: string, name: string, command: string[]): void {
  const file = path.join(launcherFolder(root), name);
  writeWhole(file, `#!/bin/sh\nexec ${command.map(quoteForShell).join(' ')} "$@"\n`);
  chmodSync(file, 0o700);
}

/** A program and the files that it loads. Yarn's tarball is a package in no `node_modules`. */
function filesOf(program: string): string[] {
  const real = realpathSync(program);
  const folder = path.resolve(real, '../..');
  const isOwnPackage = readJson<Manifest>(folder, 'package.json')?.name === path.basename(program);
  return [path.dirname(program), packageHome(isOwnPackage ? folder : real)];
}

function onPath(name: string, { node }: Runtime): string | undefined {
  // A global package belongs to the Node that installed it, which may be ours and not the repo's.
  return programsOnPath(name, [path.dirname(node.program), path.dirname(process.execPath)])[0];
}

/** Makes an installed package manager reachable in the sandbox, and returns its program. */
function useInstalled(
  root: string,
  project: string,
  { name, version }: PackageManager,
  runtime: Runtime,
): string | undefined {
  const range = version?.split('+')[0] ?? pinOf(root, foldersAbove(`${project}/package.json`), name)?.range;
  // npm comes with Node.
  const managed = name === 'npm' ? [] : managedVersions(name);
  const found = onPath(name, runtime);
  const chosen = (range && bestFit(managed, range)) || (found ? undefined : managed[0]);
  if (chosen) writeLauncher(root, name, [chosen.program]);
  runtime.readable.push(...(chosen ? [chosen.folder] : found ? filesOf(found) : []));
  return chosen?.program ?? found;
}

/** Has Corepack fetch a package manager into our own cache. Returns why it could not. */
async function useCorepack(
  options: RuntimeOptions,
  { name, version }: PackageManager,
  runtime: Runtime,
): Promise<string | undefined> {
  const { root, sandbox, corepackCache, announce } = options;
  const corepack = onPath('corepack', runtime);
  if (!corepack) return 'there is no Corepack to fetch it';
  const wanted = version ? `${name}@${version}` : name;
  if (!existsSync(path.join(corepackCache, 'v1', name, version?.split('+')[0] ?? '')))
    announce(`fetching ${wanted.split('+')[0]} with Corepack`);
  mkdirSync(corepackCache, { recursive: true });
  runtime.readable.push(...filesOf(corepack));
  const caFile = process.env.NODE_EXTRA_CA_CERTS ?? ownersCaFile();
  const { ok, output } = await runCommand(`${quoteForShell(corepack)} ${quoteForShell(wanted)} --version`, {
    cwd: corepackCache,
    timeoutMs: timeAllowed(TIMEOUT_MS),
    env: {
      ...runtime.env,
      COREPACK_HOME: corepackCache,
      COREPACK_ENABLE_PROJECT_SPEC: '0',
      COREPACK_NPM_REGISTRY: process.env.COREPACK_NPM_REGISTRY ?? ownersRegistry(),
      NODE_EXTRA_CA_CERTS: caFile,
    },
    confine: sandbox.confine({
      writable: [corepackCache],
      readable: [...runtime.readable, caFile ?? ''],
      network: true,
    }),
  });
  if (!ok) return `Corepack could not fetch it (${/^.*Error: .*/m.exec(output)?.[0] ?? lastLines(output, 1)})`;
  writeLauncher(root, name, ['env', `COREPACK_HOME=${corepackCache}`, corepack, name]);
  return undefined;
}

/** Returns why a project's package manager cannot run, if it cannot. */
async function provideManager(
  options: RuntimeOptions,
  project: string,
  manager: PackageManager,
  runtime: Runtime,
): Promise<string | undefined> {
  const { root, sandbox } = options;
  const { name, version } = manager;
  const program = useInstalled(root, project, manager, runtime);
  const isCorepack = program !== undefined && realpathSync(program).includes('/corepack/');
  if (!isCorepack && !(version && ['pnpm', 'yarn'].includes(name)))
    return program ? undefined : `${name} is not installed`;

  const { ok, output } = await runCommand(`${name} --version`, {
    cwd: path.join(root, project),
    timeoutMs: timeAllowed(TIMEOUT_MS),
    env: { ...runtime.env, COREPACK_ENABLE_NETWORK: '0' },
    confine: sandbox.confine({ readable: [root, ...runtime.readable] }),
  });
  const major = /^(\d+)\.\d+\.\d+/m.exec(output)?.[1];
  if (ok && (!version || version.startsWith(`${major}.`))) return undefined;
  const problem = await useCorepack(options, manager, runtime);
  // Another major version is better than none.
  return problem && !ok
    ? `${[name, version?.split('+')[0]].join(' ').trim()} is not installed, and ${problem}`
    : undefined;
}

export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { root, projects, named, sandbox, corepackCache } = options;
  const folders = unique([named, ...projects].flatMap((folder) => foldersAbove(path.join(folder, 'package.json'))));
  const { node, note } = chooseNode(root, folders);
  // A night that fails for this reason has no report to hold the note.
  if (note) options.announce(note);
  const { COREPACK_HOME: given, XDG_CACHE_HOME = path.join(os.homedir(), '.cache'), PNPM_HOME = '' } = process.env;
  const COREPACK_HOME = given ?? path.join(XDG_CACHE_HOME, 'node/corepack');
  const nodeFolders = [node.program, process.execPath].map((program) => path.dirname(program));
  const PATH = unique([launcherFolder(root), ...nodeFolders, ...inheritedPath(!sandbox.missing)]).join(path.delimiter);
  const runtime: Runtime = {
    node,
    managers: {},
    env: { ...emptyRcVariables(root, folders), ...SETTINGS, COREPACK_HOME, PATH },
    readable: [...foldersOfNode(node), COREPACK_HOME, PNPM_HOME],
    notes: note ? [note] : [],
  };
  rmSync(launcherFolder(root), { recursive: true, force: true });
  const isInstalled = (name: string): boolean => Boolean(onPath(name, runtime) ?? managedVersions(name)[0]);
  for (const project of projects) {
    const manager = await packageManagerOf(path.join(root, project), isInstalled);
    runtime.managers[project] = { ...manager, problem: await provideManager(options, project, manager, runtime) };
  }
  return { ...runtime, readable: [...runtime.readable, corepackCache] };
}
