import { editsIn, type FileState, type Proposed } from '../changes/change-set.js';
import { fenceOfFinding } from '../changes/fence.js';
import { REPLACE } from '../kinds/replace/kind.js';
import { ruleFor } from '../recipes/all-rules.js';
import { removeLine } from '../recipes/code-text.js';
import { changeOf } from '../recipes/propose-across-files.js';
import { proposeBodyChanges } from '../recipes/propose.js';
import { code } from '../report/text.js';
import type { Finding, TextFix } from '../result/finding.js';
import type { Author } from '../result/fix-labels.js';
import { editId, type Assumption } from '../result/proposal.js';
import type { Reason } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import { editOfFixer } from '../sources/findings.js';
import type { Edit } from '../syntax/edits.js';
import { startsLine } from '../syntax/lines.js';
import { groupBy, unique } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import { keyOfShape, shapeOfEdits, titleOfShapes } from './edit-shape.js';
import { removeOrphanedImports } from './imports.js';
import type { Offer } from './offer.js';

const MAX_SUGGESTIONS = 3;

/** An edit that was refused for one of these has no better chance as a proposal. */
const FINAL: Reason[] = ['adds-finding', 'adds-type-error', 'fails-checks', 'breaks-policy'];

const ONLY_A_COMMENT: Assumption = {
  code: 'comment',
  effect: 'same',
  sentence: 'Only a comment changes, but in a function that otherwise keeps every byte.',
};

/** The linter's own fix and suggestions, and a recipe's edits, grouped by what they do. No rule needs code of its own here. */
export function ofLinter(workspace: Workspace, state: FileState, target: Finding): Offer[] {
  const { settings } = workspace;
  const { source } = state;
  const { ruleId, fix, suggestions } = target;
  const isComplex = fenceOfFinding(source, target, settings).kind === 'too-complex';
  const isLeft = namesRule(settings.flagOnlyRules, ruleId);
  const editOf = (written: TextFix): Edit => {
    const edit = editOfFixer(source.text, written);
    const emptiesLine =
      edit.text === '' && startsLine(source.text, edit.start) && /^[ \t]*\r?\n/.test(source.text.slice(edit.end));
    return emptiesLine ? removeLine(state, edit) : edit;
  };
  const offer = (edits: Edit[], by: Author, tool: string, name: unknown, description?: string): Offer[] => {
    const change = changeOf(state, by === 'eslint' ? edits.map((edit) => ({ ...edit, fixer: target })) : edits);
    const shape = shapeOfEdits(source.text, edits);

    const onlyQuiets = /^(void|\/\* \*\/)$/.test(shape.added.join()) && shape.removed.length === 0;
    // A fix of types or imports comes from `ofTypesAndImports`.
    if (!change.kind.isInOneFunction || (isLeft && !onlyQuiets && tool !== 'autofix')) return [];
    // Such a suggestion is a placeholder for code that a person has yet to write.
    if (tool === 'suggestion' && shape.added.includes('throw') && !shape.removed.includes('throw')) return [];
    const edit = editId(ruleId, [name, by === 'recipe' ? [] : keyOfShape(shape)]);
    const title =
      by === 'recipe'
        ? 'Rewrite the code as the rule asks'
        : `Apply the linter's ${tool === 'autofix' ? 'fix' : 'suggestion'}`;
    const proposed: Proposed = {
      edit,
      title,
      origin: by === 'recipe' ? 'recipe' : 'linter',
      isCompared: true,
    };
    return [
      {
        ...change,
        kind: REPLACE,
        target,
        by,
        tool,
        proposed,
        description,
        shape,
        isMechanical: tool !== 'suggestion',
        tidyUp: removeOrphanedImports,
      },
    ];
  };

  const { commentRecipe, kind, typeQuestion, declarationRecipe } = ruleFor(ruleId);
  if (commentRecipe) {
    const proposed: Proposed = {
      edit: editId(ruleId, 'comment'),
      title: 'Fix comments in complex functions',
      origin: 'recipe',
      assumption: ONLY_A_COMMENT,
    };
    return isComplex
      ? commentRecipe(state, target).map((edits) => ({
          kind: kind!,
          edits: editsIn(target.file, edits),
          target,
          by: 'recipe',
          tool: 'recipe',
          proposed,
        }))
      : [];
  }
  const refusal = workspace.refusalOf(target.id);
  if (!isComplex && refusal && FINAL.includes(refusal.reason) && suggestions.length + Number(Boolean(fix)) < 2)
    return [];
  const made =
    ruleFor(ruleId).recipe && !isLeft
      ? proposeBodyChanges({ ...settings, threshold: Infinity }, state, target, 'recipes')
      : [];
  const recipes = 'kind' in made ? [] : made.filter(({ by }) => by === 'recipe');
  const isPlainFix = !isComplex && !refusal && settings.trustedRules.includes(ruleId);
  const suggested =
    (typeQuestion ?? declarationRecipe) || recipes.length > 0 ? [] : suggestions.slice(0, MAX_SUGGESTIONS);
  return [
    ...(fix && !isPlainFix ? offer([editOf(fix)], 'eslint', 'autofix', 'fix') : []),
    ...recipes.slice(0, 1).flatMap(({ edits }) => offer(edits.get(target.file)!, 'recipe', 'recipe', 'plain recipe')),
    ...suggested.flatMap((each, index) =>
      offer([editOf(each)], 'eslint', 'suggestion', each.name ?? index, each.description),
    ),
  ];
}

/** Gives the edits that are alike a title that holds for them all. */
export function withTitles(offers: Offer[]): Offer[] {
  const groups = groupBy(
    offers.filter(({ shape }) => shape),
    ({ proposed }) => proposed.edit,
  );
  const titleOf = (own: Offer[]): string | undefined => {
    const [description, ...others] = unique(own.map((offer) => offer.description));
    const quoted = description && others.length === 0 ? `Apply the suggestion ${code(description, 100)}` : undefined;
    return titleOfShapes(own.map(({ shape }) => shape!)) ?? quoted;
  };
  const titles = new Map([...groups].map(([edit, own]) => [edit, titleOf(own)]));
  return offers.map((offer) => ({
    ...offer,
    proposed: { ...offer.proposed, title: titles.get(offer.proposed.edit) ?? offer.proposed.title },
  }));
}
