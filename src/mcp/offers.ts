import type { ChangeSet } from '../changes/change-set.js';
import { fenceOfFinding, type Fence } from '../changes/fence.js';
import { KINDS } from '../kinds/all-kinds.js';
import { TYPES } from '../kinds/types/kind.js';
import { ruleFor } from '../recipes/all-rules.js';
import { proposeAcrossFiles, type Candidates } from '../recipes/propose-across-files.js';
import { proposeBodyChanges } from '../recipes/propose.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import type { Found } from './functions.js';
import { isRefusal, type Toolbox } from './tool.js';

/** Whether some kind of change may reach a finding, and if not, why. The night's model edits only bodies of functions. */
export async function fenceFor({ workspace, workingTree }: Toolbox, finding: Finding): Promise<Fence['kind']> {
  const { settings } = workspace;
  const { source } = workspace.stateOf(finding.file);
  const { kind } = fenceOfFinding(source, finding, workingTree ? settings : { threshold: settings.threshold });
  if (kind === 'open' || !workingTree) return kind;
  const place = { start: finding.start, end: finding.start + 1 };
  // Only a rule's question for the compiler takes time to answer.
  const isReached = ruleFor(finding.ruleId).typeQuestion
    ? source.isTyped && !TYPES.checkSpans(source, [place], settings)
    : [...(await proposeAcrossFiles(workspace, [finding])).values()].flat().some((each) => !isRefusal(each));
  return isReached ? 'open' : kind;
}

/**
 * The changes that need no model, in the night's order, and the refusals of the findings that have none. The night's
 * model is offered no change to types or imports, since the night has tried them all.
 */
export async function proposeFixes(
  { workspace, workingTree }: Toolbox,
  { state, findings }: Found,
): Promise<{ proposals: ChangeSet[]; refusals: Refusal[] }> {
  const { settings } = workspace;
  const inReach = findings.filter(
    (finding) => !workingTree || fenceOfFinding(state.source, finding, settings).kind === 'open',
  );
  const bodies = (['fixers', 'recipes'] as const).flatMap((stage) =>
    inReach.flatMap((finding) => {
      const found = proposeBodyChanges(settings, state, finding, stage);
      return isRefusal(found) ? [] : found;
    }),
  );
  const answers = workingTree ? [...(await proposeAcrossFiles(workspace, findings)).values()] : [];
  const rank = ({ kind, isLastResort }: Candidates[number]): number =>
    isLastResort ? KINDS.length : KINDS.indexOf(kind);
  const compiled = answers.flatMap((found) => (isRefusal(found) ? [] : found)).sort((a, b) => rank(a) - rank(b));
  return { proposals: [...bodies, ...compiled], refusals: answers.filter(isRefusal) };
}
