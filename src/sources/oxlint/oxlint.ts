import type { Worker } from '../../system/worker.js';
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { messageOf, RunError } from '../../system/errors.js';
import type { LintReply } from '../lint-cache.js';
import {
  startChild,
  whenIdle,
  type FindingSource,
  type LintOutcome,
  type LintSite,
  type ShownTexts,
} from '../source.js';
import { homeFor, oxlintHomes, type OxlintHome } from './homes.js';
import type { OxlintRequest } from './repo-oxlint.js';

/** The repo's oxlint. Its child starts with the first question that no earlier night has answered. */
export class Oxlint implements FindingSource {
  readonly name = 'oxlint';
  readonly notes = [];
  readonly isTyped: boolean;
  broken: RunError | undefined;
  toolFailures = 0;
  private readonly worker: Worker<OxlintRequest, unknown>;
  /** In the sandbox, the child has a folder of its own by this name. */
  private readonly view = path.join(os.tmpdir(), `nightmend-oxlint-${randomUUID()}`);

  private constructor(
    private readonly site: LintSite,
    private readonly homes: OxlintHome[],
  ) {
    this.worker = startChild('dist/src/sources/oxlint/child.js', site);
    this.isTyped = homes.some(({ isTypeAware }) => isTypeAware);
  }

  /** Returns `undefined` for a repo that does not use oxlint. */
  static open(site: LintSite): Oxlint | undefined {
    const homes = oxlintHomes(site.root, site.tracked);
    return homes.length > 0 ? new Oxlint(site, homes) : undefined;
  }

  async lint(file: string, text: string, shown: ShownTexts, isOnlyCounted = false): Promise<LintOutcome> {
    const { root, lintCache } = this.site;
    const home = homeFor(this.homes, file);
    if (!home) return { kind: 'ignored' };
    const request = { root, home, file, text, isOnlyCounted };
    // oxlint does not say which files its plugins and its config read.
    const afresh = async (): Promise<LintReply<LintOutcome>> => {
      const texts = home.isTypeAware ? Object.fromEntries(shown.texts) : {};
      const result = await whenIdle(this.site, () => this.worker.ask({ ...request, view: this.view, shown: texts }));
      return { result: result as LintOutcome, sees: 'all' };
    };
    try {
      return lintCache
        ? await lintCache.answer(request, home.isTypeAware ? shown.stamp : '', afresh)
        : (await afresh()).result;
    } catch (error) {
      this.toolFailures += 1;
      const why = `oxlint could not lint ${file}: ${messageOf(error)}`;
      this.broken ??= new RunError(
        'eslint',
        why,
        "Run the repo's lint script in a fresh clone, and mend what it reports.",
      );
      return { kind: 'failed', why };
    }
  }

  async ignores(file: string): Promise<boolean> {
    return (await this.lint(file, '', { texts: new Map(), stamp: '' })).kind === 'ignored';
  }

  /** It has listed the files, and found which of them are clean. */
  remembers(): boolean {
    return true;
  }

  async close(): Promise<void> {
    await this.worker.close();
    await rm(this.view, { recursive: true, force: true });
  }
}
