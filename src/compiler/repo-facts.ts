import path from 'node:path';
import { foldersAbove } from '../system/files.js';
import { parseJson } from '../system/json.js';
import type { CompilerSetUp } from './protocol.js';
import { ts } from './typescript.js';

interface Manifest {
  name?: string;
  private?: boolean;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  [field: string]: unknown;
}

const dependenciesOf = ({ dependencies, devDependencies }: Manifest): string[] =>
  Object.keys({ ...dependencies, ...devDependencies });

/** What the repo's list of files and its package.json files say. Files are named from the repo's root. */
export class RepoFacts {
  readonly root: string;
  readonly tracked: ReadonlySet<string>;
  private readonly manifests = new Map<string, Manifest | undefined>();
  private dependedOn: Set<string> | undefined;

  constructor(
    { root, files }: CompilerSetUp,
    /** The absolute paths of files that the compiler is not shown. */
    readonly tooDeep: ReadonlySet<string>,
  ) {
    this.root = root;
    this.tracked = new Set(files);
  }

  private manifest(file: string): Manifest | undefined {
    if (!this.manifests.has(file))
      this.manifests.set(
        file,
        (parseJson(ts.sys.readFile(path.join(this.root, file)) ?? '') ?? undefined) as Manifest | undefined,
      );
    return this.manifests.get(file);
  }

  /** The package.json of an installed package, as a file finds it. */
  installed(name: string, from: string): Manifest | undefined {
    return foldersAbove(from)
      .map((folder) => this.manifest(`${folder}/node_modules/${name}/package.json`))
      .find(Boolean);
  }

  /** The dependencies of the packages around a file. */
  dependenciesAt(file: string): string[] {
    return foldersAbove(file).flatMap((folder) => dependenciesOf(this.manifest(`${folder}/package.json`) ?? {}));
  }

  private isDependedOn(name: string): boolean {
    this.dependedOn ??= new Set(
      [...this.tracked]
        .filter((file) => path.basename(file) === 'package.json')
        .flatMap((file) => dependenciesOf(this.manifest(file) ?? {})),
    );
    return this.dependedOn.has(name);
  }

  /** Whether other packages may use this file's exports. Their code is in no program here, or sees only a build. */
  isInLibrary(file: string): boolean {
    for (const folder of foldersAbove(file)) {
      const has = (name: string): boolean => this.tracked.has(path.posix.join(folder, name));
      const manifest = this.manifest(`${folder}/package.json`) ?? {};
      const { name, types, typings, exports, main, module, files, publishConfig, peerDependencies } = manifest;
      const forDeno = has('deno.json') && this.manifest(`${folder}/deno.json`)?.exports;
      if (types ?? typings ?? exports ?? (forDeno || has('jsr.json') || has('ng-package.json'))) return true;
      // One without a name may only say what kind of module the folder holds.
      if (!name && !manifest.private) continue;
      const isApp = manifest.private ?? manifest.devDependencies?.electron;
      return (
        this.isDependedOn(name ?? '') ||
        (!isApp && Boolean(main ?? module ?? files ?? publishConfig ?? peerDependencies))
      );
    }
    return false;
  }
}
