import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { foldersAbove } from '../system/files.js';

/** The nearest folder above a file that has a package installed. Only the repo's own count: Node would also look above the clone. */
export function packageAbove(root: string, file: string, name: string): string | undefined {
  return foldersAbove(file).find((folder) => existsSync(path.join(root, folder, 'node_modules', name, 'package.json')));
}

export function resolveFromRepo(root: string, file: string, name: string): string | undefined {
  const home = packageAbove(root, file, name);
  return home && createRequire(path.join(root, home, 'package.json')).resolve(name);
}
