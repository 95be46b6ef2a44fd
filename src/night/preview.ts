import { mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { openRepo, type Repo } from '../engine/open-repo.js';
import type { SweepRequest } from '../engine/request.js';
import { scan } from '../engine/scan.js';
import { openToolchain, type Toolchain } from '../engine/toolchain.js';
import type { Checkout } from '../git/checkout.js';
import { namesRule } from '../linter/rule-ids.js';
import type { Finding } from '../result/finding.js';
import { entriesOf, readSuppressions } from '../workspace/suppressions.js';
import { chooseFiles } from './choose-files.js';

/** A look at a repo as a night would see it, for `init` and `doctor`. It works in a temporary folder and fixes nothing. */
export class Preview {
  private constructor(
    private readonly request: SweepRequest,
    readonly repo: Repo,
    private readonly tracked: string[],
  ) {}

  static async of<Result>(
    given: SweepRequest,
    checkout: Checkout,
    look: (preview: Preview) => Promise<Result>,
  ): Promise<Result> {
    const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'nightmend-preview-')));
    try {
      const request = {
        ...given,
        dryRun: true,
        owner: { ...given.owner, home: { ...given.owner.home, cache: path.join(scratch, 'cache') } },
      };
      const repo = await openRepo(request, checkout, path.join(scratch, 'clone'));
      await repo.clone.reset(repo.baseCommit);
      return await look(new Preview(request, repo, await repo.clone.files(repo.baseCommit)));
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  files(all = false): ReturnType<typeof chooseFiles> {
    return chooseFiles(this.repo, { ...this.request, all }, { since: undefined, files: [] }, this.tracked);
  }

  /** How many findings the repo keeps in ESLint's bulk suppressions. */
  get suppressedCount(): number {
    const entries = readSuppressions(this.repo.clone.root, this.tracked).flatMap(entriesOf);
    return entries.reduce((sum, { count }) => sum + count, 0);
  }

  async withTools<Result>(use: (toolchain: Toolchain) => Promise<Result>, moreRules: string[] = []): Promise<Result> {
    const { repo } = this;
    const rules = {
      ...Object.fromEntries(moreRules.map((ruleId) => [ruleId, 'warn' as const])),
      ...repo.settings.rules,
    };
    const toolchain = await openToolchain(
      this.request,
      { ...repo, settings: { ...repo.settings, rules } },
      { commit: repo.baseCommit, tracked: this.tracked, files: (await this.files(true)).files },
    );
    return use(toolchain).finally(toolchain.close);
  }

  /** The findings in these files that a night would try to fix. */
  async openFindings(files: string[], tools: Toolchain): Promise<Finding[]> {
    const { flagOnlyRules } = tools.workspace.settings;
    const { findings } = await scan(tools, files, this.request.progress);
    return findings.filter(({ skipReason, ruleId }) => !skipReason && !namesRule(flagOnlyRules, ruleId));
  }
}
