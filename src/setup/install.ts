import { existsSync } from 'node:fs';
import path from 'node:path';
import { fillLfsFiles } from '../git/lfs.js';
import { fillSubmodules } from '../git/submodules.js';
import { provideDependencies, type Dependencies } from '../project/dependencies.js';
import { packageFolders, projectsOf } from '../project/project.js';
import { openRuntime, type Runtime } from '../project/runtime.js';
import type { ConfigHomes } from '../sources/eslint/config-homes.js';
import { count } from '../report/text.js';
import { foldersAbove } from '../system/files.js';
import type { Sandbox } from '../system/sandbox.js';
import type { Repo } from './open-repo.js';
import type { SweepRequest } from './request.js';

/** The commit that the clone is at, all its files, and those to work on. */
export interface Snapshot {
  commit: string;
  tracked: string[];
  files: string[];
}

export interface Installation {
  /** The folders of the projects that hold the files. */
  projects: string[];
  /** Whether a file's own project is among them. */
  isInstalled(file: string): boolean;
  dependencies: Dependencies[];
  runtime: Runtime;
  notes: string[];
}

/** Gives the clone what git does not hold: submodules' files, and the dependencies of the projects that are worked on. */
export async function installDependencies(
  { owner, progress }: SweepRequest,
  { checkout, clone }: Pick<Repo, 'checkout' | 'clone'>,
  { commit, tracked, files }: Snapshot,
  homes: ConfigHomes,
  sandbox: Sandbox,
): Promise<Installation> {
  const { root } = clone;
  const missing = await fillSubmodules(clone, checkout, commit);
  const all = projectsOf(root, tracked, homes);

  const named = foldersAbove(path.join(path.relative(checkout.root, checkout.dir), 'package.json'));
  const inUse = new Set([...files.flatMap(foldersAbove), ...named]);
  // A repo can hold dozens of examples with lockfiles of their own, which nobody has asked to install.
  const isWanted = (folder: string): boolean =>
    named.includes(folder) || existsSync(path.join(checkout.root, folder, 'node_modules'));
  const projects = all
    .filter(({ folder, isNested }) => inUse.has(folder) && (!isNested || isWanted(folder)))
    .map(({ folder }) => folder);
  const projectOf = (folder: string): string | undefined =>
    foldersAbove(path.join(folder, 'package.json')).find((outer) => all.some((project) => project.folder === outer));
  const withTrackedModules = new Set(
    tracked.flatMap((file) => /^(.*?)\/?node_modules\//.exec(file)?.[1] ?? []).map((folder) => folder || '.'),
  );

  const packageCache = path.join(owner.home.cache, `packages-${path.basename(root)}`);
  // Without any package.json, the root may still have a `node_modules` that its ESLint config needs.
  if (!all.some(({ folder }) => folder === '.')) projects.unshift('.');
  const announce = (text: string): void => progress('install', text);
  const corepackCache = path.join(owner.home.cache, 'corepack');
  const runtime = await openRuntime({ root, projects, named: named[0]!, sandbox, corepackCache, announce });
  const site = { checkout: checkout.root, root, packageCache, runtime, sandbox };
  const dependencies: Dependencies[] = [];
  for (const project of projects) {
    const folders = [
      ...new Set([project, ...packageFolders(tracked).filter((folder) => projectOf(folder) === project)]),
    ];
    const own = { ...site, project, folders: folders.filter((folder) => !withTrackedModules.has(folder)) };
    dependencies.push(await provideDependencies(own, announce));
  }
  if (dependencies.some(({ isFresh }) => isFresh)) await clone.reset(commit);
  const notes = missing.map(
    (folder) =>
      `The submodule ${folder} was empty for the checks. Run \`git submodule update --init\` in the checkout.`,
  );
  const withoutManager = Object.values(runtime.managers).flatMap(({ name, problem }) =>
    problem && name !== 'npm' ? `npm ran the repo's scripts, because ${problem}.` : [],
  );
  notes.push(...runtime.notes, ...new Set(withoutManager), ...dependencies.flatMap(({ note }) => note ?? []));
  const isInstalled = (file: string): boolean =>
    foldersAbove(file).every(
      (folder) => projects.includes(folder) || !all.some((project) => project.folder === folder && !project.isNested),
    );
  return { projects, isInstalled, dependencies, runtime, notes };
}

/** Returns advice, if some stay pointers. */
export async function copyLfsFiles({ checkout, clone }: Pick<Repo, 'checkout' | 'clone'>): Promise<string | undefined> {
  const unfilled = await fillLfsFiles(clone, checkout);
  return unfilled > 0
    ? `The checks ran without the contents of ${count(unfilled, 'LFS file')}. If they need those, run \`git lfs pull\` in the checkout.`
    : undefined;
}
