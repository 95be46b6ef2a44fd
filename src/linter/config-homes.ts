import path from 'node:path';
import { foldersAbove, readIfThere } from '../system/files.js';
import type { ConfigHome } from './protocol.js';

const FLAT = /(^|\/)eslint\.config\.[cm]?[jt]s$/;
const ESLINTRC = /(^|\/)\.eslintrc(\.(c?js|json|ya?ml))?$/;

/** Where a repo keeps its ESLint configs. A workspace may have one per package, and ESLint 8 and 9 read only their cwd's. */
export class ConfigHomes {
  private readonly flat: Set<string>;
  private readonly eslintrc: Set<string>;
  private readonly packages: Set<string>;

  constructor(root: string, tracked: string[]) {
    const own = tracked.filter((file) => !file.includes('node_modules/'));
    const foldersOf = (files: string[]): Set<string> => new Set(files.map((file) => path.posix.dirname(file)));
    const manifests = own.filter((file) => path.basename(file) === 'package.json');
    const withConfig = manifests.filter((file) => /"eslintConfig"\s*:/.test(readIfThere(path.join(root, file)) ?? ''));
    this.flat = foldersOf(own.filter((file) => FLAT.test(file)));
    this.eslintrc = foldersOf([...own.filter((file) => ESLINTRC.test(file)), ...withConfig]);
    this.packages = foldersOf(manifests);
  }

  has(folder: string): boolean {
    return this.flat.has(folder) || this.eslintrc.has(folder);
  }

  packageOf(file: string): string | undefined {
    return foldersAbove(file).find((folder) => this.packages.has(folder));
  }

  /** Nothing for a file that none of the repo's configs covers. */
  of(file: string): ConfigHome | undefined {
    if (this.flat.size + this.eslintrc.size === 0) return { folder: '.', config: 'none' };
    const above = foldersAbove(file);
    const flat = above.find((folder) => this.flat.has(folder));
    if (flat !== undefined) return { folder: flat, config: 'flat' };
    // These cascade by themselves, so ESLint runs in the package that holds the outermost.
    const outermost = above.findLastIndex((folder) => this.eslintrc.has(folder));
    const folder = above.slice(outermost).find((candidate) => this.packages.has(candidate)) ?? '.';
    return outermost < 0 ? undefined : { folder, config: 'eslintrc' };
  }
}
