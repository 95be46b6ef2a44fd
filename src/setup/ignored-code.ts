import { constants, lstatSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { isTypeScript } from '../frameworks/file-types.js';
import type { Checkout } from '../git/checkout.js';
import { isPrivate } from '../mcp/repo-files.js';
import { IgnoredWords } from '../project/ignored-words.js';
import { packageFolders, readJson, type Manifest } from '../project/project.js';
import { foldersAbove, readIfThere } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { groupBy, unique } from '../system/lists.js';
import { whyLeftAlone } from '../workspace/left-alone.js';

/** For one ignored folder. Its files are copied again after each check. */
const MAX_ENTRIES = 10_000;
const MAX_MEGABYTES = 200;

const GENERATED_FOLDER = /(^|\/)(generated|__generated__)\//;
const BUILD_FOLDER = /^(dist|build|lib|out|es|esm|cjs)$/;
/** Such code is often generated from `.env`. */
const MAY_HOLD_SECRETS = /(^|[/._-])(env|environments?|secrets?|credentials?)[/._-]/i;
const DECLARATIONS = /\.d\.[cm]?ts$|(^|\/)(package|tsconfig[^/]*)\.json$/;

/** A development server may remove files at any time, and a container may leave folders that only root can read. */
function isOutOfReach(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '');
}

function unlessOutOfReach<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    if (isOutOfReach(error)) return [];
    throw error;
  }
}

/** The regular files at or below a path, or nothing if there are too many. Packages and other repos are left out. */
function listFiles(root: string, start: string): string[] | undefined {
  if (!start.endsWith('/')) return unlessOutOfReach(() => (lstatSync(path.join(root, start)).isFile() ? [start] : []));
  const files: string[] = [];
  const folders = [start];
  for (const folder of folders) {
    const entries = unlessOutOfReach(() => readdirSync(path.join(root, folder), { withFileTypes: true }));
    if (entries.some(({ name }) => name === '.git')) continue;
    for (const entry of entries) {
      if (entry.isFile()) files.push(folder + entry.name);
      else if (entry.isDirectory() && !/^(node_modules|cache)$/.test(entry.name))
        folders.push(`${folder}${entry.name}/`);
    }
    if (files.length + folders.length > MAX_ENTRIES) return undefined;
  }
  return files;
}

/** Tells which of the files that git ignores the tracked code may need. Code that a person wrote is never among them. */
class Selection {
  private readonly packages: Set<string>;
  private readonly dependedOn: Set<string>;
  private readonly tsconfigs: string;
  private readonly trackedByName: Map<string, string[]>;

  constructor(
    private readonly checkout: string,
    private readonly root: string,
    tracked: string[],
  ) {
    this.packages = new Set(packageFolders(tracked));
    const manifests = [...this.packages].map((folder) => readJson<Manifest>(root, folder, 'package.json'));
    this.dependedOn = new Set(
      manifests.flatMap((one) => Object.keys({ ...one?.dependencies, ...one?.devDependencies })),
    );
    const configs = tracked.filter((file) => /(^|\/)[jt]sconfig[^/]*\.json$/.test(file));
    this.tsconfigs = configs.map((file) => readIfThere(path.join(root, file))).join('\n');
    this.trackedByName = groupBy(tracked, (file) => path.posix.basename(file));
  }

  private textOf(file: string): string | undefined {
    return unlessOutOfReach(() => [new TextDecoder().decode(readFileSync(path.join(this.checkout, file)))])[0];
  }

  /** A script may have copied it into place from a tracked file, as for a choice of platform. */
  isCopy(file: string): boolean {
    const namesakes = isTypeScript(file) ? (this.trackedByName.get(path.posix.basename(file)) ?? []) : [];
    return namesakes.some((other) => readIfThere(path.join(this.root, other)) === this.textOf(file));
  }

  private hasTypes(file: string): boolean {
    return (
      DECLARATIONS.test(file) ||
      this.isCopy(file) ||
      (isTypeScript(file) && whyLeftAlone(file, this.textOf(file) ?? '') === 'it is generated')
    );
  }

