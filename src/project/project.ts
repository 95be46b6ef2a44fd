import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { LOCKS } from 'package-manager-detector/constants';
import picomatch from 'picomatch';
import type { ConfigHomes } from '../sources/eslint/config-homes.js';
import { foldersAbove, readIfThere } from '../system/files.js';

export interface Manifest {
  name?: string;
  license?: unknown;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
  packageManager?: string;
  engines?: Record<string, string>;
  volta?: Record<string, string>;
  devEngines?: { runtime?: DevEngine | DevEngine[] };
}

interface DevEngine {
  name?: string;
  version?: string;
}

/** The lockfiles of the package managers that nightmend can run, each with its manager. */
export const LOCKFILES: [file: string, manager: string][] = Object.entries(LOCKS).filter(
  ([file, manager]) => ['npm', 'pnpm', 'yarn', 'bun'].includes(manager) && file !== 'pnpm-workspace.yaml',
);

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
      ({ folder, isNested }) =>
        !isNested || (homes.has(folder) && LOCKFILES.some(([file]) => existsSync(path.join(root, folder, file)))),
    );
}

/** Loaded late, since only pnpm and Yarn need it. */
export function parseYaml(text: string): unknown {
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
