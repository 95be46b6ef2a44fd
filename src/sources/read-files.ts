import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '../system/files.js';
import { isLintSetting, SEEN } from './lint-cache.js';

type Use = 'content' | 'exists' | 'names' | 'anything';

const USES: [RegExp, Use][] = [
  [/^(readFile|open|createReadStream)(Sync)?$/, 'content'],
  [/^(exists|access|l?stat)(Sync)?$/, 'exists'],
  [/^(readdir|opendir)(Sync)?$/, 'names'],
  [/^(glob|spawn|exec|execFile|fork)(Sync)?$/, 'anything'],
];
/** Past this many, listing them with every answer costs more than it saves. */
const MAX_SEEN = 1000;

/** What a config or a plugin reads of the repo as data, such as a `rules.json`. Node tells nobody, so its functions are wrapped. */
export class ReadFiles {
  private readonly seen = new Set<string>();
  private readonly handled = new Set<string>();
  private uses: [Use, string][] | undefined;
  private seesAll = false;

  constructor() {
    for (const module of [fs, fs.promises, childProcess] as unknown as Record<string, () => unknown>[])
      for (const name of Object.keys(module)) {
        const use = USES.find(([pattern]) => pattern.test(name))?.[1];
        if (!use || typeof module[name] !== 'function') continue;
        module[name] = new Proxy(module[name], {
          apply: (original, self, args: unknown[]): unknown => {
            const place = args[0] instanceof URL && args[0].protocol === 'file:' ? fileURLToPath(args[0]) : args[0];
            if (typeof place === 'string' || Buffer.isBuffer(place))
              this.uses?.push([use, path.resolve(String(place))]);
            return Reflect.apply(original, self, args);
          },
        });
      }
    syncBuiltinESMExports();
  }

  /** Records what `work` reads, if its result `counts`. What a config has read once, it may remember for every file. */
  async during<Result>(
    root: string,
    work: () => Promise<Result>,
    counts: (result: Result) => boolean = () => true,
  ): Promise<Result> {
    const uses: [Use, string][] = (this.uses = []);
    let isCounted = true;
    try {
      const result = await work();
      isCounted = counts(result);
      return result;
    } finally {
      this.uses = undefined;
      if (isCounted) for (const [use, place] of uses) this.note(root, use, place);
    }
  }

  private note(root: string, use: Use, place: string): void {
    if (use === 'anything') this.seesAll = true;
    if (!isInside(root, place) || this.handled.has(use + place)) return;
    this.handled.add(use + place);
    const isThere = fs.existsSync(place);
    // A workspace's own package is reached through a link in node_modules.
    for (const own of new Set([place, isThere ? fs.realpathSync.native(place) : place])) {
      const file = path.relative(root, own);
      if (!isInside(root, own) || /(^|\/)(node_modules|\.git)(\/|$)/.test(file)) continue;
      if (use === 'names') this.seen.add(SEEN.namesUnder + file);
      else if (use === 'content' && isThere) this.seen.add(file);
      // Every answer rests on the settings anyway, and tools look for dozens of them in each folder.
      else if (file && !isLintSetting(file)) this.seen.add(SEEN.exists + file);
    }
  }

  get all(): string[] | 'all' {
    return this.seesAll || this.seen.size > MAX_SEEN ? 'all' : [...this.seen];
  }
}
