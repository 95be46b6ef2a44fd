import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { whyLeftAlone } from '../workspace/left-alone.js';
import { MAX_FILE_BYTES } from '../workspace/read-source.js';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Shelf } from '../search/code-search.js';
import { isInside } from '../system/files.js';

const PRIVATE =
  /(^|\/)(\.git|\.ssh|\.aws|\.gnupg)(\/|$)|(^|\/)(\.env[^/]*|\.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)|id_(rsa|dsa|ecdsa|ed25519)[^/]*|(credentials|secrets?)\.(json|ya?ml|toml)|[^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|tfstate|tfvars))$/i;
const HOLDS_A_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[\w+/:, -]{20}/;
const LOCKFILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$|\.map$/;

export function isPrivate(file: string): boolean {
  return PRIVATE.test(file);
}

export interface RepoFilesOptions {
  /** A real path. */
  root: string;
  /** The files that git does not ignore, from the root. */
  list(): Promise<string[]>;
  /** A path must lie in one folder of each of these lists. */
  roots?: string[][];
  /** Where a relative path is looked for before the root. */
  dir?: string;
  /** A file's text where it is not the one on disk. */
  textOf?(file: string): string | undefined;
}

const no = (detail: string, remedy: string): Refusal => refuse('unsafe-edit', detail, remedy);
const real = (place: string): string => (existsSync(place) ? realpathSync(place) : place);

/** The one way from a path that a caller gives to a file's text. */
export class RepoFiles implements Shelf {
  private readonly roots: string[][];

  constructor(private readonly options: RepoFilesOptions) {
    this.roots = (options.roots ?? []).map((folders) =>
      folders.map((folder) => real(path.resolve(options.root, folder))),
    );
  }

  within(folders: string[]): RepoFiles {
    return new RepoFiles({ ...this.options, roots: [...this.roots, folders] });
  }

  private isInRoots(file: string): boolean {
    return this.roots.every((folders) => folders.some((folder) => isInside(folder, `${this.options.root}/${file}`)));
  }

  async list(): Promise<string[]> {
    return (await this.options.list()).filter((file) => !PRIVATE.test(file) && this.isInRoots(file));
  }

  /** From the root, with every link followed. */
  locate(given: string): string {
    const { root, dir = root } = this.options;
    const near = path.resolve(dir, given.replaceAll('\0', '?'));
    return path.relative(root, real(existsSync(near) ? near : path.resolve(root, given.replaceAll('\0', '?'))));
  }

  /** The file's path from the root, if the tools may touch it. */
  async resolve(given: string): Promise<string | Refusal> {
    const file = this.locate(given);
    const shown = JSON.stringify(given.slice(0, 200));
    if (/^\.\.(\/|$)/.test(file) || !this.isInRoots(file))
      return no(
        `${shown} is outside the folders that the tools may use.`,
        "Give a path from the repo's root, such as src/index.js.",
      );
    if (PRIVATE.test(file) || PRIVATE.test(given))
      return no(`${shown} may hold secrets.`, 'Read a source file instead.');
    if (
      (await this.options.list()).includes(file) &&
      (existsSync(path.join(this.options.root, file)) || this.options.textOf?.(file) !== undefined)
    )
      return file;
    return no(`${shown} is not a file of the repo, or git ignores it.`, "Call search_codebase to find a file's path.");
  }

  /** Takes a path that `resolve` or `list` gave. `guarded: false` is for a reader that shows none of the text. */
  text(file: string, guarded = true): string | Refusal {
    const place = path.join(this.options.root, file);
    let text = this.options.textOf?.(file);
    if (text === undefined) {
      const stats = lstatSync(place, { throwIfNoEntry: false });
      if (!stats?.isFile() || real(place) !== place)
        return no(`${file} is not a plain file.`, 'Read a source file instead.');
      if (stats.size > MAX_FILE_BYTES)
        return no(`${file} is over ${MAX_FILE_BYTES / 1e6} MB.`, 'Read a smaller file instead.');
      text = new TextDecoder().decode(readFileSync(place));
    }
    if (text.includes('\0')) return no(`${file} is not UTF-8 text.`, 'Read a source file instead.');
    return guarded && HOLDS_A_KEY.test(text) ? no(`${file} holds a private key.`, 'Read another file instead.') : text;
  }

  async read(given: string): Promise<string | Refusal> {
    const file = await this.resolve(given);
    return typeof file === 'string' ? this.text(file) : file;
  }

  async stamps(): Promise<Map<string, string>> {
    return new Map((await this.list()).map((file) => [file, stampOf(`${this.options.root}/${file}`)]));
  }

  searchableText(file: string): string | undefined {
    const text = LOCKFILE.test(file) ? undefined : this.text(file);
    return typeof text === 'string' && !whyLeftAlone(file, text) ? text : undefined;
  }
}

/** Changes when the file does. */
export function stampOf(place: string): string {
  try {
    const { ctimeMs, size, ino } = lstatSync(place);
    return `${ctimeMs} ${size} ${ino}`;
  } catch {
    return 'gone';
  }
}
