import type { ChangeSet, FileState } from '../judge/change-set.js';
import { fenceOfFinding } from '../judge/fence.js';
import { belongsTo, proposeBodyChanges, type FixStage } from '../recipes/propose.js';
import type { Finding } from '../result/finding.js';
import { refuse } from '../result/reasons.js';
import { functionsOverlap, TOP_LEVEL } from '../syntax/functions.js';
import type { Deadline } from '../system/deadline.js';
import type { Workspace } from '../workspace/workspace.js';

export interface FixOptions {
  deadline: Deadline;
  /** Limits the work to the findings with these ids. */
  only?: ReadonlySet<string>;
  reused?: boolean;
}

export const OUT_OF_ROOM = refuse('over-limit', "Tonight's limit was reached first.", 'A later night will fix it.');

/** Whether a finding may be worked on at all: it is inside the fence, and nobody declined its fix. */
function isOpenToFix(workspace: Workspace, { source }: FileState, finding: Finding): boolean {
  return !workspace.isDeclined(finding) && fenceOfFinding(source, finding, workspace.settings).kind === 'open';
}

/** Each function takes its rules in the order of the commits. Functions need not wait for each other, which saves lint runs. */
function nextUp(open: Finding[]): Finding[] {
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
  return open.filter((finding) => !waits(finding)).reverse();
}

/** Offers the judge every edit of one stage for a file. */
export async function fixFile(
  workspace: Workspace,
  name: string,
  stage: FixStage,
  { deadline, only, reused }: FixOptions,
): Promise<void> {
  const file = workspace.file(name);
  if (!file || file.unmeasured || !file.findings.some((finding) => belongsTo(stage, workspace.settings, finding)))
    return;
  /** How many of a finding's candidates were refused. */
  const tried = new Map<string, number>();
  const spent = new Set<string>();
  let fixedSinceRefusal = false;
  let isSecondLook = false;
  for (;;) {
    const due = (finding: Finding): boolean =>
      belongsTo(stage, workspace.settings, finding) && !spent.has(finding.id) && (!only || only.has(finding.id));
    // Said before the file is parsed, since most of a large repo's files come after the limit.
    if (deadline.passed || (workspace.room.exhausted && !reused))
      return file.findings.filter(due).forEach(({ id }) => workspace.flag(id, OUT_OF_ROOM));
    const state = workspace.stateOf(name);
    const open = state.findings.filter((finding) => due(finding) && isOpenToFix(workspace, state, finding));
    if (open.length === 0) {
      // One fix can clear the way for another that would have added a finding.
      const retry = [...tried.keys()].filter((id) => workspace.refusalOf(id)?.reason === 'adds-finding');
      if (isSecondLook || !fixedSinceRefusal || retry.length === 0) return;
      isSecondLook = true;
      for (const id of retry) for (const record of [tried, spent]) record.delete(id);
      continue;
    }

    const proposals: ChangeSet[] = [];
    for (const finding of nextUp(open)) {
      const candidates = proposeBodyChanges(workspace.settings, state, finding, stage);
      const next =
        'kind' in candidates ? workspace.flag(finding.id, candidates) : candidates[tried.get(finding.id) ?? 0];
      if (next) proposals.push({ ...next, reused });
      else spent.add(finding.id);
    }
    if (proposals.length === 0) continue;
    for (const [{ target }, verdict] of await workspace.submit(proposals)) {
      if (verdict.kind === 'accepted') {
        fixedSinceRefusal ||= tried.size > 0;
      } else {
        tried.set(target!.id, (tried.get(target!.id) ?? 0) + 1);
        workspace.flag(target!.id, verdict);
      }
    }
  }
}

export async function fixBodies(workspace: Workspace, name: string, options: FixOptions): Promise<void> {
  await fixFile(workspace, name, 'fixers', options);
  await fixFile(workspace, name, 'recipes', options);
}
