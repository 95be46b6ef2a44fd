import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import type { TemplateCheck } from '../frameworks/checkers.js';
import type { DiskCache } from '../system/disk-cache.js';
import { foldersAbove, readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';
import type { Confine } from '../system/sandbox.js';
import { SMALL_YOUNG_GENERATION } from '../system/v8-flags.js';
import { Worker } from '../system/worker.js';
import type { CompilerRequest, CompilerSetUp, Operations } from './protocol.js';

const TIMEOUT_MS = 15 * 60_000;
const CONFIG_FILE = /(^|\/)(tsconfig[^/]*|[^/]*\.tsconfig|jsconfig)\.json$/;
/** TypeScript 7 has no JavaScript API, and Vue's language tools need 5 or later. */
const USABLE_VERSIONS = '5 - 6';

export interface CompilerOptions {
  root: string;
  /** The repo's files. */
  files: string[];
  confine?: Confine;
  /** The checks that will run on the fixes. */
  templateChecks?: TemplateCheck[];
  /** Blanks out what a message quotes from files that git ignores. */
  hideIgnored?(text: string): string;
  /** `stamp` changes with every file on disk and every installed package. */
  cache?: { store: DiskCache; stamp: string };
}

/** The repo's own TypeScript as a file finds it, or else ours, with the major version that it stands in for. */
function typeScriptFor(root: string, file: string): { program: string; standsInFor?: number } {
  const own = foldersAbove(file)
    .map((folder) => path.join(root, folder, 'node_modules/typescript'))
    .find((folder) => existsSync(folder));
  const { version = '' } = ((own && parseJson(readIfThere(`${own}/package.json`) ?? '')) ?? {}) as { version?: string };
  return own && satisfies(version, USABLE_VERSIONS, { includePrerelease: true })
    ? { program: realpathSync(own) }
    : {
        program: createRequire(import.meta.url).resolve('typescript'),
        standsInFor: Number.parseInt(version, 10) || undefined,
      };
}

/**
 * TypeScript's language services, one for each of the repo's projects. The repo's TypeScript is the repo's code, so it
 * runs in a confined child. That starts with the first question that no earlier night has answered.
 */
export class Compiler {
  /** By the path of their TypeScript. */
  private readonly workers = new Map<string, Worker<CompilerRequest, unknown>>();
  private readonly configs: string[];
  private readonly homes: Set<string>;
  private isPrepared = false;
  /** How many questions the child failed to answer. */
  toolFailures = 0;

  constructor(private readonly options: CompilerOptions) {
    this.configs = options.files.filter((file) => CONFIG_FILE.test(file) && !file.includes('node_modules/'));
    this.homes = new Set(this.configs.map((file) => path.posix.dirname(file)));
  }

  /** Changes with every file on disk and every installed package. */
  get stamp(): string | undefined {
    return this.options.cache?.stamp;
  }

  get hasProjects(): boolean {
    return this.configs.length > 0;
  }

  /** The nearest folder with a tsconfig. Questions about files of one such folder can share its programs. */
  homeOf(file: string): string | undefined {
    return foldersAbove(file).find((folder) => this.homes.has(folder));
  }

  private workerFor(file: string): Worker<CompilerRequest, unknown> {
    const { root, files, confine, templateChecks = [] } = this.options;
    const { program, standsInFor } = typeScriptFor(root, file);
    const key = `${program} ${standsInFor}`;
    if (!this.workers.has(key)) {
      const env = { PATH: process.env.PATH ?? '', NIGHTMEND_TYPESCRIPT: program };
      const setUp: CompilerSetUp = { root, files, configs: this.configs, standsInFor, templateChecks };
      const script = 'dist/src/compiler/child.js';
      this.workers.set(
        key,
        new Worker({ script, cwd: root, env, execArgv: SMALL_YOUNG_GENERATION, setUp, confine, timeoutMs: TIMEOUT_MS }),
      );
    }
    return this.workers.get(key)!;
  }

  /** `file` decides which TypeScript answers. */
  async ask<Op extends keyof Operations>(
    op: Op,
    file: string,
    request: Operations[Op]['request'],
  ): Promise<Operations[Op]['result']> {
    const { cache, templateChecks, hideIgnored = String } = this.options;
    const slot = cache?.store.at<Operations[Op]['result']>('compiler', cache.stamp, templateChecks, op, file, request);
    if (slot?.known) return slot.known;
    this.isPrepared = true;
    try {
      const answer = await this.workerFor(file).ask({ op, ...request } as CompilerRequest);
      // Types as the compiler prints them are in a refusal's detail, and in all of a description.
      const result = JSON.parse(JSON.stringify(answer), (key, value: unknown) =>
        typeof value === 'string' && (key === 'detail' || op === 'describe') ? hideIgnored(value) : value,
      ) as Operations[Op]['result'];
      return slot?.keep(result) ?? result;
    } catch (error) {
      this.toolFailures += 1;
      throw error;
    }
  }

  /** Starts the child and its first program, which can be built while ESLint is still at work on another core. */
  prepare(file: string): void {
    if (this.isPrepared || !this.hasProjects) return;
    this.isPrepared = true;
    // A child that fails here fails the first real question too, which reports it.
    this.workerFor(file)
      .ask({ op: 'prepare', file })
      .then((isBuilt) => (this.isPrepared = isBuilt as boolean))
      .catch(() => undefined);
  }

  /** Frees the memory of the projects that hold none of these files. */
  keepOnly(files: string[]): void {
    for (const worker of this.workers.values())
      if (worker.isRunning) worker.ask({ op: 'keep', files }).catch(() => undefined);
  }

  /** Frees the memory. A later question starts a new child. */
  async close(): Promise<void> {
    await Promise.all([...this.workers.values()].map((worker) => worker.close()));
  }
}
