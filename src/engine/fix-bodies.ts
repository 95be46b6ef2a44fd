import type { ChangeSet, FileState, Verdict } from '../changes/change-set.js';
import { fenceOfFinding } from '../changes/fence.js';
import { belongsTo, type FixStage } from '../recipes/propose.js';
import type { Finding, FindingId } from '../result/finding.js';
import { functionsOverlap, TOP_LEVEL } from '../syntax/functions.js';
import { groupBy } from '../system/lists.js';
import { OUT_OF_ROOM, type FixOptions } from '../workspace/budget.js';
import type { OpenFile } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { combine, groupByStatement, proposeForGroup } from './finding-groups.js';

/** With more statements than this to fix for one rule, a function is judged once for all, and they make one fix. */
const MAX_JUDGED_SINGLY = 8;

/** Whether a finding may be worked on at all: it is inside the fence, and nobody declined its fix. */
function isOpenToFix(workspace: Workspace, { source }: FileState, finding: Finding): boolean {
  return !workspace.isDeclined(finding) && fenceOfFinding(source, finding, workspace.settings).kind === 'open';
}

/** Each function takes its rules in the order of the commits. Functions need not wait for each other, which saves lint runs. */
function nextUp(groups: Finding[][]): Finding[][][] {
  const open = groups.flat();
  const pathOf = (finding: Finding): string => finding.function ?? TOP_LEVEL;
  const firstRules = new Map<string, string>();
  for (const finding of open) {
    const known = firstRules.get(pathOf(finding));
    if (known === undefined || finding.ruleId < known) firstRules.set(pathOf(finding), finding.ruleId);
  }
  const firsts = [...firstRules];
  const waits = (finding: Finding): boolean =>
    firsts.some(([path, ruleId]) => ruleId < finding.ruleId && functionsOverlap(path, pathOf(finding)));
  // The last first: of findings that are alike, those that are left then keep their ids.
  const ready = groups.filter(([first]) => !waits(first!)).reverse();
  return [...groupBy(ready, ([first]) => pathOf(first!)).values()];
}

/** The edits of one stage for one file, a few at a time: each round has at most one for each function. */
class FileRounds {
  /** How many of a finding's candidates were refused. */
  private readonly tried = new Map<FindingId, number>();
  private readonly spent = new Set<FindingId>();
  /** With how many statements a finding's was last refused. */
  private readonly refusedAmong = new Map<FindingId, number>();
  /** For each change set, the statements' findings that it is for. */
  private readonly offered = new Map<ChangeSet, Finding[][]>();
  private fixedSinceRefusal = false;
  private isSecondLook = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly file: OpenFile,
    private readonly stage: FixStage,
    private readonly options: FixOptions,
  ) {}

  private isWanted({ id }: Finding): boolean {
    return !this.spent.has(id) && (this.options.only?.has(id) ?? true);
  }

  get due(): Finding[] {
    return this.file.findings.filter(
      (finding) => belongsTo(this.stage, this.workspace.settings, finding) && this.isWanted(finding),
    );
  }

  private openGroups(): Finding[][] {
    const { workspace, due } = this;
    if (due.length === 0) return [];
    const state = workspace.stateOf(this.file.name);
    const rules = new Set(due.map(({ ruleId }) => ruleId));
    const wanted = state.findings.filter(
      (finding) => rules.has(finding.ruleId) && this.isWanted(finding) && isOpenToFix(workspace, state, finding),
    );
    return groupByStatement(state, wanted).filter((group) => group.some((finding) => due.includes(finding)));
  }

  /** One fix can clear the way for another that would have added a finding. Says whether there is any such. */
  private takeSecondLook(): boolean {
    const retry = [...this.tried.keys()].filter((id) => this.workspace.refusalOf(id)?.reason === 'adds-finding');
    if (this.isSecondLook || !this.fixedSinceRefusal || retry.length === 0) return false;
    for (const id of retry) for (const record of [this.tried, this.spent]) record.delete(id);
    return (this.isSecondLook = true);
  }

  /** The change set for some statements of one function. */
  private offer(groups: Finding[][]): void {
    const { workspace, stage, tried } = this;
    const state = workspace.stateOf(this.file.name);
    const lastSize = this.refusedAmong.get(groups[0]![0]!.id);
    const size = lastSize ? Math.ceil(lastSize / 2) : groups.length > MAX_JUDGED_SINGLY ? groups.length : 1;
    const parts = new Map<ChangeSet, Finding[]>();
    for (const group of groups) {
      const next = proposeForGroup(workspace.settings, state, group, stage, tried.get(group[0]!.id) ?? 0);
      if (!next || next.kind === 'refused') {
        for (const { id } of group) this.spent.add(id);
        if (next) for (const { id } of group) workspace.flag(id, next);
        continue;
      }
      const [lead = next] = parts.keys();
      if (next.tool === lead.tool) parts.set(next, group);
      if (parts.size >= size) break;
    }
    const [first] = parts.keys();
    if (!first) return;
    const whole = parts.size > 1 ? combine([...parts.keys()], [...parts.values()].flat(), workspace.settings) : first;
    this.offered.set({ ...whole, isInDraft: this.options.isInDraft }, [...parts.values()]);
  }

  /** Empty once the file is done. */
  next(): ChangeSet[] {
    this.offered.clear();
    while (this.offered.size === 0) {
      const open = this.openGroups();
      if (open.length === 0 && !this.takeSecondLook()) break;
      for (const groups of nextUp(open)) this.offer(groups);
    }
    return [...this.offered.keys()];
  }

  note(verdicts: Map<ChangeSet, Verdict>): void {
    for (const [changeSet, groups] of this.offered) {
      const verdict = verdicts.get(changeSet);
      if (verdict?.kind === 'accepted') this.fixedSinceRefusal ||= this.tried.size > 0;
      if (verdict?.kind !== 'refused') continue;
      for (const { id } of groups.flat()) {
        this.refusedAmong.set(id, groups.length);
        if (groups.length > 1) continue;
        this.tried.set(id, (this.tried.get(id) ?? 0) + 1);
        this.workspace.flag(id, verdict);
      }
    }
  }
}

/** Offers the judge every edit of some stages, for files of one project. The files share each round's check of types. */
export async function fixBodies(
  workspace: Workspace,
  names: string[],
  options: FixOptions,
  stages: FixStage[] = ['fixers', 'recipes'],
): Promise<void> {
  const files = names.flatMap((name) => workspace.file(name) ?? []).filter(({ unmeasured }) => !unmeasured);
  for (const stage of stages) {
    let open = files.map((file) => new FileRounds(workspace, file, stage, options));
    // Asked before a file is parsed, since most of a large repo's files come after the limit.
    while (open.length > 0 && !options.deadline.passed && (options.isInDraft || !workspace.room.exhausted)) {
      const round = open.map((file) => file.next());
      open = open.filter((_, index) => round[index]!.length > 0);
      const verdicts = open.length > 0 ? await workspace.submit(round.flat()) : new Map();
      for (const file of open) file.note(verdicts);
    }
    for (const { id } of open.flatMap(({ due }) => due)) workspace.flag(id, OUT_OF_ROOM);
  }
}
