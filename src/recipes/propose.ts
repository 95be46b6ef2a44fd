import { editsIn, type ChangeSet, type FileState } from '../changes/change-set.js';
import type { JudgeOptions } from '../changes/context.js';
import { BODY } from '../kinds/body/kind.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import { editOfFixer } from '../sources/findings.js';
import { smallestNodeAround } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';
import { partChangedBy } from '../syntax/type-syntax.js';
import { ruleFor } from './all-rules.js';
import { namingFor, obstacleTo } from './naming/naming.js';

/** ESLint's own fix comes first in a file. Then come recipes and, where none applies, ESLint's suggestions. */
export type FixStage = 'fixers' | 'recipes';

const MAX_SUGGESTIONS = 3;

/** Whether a stage may have something to offer, as far as can be told without the file's syntax tree. */
export function belongsTo(stage: FixStage, { flagOnlyRules }: JudgeOptions, finding: Finding): boolean {
  if (ruleFor(finding.ruleId).commentRecipe) return false;
  if (stage === 'fixers') return finding.fix !== undefined;
  const { naming, recipe, typeQuestion } = ruleFor(finding.ruleId);
  return (
    !typeQuestion &&
    !namesRule(flagOnlyRules, finding.ruleId) &&
    Boolean(finding.suggestions.length > 0 || naming || recipe)
  );
}

/** The changes to a function's body that need no model, best first. */
export function proposeBodyChanges(
  settings: JudgeOptions,
  state: FileState,
  target: Finding,
  stage: FixStage,
): ChangeSet[] | Refusal {
  const { source } = state;
  const offer =
    (by: ChangeSet['by'], tool: string, isMechanical = true) =>
    (edits: Edit[]): ChangeSet => ({
      kind: BODY,
      edits: editsIn(source.file, edits),
      target,
      by,
      tool,
      isMechanical,
    });
  if (!belongsTo(stage, settings, target)) return [];
  if (stage === 'fixers') {
    const edits = [editOfFixer(source.text, target.fix!)];
    return partChangedBy(source, edits) === 'code' ? [offer('eslint', 'autofix')(edits)] : [];
  }
  const naming = namingFor(source, target);
  if (naming) return obstacleTo(source, naming) ?? [];
  const { recipe, atTopLevel } = ruleFor(target.ruleId);
  const fn = source.functionOf(target);
  const context = {
    ...state,
    finding: target,
    node: smallestNodeAround(source.program, target),
    fn: fn ?? source.topLevel,
    threshold: settings.threshold,
  };
  const made = ((fn ?? atTopLevel) && recipe?.(context)) || [];
  if ('kind' in made) return made;
  if (made.length > 0 || !fn) return made.map(offer('recipe', 'recipe'));
  return target.suggestions
    .slice(0, MAX_SUGGESTIONS)
    .map((fix) => [editOfFixer(source.text, fix)])
    .map(offer('eslint', 'suggestion', false));
}
