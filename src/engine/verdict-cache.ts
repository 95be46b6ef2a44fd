import type { Edit } from '../syntax/edits.js';
import type { Fix, PlainFinding, TrackedFile } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CacheStamp } from '../linter/lint-cache.js';
import type { Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import { shortHash } from '../system/hash.js';
import { fixWithoutModel } from './without-model.js';

/** All that the judge decided about one file's fixes by ESLint and the recipes. */
interface Verdicts {
  cacheStamp: CacheStamp;
  accepted: [Fix, Edit[]][];
  refused: [key: string, Refusal][];
  left: PlainFinding[];
  hasRejected: boolean;
}

/**
 * `fixWithoutModel`, but for a file that an earlier run judged under the same rules and with the same room. That one
 * gets the same verdicts without being parsed.
 */
export class VerdictCache {
  private readonly rules: string;

  constructor(private readonly workspace: Workspace) {
    const { judgeContext } = workspace;
    const tools = { linter: undefined, grader: undefined, budget: undefined };
    this.rules = shortHash({ ...judgeContext, ...tools, declined: [...judgeContext.declined].sort() }, 32);
  }

  /** A tool that timed out or crashed may answer the next time. */
  private get toolFailures(): number {
    const { linter, grader } = this.workspace.judgeContext;
    return linter.toolFailures + grader.toolFailures;
  }

  private isUntried({ initial, findings }: TrackedFile): boolean {
    return initial.length > 0 && findings === initial && !initial.some(({ key }) => this.workspace.refusals.has(key));
  }

  private apply(file: TrackedFile, { accepted, refused, left, hasRejected }: Verdicts): void {
    const { workspace } = this;
    for (const [fix, edits] of accepted) workspace.accept(fix, edits);
    for (const [key, refusal] of refused) workspace.flag(key, refusal);
    file.moveTo(file.history.render(), left);
    workspace.judgeContext.budget.hasRejected ||= hasRejected;
  }

  async fix(name: string, deadline: Deadline): Promise<void> {
    const { workspace } = this;
    const { budget, linter } = workspace.judgeContext;
    const file = workspace.files.get(name);
    if (!file || budget.exhausted || deadline.passed || !this.isUntried(file))
      return fixWithoutModel(workspace, name, { deadline });
    const { room, hasRejected, isAmple } = budget;
    const { known, keep } = workspace.cache.at<Verdicts>(
      'verdicts',
      this.rules,
      file.fingerprint,
      file.bom,
      room,
      hasRejected,
    );
    if (known && linter.isFresh(known.cacheStamp)) return this.apply(file, known);

    const { toolFailures } = this;
    await fixWithoutModel(workspace, name, { deadline });
    const cacheStamp = linter.cacheStampOf(name);
    // With ample room, other files are worked on meanwhile, and may be what used it up.
    if (!cacheStamp || deadline.passed || this.toolFailures > toolFailures || (isAmple && !budget.isAmple)) return;
    keep({
      cacheStamp,
      accepted: workspace.fixes.filter((fix) => fix.file === name).map((fix) => [fix, file.history.editsOf(fix)]),
      refused: file.initial.flatMap(({ key }) =>
        workspace.refusals.has(key) ? [[key, workspace.refusals.get(key)!] as [string, Refusal]] : [],
      ),
      left: file.findings,
      hasRejected: budget.hasRejected,
    });
  }
}
