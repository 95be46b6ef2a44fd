import { hash } from 'node:crypto';
import type { Rules } from '../config/schema.js';
import type { DiskCache } from '../system/disk-cache.js';
import { shortHash } from '../system/hash.js';

/** What ESLint, Prettier and their plugins read without loading it as code. */
const SETTINGS =
  /(^|\/)(\.[^/]+|[^/]*(eslint|oxlint|prettier)[^/]*|package\.(json|yaml)|[jt]sconfig[^/]*\.json|[^/]*\.config\.\w+|browserslist)$/i;

export function isLintSetting(file: string): boolean {
  return SETTINGS.test(file) && !file.endsWith('suppressions.json');
}

/** Whether an entry of an answer's `sees` stands for this file. */
export function standsFor(seen: string, file: string): boolean {
  const place = seen.slice(seen.indexOf(':') + 1);
  if (seen.startsWith(SEEN.contentsEndingIn)) return file.endsWith(place) && !file.endsWith('suppressions.json');
  if (seen.startsWith(SEEN.namesUnder)) return place === '' || file.startsWith(`${place}/`);
  return seen.startsWith(SEEN.exists) ? file === place || file.startsWith(`${place}/`) : file === seen;
}

type LintDependencies = LintReply<unknown>['sees'];

export interface CacheStamp {
  dependencies: LintDependencies[];
  stamp: string;
}

/** Lint results from earlier nights, which hold while the file, the config, the tools and what the rules see are the same. */
export class LintCache {
  /** Some answer was not in the cache. */
  hasMissed = false;
  private readonly settings: string;
  private readonly stamps = new Map<string, string>();
  private readonly states = new Map<string, unknown>();
  /** What the answers about each file saw. */
  private readonly dependencies = new Map<string, Map<string, LintDependencies>>();

  /** `blobs` has the content hash of every tracked file, and `dependencies` changes with the installed packages. */
  constructor(
    private readonly cache: DiskCache,
    private readonly blobs: ReadonlyMap<string, { mode: string; sha: string }>,
    dependencies: string,
  ) {
    const settings = [...blobs].filter(([file, { mode }]) => mode === '160000' || isLintSetting(file));
    this.settings = shortHash([dependencies, settings, process.env.CI, process.env.NODE_ENV], 32);
  }

  private stateOf(seen: string): unknown {
    if (!seen.startsWith('\0')) return this.blobs.get(seen);
    if (!this.states.has(seen)) {
      const files = [...this.blobs].filter(([file]) => standsFor(seen, file));
      const names = files.map(([file]) => file);
      this.states.set(
        seen,
        seen.startsWith(SEEN.exists)
          ? files.length > 0
          : shortHash(seen.startsWith(SEEN.namesUnder) ? names : files, 32),
      );
    }
    return this.states.get(seen);
  }

  private stampOf(sees: LintDependencies): string {
    const key = String(sees);
    if (!this.stamps.has(key)) {
      // A file that git does not hold was generated, from any of those that it does.
      const blobs = sees === 'all' ? [undefined] : sees.map((seen) => this.stateOf(seen));
      this.stamps.set(key, shortHash(blobs.includes(undefined) ? [...this.blobs] : blobs, 32));
    }
    return this.stamps.get(key)!;
  }

  /** `shown` stands for the texts that typed rules see in place of those on disk. */
  async answer<Result>(
    request: { file: string; text: string },
    shown: string,
    ask: () => Promise<LintReply<Result>>,
  ): Promise<Result> {
    // Hashing the text by itself spares writing all of a repo's source out as JSON.
    const key = { ...request, text: hash('sha256', request.text) };
    const slotFor = (others: string): ReturnType<typeof this.cache.at<LintReply<Result> & { stamp: string }>> =>
      this.cache.at(this.settings, key, others);
    const isFresh = (reply: (LintReply<Result> & { stamp: string }) | undefined): boolean =>
      reply?.stamp === this.stampOf(reply?.sees ?? []);
    const local = slotFor('').known;
    const known = [local?.sees === 'all' ? undefined : local, slotFor(shown).known].find(isFresh);
    this.hasMissed ||= !known;
    const reply = known ?? (await ask());
    if (!known) slotFor(reply.sees === 'all' ? shown : '').keep({ ...reply, stamp: this.stampOf(reply.sees) });
    const dependencies = this.dependencies.get(request.file) ?? new Map<string, LintDependencies>();
    this.dependencies.set(request.file, dependencies.set(String(reply.sees), reply.sees));
    return reply.result;
  }

  private stampOfAll(dependencies: LintDependencies[], rules: Rules): string {
    return shortHash([this.settings, rules, dependencies.map((sees) => this.stampOf(sees))], 32);
  }

  /** What the answers about some files have rested on, besides their texts. */
  cacheStampOf(files: string[], rules: Rules): CacheStamp {
    const dependencies = [...new Map(files.flatMap((file) => [...(this.dependencies.get(file) ?? [])])).values()];
    return { dependencies, stamp: this.stampOfAll(dependencies, rules) };
  }

  isFresh({ dependencies, stamp }: CacheStamp, rules: Rules): boolean {
    return stamp === this.stampOfAll(dependencies, rules);
  }
}

/** Prefixes in `sees`, for what is not one file's content. */
export const SEEN = { exists: '\0exists:', namesUnder: '\0names:', contentsEndingIn: '\0contents:' };

export interface LintReply<Result> {
  result: Result;
  /** The repo's other files that the result depends on: those that its config loads or reads (see `SEEN`), or, as for typed rules, all. */
  sees: string[] | 'all';
  /** The child holds the programs of many packages, and a new one would need far less memory. */
  isBloated?: boolean;
}
