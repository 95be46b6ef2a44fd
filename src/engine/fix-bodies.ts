import type { ChangeSet, FileState } from '../changes/change-set.js';
import { fenceOfFinding } from '../changes/fence.js';
import { belongsTo, type FixStage } from '../recipes/propose.js';
import type { Finding } from '../result/finding.js';
import { refuse } from '../result/reasons.js';
import { functionsOverlap, TOP_LEVEL } from '../syntax/functions.js';
import type { Deadline } from '../system/deadline.js';
import { groupBy } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import { combine, groupByStatement, proposeForGroup } from './finding-groups.js';

export interface FixOptions {
  deadline: Deadline;
  /** Limits the work to the findings with these ids. */
  only?: ReadonlySet<string>;
  isInDraft?: boolean;
}

export const OUT_OF_ROOM = refuse('over-limit', "Tonight's limit was reached first.", 'A later night will fix it.');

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

/** Offers the judge every edit of one stage for a file. */
export async function fixFile(
  workspace: Workspace,
  name: string,
  stage: FixStage,
  { deadline, only, isInDraft }: FixOptions,
): Promise<void> {
  const file = workspace.file(name);
  if (!file || file.unmeasured || !file.findings.some((finding) => belongsTo(stage, workspace.settings, finding)))
    return;
  /** How many of a finding's candidates were refused. */
  const tried = new Map<string, number>();
  const spent = new Set<string>();
  /** With how many statements a finding's was last refused. */
  const refusedAmong = new Map<string, number>();
  let fixedSinceRefusal = false;
  let isSecondLook = false;
  for (;;) {
    const isWanted = ({ id }: Finding): boolean => !spent.has(id) && (!only || only.has(id));
    const due = (finding: Finding): boolean => belongsTo(stage, workspace.settings, finding) && isWanted(finding);
    // Said before the file is parsed, since most of a large repo's files come after the limit.
    if (deadline.passed || (workspace.room.exhausted && !isInDraft))
      return file.findings.filter(due).forEach(({ id }) => workspace.flag(id, OUT_OF_ROOM));
    const state = workspace.stateOf(name);
    const rules = new Set(state.findings.filter(due).map(({ ruleId }) => ruleId));
    const wanted = state.findings.filter(
      (finding) => rules.has(finding.ruleId) && isWanted(finding) && isOpenToFix(workspace, state, finding),
    );
    const open = groupByStatement(state, wanted).filter((group) => group.some(due));
    if (open.length === 0) {
      // One fix can clear the way for another that would have added a finding.
      const retry = [...tried.keys()].filter((id) => workspace.refusalOf(id)?.reason === 'adds-finding');
      if (isSecondLook || !fixedSinceRefusal || retry.length === 0) return;
      isSecondLook = true;
      for (const id of retry) for (const record of [tried, spent]) record.delete(id);
      continue;
    }

    /** For each proposal, the statements' findings that it is for. */
    const proposals = new Map<ChangeSet, Finding[][]>();
    for (const groups of nextUp(open)) {
      const lastSize = refusedAmong.get(groups[0]![0]!.id);
      const size = lastSize ? Math.ceil(lastSize / 2) : groups.length > MAX_JUDGED_SINGLY ? groups.length : 1;
      const parts = new Map<ChangeSet, Finding[]>();
      for (const group of groups) {
        const next = proposeForGroup(workspace.settings, state, group, stage, tried.get(group[0]!.id) ?? 0);
        if (!next || next.kind === 'refused') {
          for (const { id } of group) spent.add(id);
          if (next) for (const { id } of group) workspace.flag(id, next);
          continue;
        }
        const [lead = next] = parts.keys();
        if (next.tool === lead.tool) parts.set(next, group);
        if (parts.size >= size) break;
      }
      const [first] = parts.keys();
      if (!first) continue;
      const whole = parts.size > 1 ? combine([...parts.keys()], [...parts.values()].flat(), workspace.settings) : first;
      proposals.set({ ...whole, isInDraft }, [...parts.values()]);
    }
    if (proposals.size === 0) continue;
    for (const [changeSet, verdict] of await workspace.submit([...proposals.keys()])) {
      const groups = proposals.get(changeSet)!;
      if (verdict.kind === 'accepted') fixedSinceRefusal ||= tried.size > 0;
      else
        for (const { id } of groups.flat()) {
          refusedAmong.set(id, groups.length);
          if (groups.length > 1) continue;
          tried.set(id, (tried.get(id) ?? 0) + 1);
          workspace.flag(id, verdict);
        }
    }
  }
}

export async function fixBodies(workspace: Workspace, name: string, options: FixOptions): Promise<void> {
  await fixFile(workspace, name, 'fixers', options);
  await fixFile(workspace, name, 'recipes', options);
}