  /** The needed files at or below an ignored path. Nothing, if there are too many to look at. */
  filesAt(entry: string): string[] | undefined {
    const [folder, name] = [path.posix.dirname(entry), path.posix.basename(entry)];
    const isBuild = BUILD_FOLDER.test(name) && this.packages.has(folder);
    if (isBuild && !this.dependedOn.has(readJson<Manifest>(this.root, folder, 'package.json')?.name ?? '')) return [];
    // A framework's folder, such as `.nuxt`, is named in a tsconfig. Other hidden folders hold caches.
    if (name.startsWith('.') && !this.tsconfigs.includes(`${name}/`)) return [];
    const files = listFiles(this.checkout, entry)?.filter(
      (file) => !isPrivate(file) && (DECLARATIONS.test(file) || !MAY_HOLD_SECRETS.test(file)),
    );
    // Tests need a generated client's JavaScript too. That of a build lacks tonight's fixes, so no test may run it.
    if (GENERATED_FOLDER.test(entry)) return !files || files.some(isTypeScript) ? files : [];
    return (files ?? []).filter((file) => (isBuild ? DECLARATIONS.test(file) : this.hasTypes(file)));
  }
}

/**
 * Code that tracked files import and git ignores: a database client, a framework's types, the declarations of a
 * monorepo's built package. Without it every type that comes from there is an error, and typed rules report findings that
 * the repo does not have. Like `node_modules`, it is copied from the owner's checkout.
 */
export class IgnoredCode {
  private constructor(
    private readonly checkout: string,
    private readonly root: string,
    private readonly files: Map<string, Stats>,
    /** Those of the files that git holds under another name, so that they are neither out of date nor private. */
    readonly copies: string[],
    readonly notes: string[],
  ) {}

  /** `root` is the clone, and `tracked` its files. */
  static async find({ git, root: checkout }: Checkout, root: string, tracked: string[]): Promise<IgnoredCode> {
    const listed = await git.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
    const ignored = new Set(listed);
    const outermost = listed.filter(
      (entry) => !/(^|\/)node_modules(\/|$)/.test(entry) && !foldersAbove(entry).some((up) => ignored.has(`${up}/`)),
    );
    const selection = new Selection(checkout, root, tracked);
    const isTracked = new Set(tracked);
    const files = new Map<string, Stats>();
    const tooLarge: string[] = [];
    for (const entry of outermost) {
      const found = selection.filesAt(entry);
      const needed = (found ?? [])
        // On the swept branch, a link or a file may stand where the checkout has a folder.
        .filter((file) => ![file, ...foldersAbove(file)].some((place) => isTracked.has(place)))
        .flatMap((file) => unlessOutOfReach(() => [[file, lstatSync(path.join(checkout, file))] as const]));
      if (!found || needed.reduce((sum, [, { size }]) => sum + size, 0) > MAX_MEGABYTES * 1e6) tooLarge.push(entry);
      else for (const [file, stats] of needed) files.set(file, stats);
    }
    const notes = tooLarge.map(
      (entry) =>
        `${entry} was not copied from the checkout, since it holds over ${MAX_ENTRIES} files or ${MAX_MEGABYTES} MB. Files that import it get no changes to types.`,
    );
    return new IgnoredCode(
      checkout,
      root,
      files,
      [...files.keys()].filter((file) => selection.isCopy(file)),
      notes,
    );
  }

  /** Returns `undefined` where nothing is copied. */
  wordsBeside(tracked: string[]): IgnoredWords | undefined {
    return this.isEmpty
      ? undefined
      : new IgnoredWords({ ignored: [this.checkout, [...this.files.keys()]], tracked: [this.root, tracked] });
  }

  get isEmpty(): boolean {
    return this.files.size === 0;
  }

  /** Changes when the files do. */
  get key(): string {
    return shortHash(
      [...this.files].map(([file, { size, mtimeMs }]) => [file, size, mtimeMs]),
      32,
    );
  }

  /** The clone must have just been reset, so that no script has left a link where a file is written. */
  async copy(): Promise<void> {
    for (const folder of unique([...this.files.keys()].map((file) => path.posix.dirname(file))))
      await mkdir(path.join(this.root, folder), { recursive: true });
    for (const file of this.files.keys()) {
      const [from, to] = [this.checkout, this.root].map((home) => path.join(home, file)) as [string, string];
      await copyFile(from, to, constants.COPYFILE_FICLONE).catch((error: unknown) => {
        if (!isOutOfReach(error)) throw error;
      });
    }
  }
}
