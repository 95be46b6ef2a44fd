import type { Edit } from '../syntax/edits.js';
import { fenceOfFinding } from '../judge/fence.js';
import { pathsOverlap, type FileState, type OpenFinding, type Proposal } from '../judge/proposal.js';
import { editOfFixer } from '../judge/format-and-relint.js';
import type { PlainFinding } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { smallestNodeAround } from '../syntax/ast.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import { namingFor, needsAName, obstacleTo } from '../recipes/naming/naming.js';
import { recipeFor } from '../recipes/by-rule.js';

/** ESLint's own fix comes first in a file. Then come recipes and, where none applies, ESLint's suggestions. */
export type FixStage = 'fixers' | 'recipes';

export interface FixOptions {
  deadline: Deadline;
  /** Limits the work to the findings with these ids. */
  only?: ReadonlySet<string>;
  reused?: boolean;
}

const OUT_OF_ROOM = refuse('over-limit', "Tonight's limit was reached first.", 'A later night will fix it.');
const MAX_SUGGESTIONS = 3;

/** The edits that need no model, best first. */
export function candidatesFor(
  { judgeContext }: Workspace,
  state: FileState,
  target: OpenFinding,
  stage: FixStage,
): Proposal[] | Refusal {
  const { source } = state;
  const offer =
    (by: Proposal['by'], tool: string) =>
    (edits: Edit[]): Proposal => ({ edits, target, by, tool });
  if (stage === 'fixers') return target.fix ? [offer('eslint', 'autofix')([editOfFixer(source.text, target)!])] : [];
  if (judgeContext.flagOnlyRules.includes(target.ruleId)) return [];
  const naming = namingFor(source, target);
  if (naming) return obstacleTo(source, naming) ?? [];
  const site = {
    ...state,
    finding: target,
    node: smallestNodeAround(source.program, target),
    fn: target.fn ?? source.topLevel,
    threshold: judgeContext.threshold,
  };
  const made = recipeFor(target.ruleId, !target.fn)?.(site) ?? [];
  if ('kind' in made) return made;
  if (made.length > 0 || !target.fn) return made.map(offer('recipe', 'recipe'));
  return target.suggestions
    .slice(0, MAX_SUGGESTIONS)
    .map((fix) => offer('eslint', 'suggestion')([editOfFixer(source.text, { ...target, fix })!]));
}

/** Whether a finding may be worked on at all: it is inside the fence, and nobody declined its fix. */
export function isOpenToFix({ judgeContext }: Workspace, { source }: FileState, finding: OpenFinding): boolean {
  return !judgeContext.declined.has(finding.key) && fenceOfFinding(source, finding, judgeContext).kind === 'open';
}

function belongsTo(
  stage: FixStage,
  { judgeContext }: Workspace,
  { ruleId, fix, suggestions }: PlainFinding | OpenFinding,
): boolean {
  if (stage === 'fixers') return fix !== undefined;
  return (
    !judgeContext.flagOnlyRules.includes(ruleId) &&
    (suggestions.length > 0 || needsAName(ruleId) || recipeFor(ruleId) !== undefined)
  );
}

/** Each function takes its rules in the order of the commits. Functions need not wait for each other, which saves lint runs. */
function nextUp(open: OpenFinding[]): OpenFinding[] {
  const pathOf = ({ fn }: OpenFinding): string => fn?.path ?? TOP_LEVEL;
  const firstRules = new Map<string, string>();
  for (const finding of open) {
    const known = firstRules.get(pathOf(finding));
    if (known === undefined || finding.ruleId < known) firstRules.set(pathOf(finding), finding.ruleId);
  }
  const firsts = [...firstRules];
  const waits = (finding: OpenFinding): boolean =>
    firsts.some(([path, ruleId]) => ruleId < finding.ruleId && pathsOverlap(path, pathOf(finding)));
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
  const file = workspace.files.get(name);
  if (!file || file.unmeasured || !file.findings.some((finding) => belongsTo(stage, workspace, finding))) return;
  /** How many of a finding's candidates were refused. */
  const tried = new Map<string, number>();
  const spent = new Set<string>();
  let fixedSinceRefusal = false;
  let isSecondLook = false;
  for (;;) {
    const due = (finding: PlainFinding | OpenFinding): boolean =>
      belongsTo(stage, workspace, finding) && !spent.has(finding.key) && (!only || only.has(finding.key));
    // Said before the file is parsed, since most of a large repo's files come after the limit.
    if (deadline.passed || (workspace.judgeContext.budget.exhausted && !reused))
      return file.findings.filter(due).forEach(({ key }) => workspace.flag(key, OUT_OF_ROOM));
    const { state } = workspace.use(name);
    const open = state.findings.filter((finding) => due(finding) && isOpenToFix(workspace, state, finding));
    if (open.length === 0) {
      // One fix can clear the way for another that would have added a finding.
      const retry = [...tried.keys()].filter((key) => workspace.refusals.get(key)?.reason === 'adds-finding');
      if (isSecondLook || !fixedSinceRefusal || retry.length === 0) return;
      isSecondLook = true;
      for (const key of retry) for (const record of [tried, spent]) record.delete(key);
      continue;
    }

    const proposals: Proposal[] = [];
    for (const finding of nextUp(open)) {
      const candidates = candidatesFor(workspace, state, finding, stage);
      const next =
        'kind' in candidates ? workspace.flag(finding.key, candidates) : candidates[tried.get(finding.key) ?? 0];
      if (next) proposals.push({ ...next, reused });
      else spent.add(finding.key);
    }
    if (proposals.length === 0) continue;
    for (const [{ target }, verdict] of await workspace.submit(name, proposals)) {
      if (verdict.kind === 'accepted') {
        fixedSinceRefusal ||= tried.size > 0;
      } else {
        tried.set(target!.key, (tried.get(target!.key) ?? 0) + 1);
        workspace.flag(target!.key, verdict);
      }
    }
  }
}

export async function fixWithoutModel(workspace: Workspace, name: string, options: FixOptions): Promise<void> {
  await fixFile(workspace, name, 'fixers', options);
  await fixFile(workspace, name, 'recipes', options);
}
