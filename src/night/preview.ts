import { mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Engine } from '../engine/engine.js';
import { scan } from '../engine/scan.js';
import type { Checkout } from '../git/checkout.js';
import { outlookOf, type Outlook } from '../report/outlook.js';
import type { Finding } from '../result/finding.js';
import { NONE_ACCEPTED, type Proposal } from '../result/proposal.js';
import { namesRule } from '../result/rule-names.js';
import { isDebt } from '../result/silencing.js';
import { configuredAcceptances } from '../setup/judge-options.js';
import { openRepo, type Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { openToolchain, type Toolchain } from '../setup/toolchain.js';
import { entriesOf, readSuppressions } from '../sources/suppressions.js';
import { Deadline } from '../system/deadline.js';
import { chooseFiles } from './choose-files.js';

/** A person is waiting, so a large repo gets an estimate from a part of it. */
const TRIAL_SCAN_MS = 90_000;
const TRIAL_FIX_MS = 30_000;
/** A trial says how much of the debt can be fixed in all, not in one night. */
const NO_LINE_LIMITS = { changedLinesPerNight: Infinity, changedLinesPerDraft: Infinity };

/** A look at a repo as a night would see it, for `init` and `doctor`. It works in a temporary folder and keeps no fix. */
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
      { ...repo, settings: { ...repo.settings, rules, limits: { ...repo.settings.limits, ...NO_LINE_LIMITS } } },
      { commit: repo.baseCommit, tracked: this.tracked, files: (await this.files(true)).files },
    );
    return use(toolchain).finally(toolchain.close);
  }

  /** Tries one night's fixes on these files, with no model and no checks. `isWhole` is false if some were not linted. */
  async tryFixes(
    files: string[],
    tools: Toolchain,
  ): Promise<{ outlook: Outlook; proposals: Proposal[]; linted: number; isWhole: boolean }> {
    const { workspace } = tools;
    const { findings, isUnfinished } = await scan(tools, files, this.request.progress, new Deadline(TRIAL_SCAN_MS));
    const linted = workspace.fileNames.length;
    const engine = new Engine({ ...this.request, noModel: true }, this.repo, tools, () => undefined, {
      acceptances: { ...NONE_ACCEPTED, configured: configuredAcceptances(this.repo.settings) },
    });
    const deadline = new Deadline(TRIAL_FIX_MS);
    await engine.fixWithoutModel({ findings, deadline }, deadline);
    await engine.tryProposals(findings, new Deadline(TRIAL_FIX_MS));
    return { outlook: outlookOf(engine.report(findings)), proposals: engine.proposals, linted, isWhole: !isUnfinished };
  }

  /** The findings in these files that a night would try to fix. */
  async openFindings(files: string[], tools: Toolchain): Promise<Finding[]> {
    const { flagOnlyRules } = tools.workspace.settings;
    const { findings } = await scan(tools, files, this.request.progress);
    return findings.filter(isDebt).filter(({ skipReason, ruleId }) => !skipReason && !namesRule(flagOnlyRules, ruleId));
  }
}
