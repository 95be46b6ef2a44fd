import type { Edit } from '../syntax/edits.js';
import type { Fix, PlainFinding, TrackedFile } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Basis } from '../linter/lint-cache.js';
import type { Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import { shortHash } from '../system/hash.js';
import { fixWithoutModel } from './without-model.js';

/** All that the judge decided about one file's fixes by ESLint and the recipes. */
interface Verdicts {
  basis: Basis;
  accepted: [Fix, Edit[]][];
  refused: [key: string, Refusal][];
  left: PlainFinding[];
  turnedAway: boolean;
}

/**
 * `fixWithoutModel`, but for a file that an earlier run judged under the same rules and with the same room. That one
 * gets the same verdicts without being parsed.
 */
export class Replay {
  private readonly rules: string;

  constructor(private readonly workspace: Workspace) {
    const { court } = workspace;
    const tools = { linter: undefined, grader: undefined, budget: undefined };
    this.rules = shortHash({ ...court, ...tools, declined: [...court.declined].sort() }, 32);
  }

  /** A tool that timed out or crashed may answer the next time. */
  private get mishaps(): number {
    const { linter, grader } = this.workspace.court;
    return linter.mishaps + grader.mishaps;
  }

  private isUntried({ initial, findings }: TrackedFile): boolean {
    return initial.length > 0 && findings === initial && !initial.some(({ key }) => this.workspace.refusals.has(key));
  }

  private apply(file: TrackedFile, { accepted, refused, left, turnedAway }: Verdicts): void {
    const { workspace } = this;
    for (const [fix, edits] of accepted) workspace.accept(fix, edits);
    for (const [key, refusal] of refused) workspace.flag(key, refusal);
    file.moveTo(file.weave.render(), left);
    workspace.court.budget.turnedAway ||= turnedAway;
  }

  async fix(name: string, deadline: Deadline): Promise<void> {
    const { workspace } = this;
    const { budget, linter } = workspace.court;
    const file = workspace.files.get(name);
    if (!file || budget.exhausted || deadline.passed || !this.isUntried(file))
      return fixWithoutModel(workspace, name, { deadline });
    const { room, turnedAway, isAmple } = budget;
    const { known, keep } = workspace.memo.at<Verdicts>(
      'verdicts',
      this.rules,
      file.fingerprint,
      file.bom,
      room,
      turnedAway,
    );
    if (known && linter.holds(known.basis)) return this.apply(file, known);

    const { mishaps } = this;
    await fixWithoutModel(workspace, name, { deadline });
    const basis = linter.basisOf(name);
    // With ample room, other files are worked on meanwhile, and may be what used it up.
    if (!basis || deadline.passed || this.mishaps > mishaps || (isAmple && !budget.isAmple)) return;
    keep({
      basis,
      accepted: workspace.fixes.filter((fix) => fix.file === name).map((fix) => [fix, file.weave.editsOf(fix)]),
      refused: file.initial.flatMap(({ key }) =>
        workspace.refusals.has(key) ? [[key, workspace.refusals.get(key)!] as [string, Refusal]] : [],
      ),
      left: file.findings,
      turnedAway: budget.turnedAway,
    });
  }
}
