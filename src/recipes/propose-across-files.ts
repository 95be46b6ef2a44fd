import { editsIn, type ChangeSet, type FileState } from '../changes/change-set.js';
import type { JudgeOptions } from '../changes/context.js';
import type { Suggestion } from '../compiler/protocol.js';
import { isSvelte, mayBeTyped } from '../frameworks/file-types.js';
import { BODY } from '../kinds/body/kind.js';
import { IMPORTS } from '../kinds/imports/kind.js';
import { TYPES } from '../kinds/types/kind.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import { editOfFixer } from '../sources/findings.js';
import type { Edit } from '../syntax/edits.js';
import { partChangedBy } from '../syntax/type-syntax.js';
import type { Workspace } from '../workspace/workspace.js';
import { ruleFor } from './all-rules.js';
import { removeCastParentheses } from './cast-parentheses.js';
import { removeDeclarations } from './unused-declarations.js';

/** Change sets for one finding, best first. */
export type Candidates = (ChangeSet & Pick<Suggestion, 'isLastResort'>)[];

/** The change set for edits that do not say their kind: those of one of ESLint's fixers, or of an editor's agent. */
export function changeOf(state: FileState, given: Edit[]): Pick<ChangeSet, 'kind' | 'edits'> {
  const part = isSvelte(state.source.file) ? 'code' : partChangedBy(state.source, given);
  const { source } = state;
  if (part !== 'types') return { kind: part === 'code' ? BODY : IMPORTS, edits: editsIn(source.file, given) };
  // A cast that goes may have been the last use of an imported type.
  const tidying = [...removeCastParentheses(source, given), ...removeDeclarations(state, [], given, true)];
  return { kind: TYPES, edits: editsIn(source.file, [...given, ...tidying]) };
}

/** Whether a change to types or imports may be on offer, as far as can be told without the file's syntax tree. */
export function mayChangeAcrossFiles({ flagOnlyRules, moduleLevel }: JudgeOptions, finding: Finding): boolean {
  const { fix, ruleId, file } = finding;
  if (isSvelte(file)) return false;
  if (ruleFor(ruleId).commentRecipe) return !namesRule(flagOnlyRules, ruleId);
  // Plain JavaScript has no types, so only what stands outside its functions can change.
  if (!mayBeTyped(file) && (finding.function !== null || !moduleLevel)) return false;
  const { typeQuestion, declarationRecipe } = ruleFor(ruleId);
  return fix !== undefined || (Boolean(typeQuestion ?? declarationRecipe) && !namesRule(flagOnlyRules, ruleId));
}

function fromSyntax(workspace: Workspace, target: Finding): Candidates | Refusal {
  const state = workspace.stateOf(target.file);
  const { commentRecipe, kind } = ruleFor(target.ruleId);
  if (commentRecipe)
    return commentRecipe(state, target).map((edits) => ({
      kind: kind!,
      edits: editsIn(target.file, edits),
      target,
      by: 'recipe',
      tool: 'recipe',
    }));
  const isLeft = namesRule(workspace.settings.flagOnlyRules, target.ruleId);
  const made = (!isLeft && ruleFor(target.ruleId).declarationRecipe?.(state, target)) || [];
  if ('kind' in made) return made;
  const own = made.length === 0 && target.fix && changeOf(state, [editOfFixer(state.source.text, target.fix)]);
  if (own) return own.kind.isInOneFunction ? [] : [{ ...own, target, by: 'eslint', tool: 'autofix' }];
  return made.map((edits) => ({
    kind: IMPORTS,
    edits: editsIn(target.file, edits),
    target,
    by: 'recipe',
    tool: 'recipe',
  }));
}

type Proposer = 'compiler' | 'syntax' | 'nobody';

/** Kept so that each round need not parse every file again. A file that changes gets new findings. */
const proposers = new WeakMap<Finding, Proposer>();

function proposerFor(workspace: Workspace, finding: Finding): Proposer {
  const { file, ruleId } = finding;
  const { settings } = workspace;
  const { source } = workspace.stateOf(file);
  const { typeQuestion, kind = TYPES } = ruleFor(ruleId);
  const place = { start: finding.start, end: finding.start + 1 };
  // The flagged name of a function may lie outside it, so only a complex function settles the matter for every kind.
  const refusal = kind.checkSpans(source, [place], settings);
  if (refusal && (refusal.reason === 'too-complex' || !settings.moduleLevel)) return 'nobody';
  return typeQuestion && source.isTyped && !namesRule(settings.flagOnlyRules, ruleId) ? 'compiler' : 'syntax';
}

/** The changes to types and imports that need no model. The compiler is asked about all findings at once. */
export async function proposeAcrossFiles(
  workspace: Workspace,
  findings: Finding[],
): Promise<Map<Finding, Candidates | Refusal>> {
  const { settings } = workspace;
  const proposals = new Map<Finding, Candidates | Refusal>();
  const asked: Finding[] = [];
  for (const finding of findings.filter((each) => mayChangeAcrossFiles(settings, each))) {
    if (!proposers.has(finding)) proposers.set(finding, proposerFor(workspace, finding));
    if (proposers.get(finding) === 'compiler') asked.push(finding);
    if (proposers.get(finding) === 'syntax') proposals.set(finding, fromSyntax(workspace, finding));
  }
  const answers = await workspace.suggestTypes(
    asked.map(({ file, start, end, ruleId }) => ({ file, start, end, question: ruleFor(ruleId).typeQuestion! })),
  );
  for (const [index, target] of asked.entries()) {
    const answer = answers[index]!;
    const { kind = TYPES } = ruleFor(target.ruleId);
    const offer = ({ edits, isLastResort }: Suggestion): Candidates[number] => ({
      kind,
      edits: new Map(Object.entries(edits)),
      target,
      by: 'recipe',
      tool: 'recipe',
      isLastResort,
    });
    proposals.set(target, 'kind' in answer ? answer : answer.map(offer));
  }
  return proposals;
}
