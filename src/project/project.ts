import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import picomatch from 'picomatch';
import type { ConfigHomes } from '../linter/config-homes.js';
import { foldersAbove, readIfThere } from '../system/files.js';

export interface Manifest {
  name?: string;
  license?: unknown;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
}

export interface PackageTool {
  name: 'npm' | 'pnpm' | 'yarn';
  lockfile?: string;
  install: string;
}

const TOOLS: Required<PackageTool>[] = [
  { name: 'pnpm', lockfile: 'pnpm-lock.yaml', install: 'pnpm install --frozen-lockfile' },
  { name: 'yarn', lockfile: 'yarn.lock', install: 'yarn install --frozen-lockfile' },
  {
    name: 'npm',
    lockfile: 'package-lock.json',
    install:
      'npm ci --include=dev --no-audit --no-fund || npm ci --include=dev --no-audit --no-fund --legacy-peer-deps',
  },
  { name: 'npm', lockfile: 'npm-shrinkwrap.json', install: 'npm ci --include=dev --no-audit --no-fund' },
];

export function packageToolOf(root: string): PackageTool {
  const locked = TOOLS.find(({ lockfile }) => existsSync(path.join(root, lockfile)));
  return locked ?? { name: 'npm', install: 'npm install --include=dev --no-audit --no-fund --no-package-lock' };
}

export function readJson<Content>(...file: string[]): Content | undefined {
  const text = readIfThere(path.join(...file));
  return text === undefined ? undefined : (parse(text, [], { allowTrailingComma: true }) as Content | undefined);
}

export function packageFolders(tracked: string[]): string[] {
  return tracked
    .filter((file) => path.basename(file) === 'package.json' && !file.includes('node_modules/'))
    .map((file) => path.posix.dirname(file));
}

/** The folders that install their own dependencies: each outermost package, and any other with a lockfile and an ESLint config. */
export function projectsOf(
  root: string,
  tracked: string[],
  homes: ConfigHomes,
): { folder: string; isNested: boolean }[] {
  const packages = new Set(packageFolders(tracked));
  return [...packages]
    .map((folder) => ({
      folder,
      isNested: folder !== '.' && foldersAbove(folder).some((outer) => packages.has(outer)),
    }))
    .filter(
      ({ folder, isNested }) => !isNested || (homes.has(folder) && packageToolOf(path.join(root, folder)).lockfile),
    );
}

/** Loaded late, since only pnpm needs it. */
function parseYaml(text: string): unknown {
  return (createRequire(import.meta.url)('yaml') as typeof import('yaml')).parse(text);
}

/** A workspace's packages, each after those that it depends on. */
export function membersOf(root: string, project: string, tracked: string[]): string[] {
  const { workspaces = [] } = readJson<Manifest>(root, project, 'package.json') ?? {};
  const pnpm = readIfThere(path.join(root, project, 'pnpm-workspace.yaml'));
  const listed = pnpm ? (parseYaml(pnpm) as { packages?: string[] } | null) : workspaces;
  const globs = ((Array.isArray(listed) ? listed : listed?.packages) ?? []).map((glob) => glob.replace(/\/$/, ''));
  const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { ignore },
  );
  const members = packageFolders(tracked)
    .filter((folder) => folder !== project && isMember(path.posix.relative(project, folder)))
    .map((folder) => ({ folder, manifest: readJson<Manifest>(root, folder, 'package.json') ?? {} }));

  const seen = new Set<string>();
  const inOrder = ({ folder, manifest }: (typeof members)[number]): string[] => {
    if (seen.has(folder)) return [];
    seen.add(folder);
    const needs = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
    return [...members.filter((other) => needs.includes(other.manifest.name ?? '')).flatMap(inOrder), folder];
  };
  return members.flatMap(inOrder);
}

const COREPACK_HOME = process.env.COREPACK_HOME ?? path.join(os.homedir(), '.cache/node/corepack');

/** What pnpm and Yarn may read and must be told, to run with no home folder and to make a `node_modules`. */
export const PACKAGE_TOOLS = {
  readable: [COREPACK_HOME],
  env: {
    COREPACK_HOME,
    YARN_NODE_LINKER: 'node-modules',
    npm_config_manage_package_manager_versions: 'false',
    // pnpm 11 would take a copied node_modules for another store's, and delete it before the first script.
    pnpm_config_verify_deps_before_run: 'false',
  },
};
