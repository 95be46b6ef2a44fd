import { reversingEdits } from '../draft/revert/reverse-commit.js';
import type { StandingChange } from '../draft/revert/standing-changes.js';
import { dropOffenders, type Verification } from '../engine/bisect.js';
import { remake, stillStanding, type Remade } from '../engine/remake.js';
import { kindOf } from '../kinds/all-kinds.js';
import type { Finding } from '../result/finding.js';
import type { EarlierFix } from '../result/fix.js';
import type { Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { Workspace } from '../workspace/workspace.js';

const MISPLACED = 'git merges a fix of this file into other code that looks alike.';

/** A draft's changes, remade in a workspace that has the merged code without them. */
export class StandingFixes {
  private remade: Remade = new Map();

  constructor(
    private readonly workspace: Workspace,
    private readonly earlier: Map<StandingChange, EarlierFix>,
    /** The text of each file with every change in it. */
    private readonly merged: Map<string, string>,
    private readonly deadline: Deadline,
  ) {}

  private holds(change: StandingChange): boolean {
    return this.remade.has(this.earlier.get(change)!);
  }

  private whyStale(change: StandingChange): string {
    const { workspace } = this;
    const { file, findings } = this.earlier.get(change)!;
    if (change.isMisplaced) return MISPLACED;
    if (findings.length === 0) return 'The linter does not report this finding in the merged code.';
    const own = workspace.file(file)!.findings.filter(({ id }) => findings.includes(id));
    const whyFenced = ({ start }: Finding): Refusal | undefined =>
      kindOf(change.fixes[0]!).checkSpans(
        workspace.stateOf(file).source,
        [{ start, end: start + 1 }],
        workspace.settings,
      );
    const refusal = own.map((finding) => workspace.refusalOf(finding.id) ?? whyFenced(finding)).find(Boolean);
    return refusal?.detail ?? 'It cannot be made in the same way on the merged code.';
  }

  /** The changes that no longer hold, and why. */
  get stale(): Map<StandingChange, string> {
    return new Map(
      [...this.earlier.keys()].filter((change) => !this.holds(change)).map((change) => [change, this.whyStale(change)]),
    );
  }

  /** Forgets these changes and each that has lost a fix, and drops each fix that stands for no change. */
  private async settle(failed: StandingChange[] = []): Promise<void> {
    const { workspace } = this;
    for (const change of failed) this.remade.delete(this.earlier.get(change)!);
    this.remade = stillStanding(workspace, this.remade);
    const owned = new Set([...this.remade.values()].flat());
    const strays = workspace.fixes.filter((fix) => !owned.has(fix));
    if (strays.length === 0) return;
    await workspace.drop(strays);
    return this.settle();
  }

  /** Where every change to a file holds, the text that was judged must be the text that would be merged. */
  private madeAnotherWay(file: string): StandingChange[] {
    const own = [...this.earlier.keys()].filter(({ texts }) => texts.has(file));
    const { bom = '', text = '' } = this.workspace.file(file) ?? {};
    // No tool writes what a person added to a change, so there it is enough that its findings can be fixed.
    if (bom + text === this.merged.get(file) || own.some((change) => change.isPersons || !this.holds(change)))
      return [];
    const others = own.filter(({ texts }) => !reversingEdits(texts.get(file)!, bom + text)?.wasIntact);
    return others.length > 0 ? others : own;
  }

  async judge(): Promise<void> {
    const { workspace, earlier, deadline } = this;
    const placed = [...earlier].filter(([change]) => !change.isMisplaced);
    this.remade = await remake(
      workspace,
      placed.map(([, fix]) => fix),
      { deadline, isInDraft: true },
    );
    const isPartial = ([, { file, findings }]: (typeof placed)[number]): boolean =>
      workspace.file(file)?.findings.some(({ id }) => findings.includes(id)) ?? false;
    await this.settle(placed.filter(isPartial).map(([change]) => change));
    await this.settle([...this.merged.keys()].flatMap((file) => this.madeAnotherWay(file)));
  }

  /** Drops the changes that make a check fail which passes without them. */
  async check({ checks, announce }: Pick<Verification, 'checks' | 'announce'>): Promise<void> {
    const { workspace, deadline } = this;
    for (let checked = -1; checked !== workspace.fixes.length; await this.settle()) {
      await dropOffenders({ workspace, checks, deadline, announce, isFinal: true });
      checked = workspace.fixes.length;
    }
  }
}
