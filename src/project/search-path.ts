import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { unique } from '../system/lists.js';
import { holdsShims } from './version-managers.js';

/** Links are resolved, since one in a hidden folder, as fnm's is, leads nowhere in the sandbox. */
function resolve(folder: string): string {
  return path.isAbsolute(folder) && existsSync(folder) ? realpathSync(folder) : folder;
}

function foldersOnPath(): string[] {
  return (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
}

/** Our own PATH, for the repo's commands. In the sandbox a shim cannot work, so any other program of its name comes first. */
export function inheritedPath(isConfined: boolean): string[] {
  const folders = foldersOnPath();
  const shims = isConfined ? folders.filter(holdsShims) : [];
  return unique([...folders.filter((folder) => !shims.includes(folder)), ...shims].map(resolve));
}

/** Every program of this name in the folders `before` and then on PATH, but for version managers' shims. */
export function programsOnPath(name: string, before: string[] = []): string[] {
  return [...before, ...foldersOnPath()]
    .filter((folder) => path.isAbsolute(folder) && !holdsShims(folder))
    .map((folder) => path.join(resolve(folder), name))
    .filter(existsSync);
}
