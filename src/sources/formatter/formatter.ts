import type { Worker } from '../../system/worker.js';
import type { LintReply } from '../lint-cache.js';
import { packageAbove } from '../repo-packages.js';
import { startChild, whenIdle, type LintSite } from '../source.js';

export interface FormatRequest {
  root: string;
  file: string;
  text: string;
}

/** The repo's Prettier. */
export class Formatter {
  private readonly worker: Worker<FormatRequest, unknown>;
  /** How many questions the child failed to answer. */
  toolFailures = 0;

  constructor(private readonly site: LintSite) {
    this.worker = startChild('dist/src/sources/formatter/child.js', site);
  }

  /** Returns `undefined` where the repo has no Prettier, or it ignores the file or cannot format it. */
  async format(file: string, text: string): Promise<string | undefined> {
    const { site } = this;
    if (!packageAbove(site.root, file, 'prettier')) return undefined;
    const request = { root: site.root, file, text };
    const ask = async (): Promise<LintReply<string | null>> =>
      (await whenIdle(site, () => this.worker.ask(request))) as LintReply<string | null>;
    try {
      return (site.lintCache ? await site.lintCache.answer(request, '', ask) : (await ask()).result) ?? undefined;
    } catch {
      this.toolFailures += 1;
      return undefined;
    }
  }

  close(): Promise<void> {
    return this.worker.close();
  }
}
