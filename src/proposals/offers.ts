import { editsIn, type ChangeSet, type FileState, type Proposed } from '../changes/change-set.js';
import { fenceOfFinding } from '../changes/fence.js';
import type { Kind } from '../changes/kind.js';
import type { Suggestion } from '../compiler/protocol.js';
import { mayBeTyped } from '../frameworks/file-types.js';
import { ASYNC } from '../kinds/async/kind.js';
import { REPLACE } from '../kinds/replace/kind.js';
import { ruleFor } from '../recipes/all-rules.js';
import { changeOf, proposeAcrossFiles } from '../recipes/propose-across-files.js';
import { proposeBodyChanges } from '../recipes/propose.js';
import { code } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import type { Author } from '../result/fix.js';
import { coversRule, editId, editOfReplacement, type Assumption, type ProposalFacts } from '../result/proposal.js';
import type { Reason, Refusal } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import { editOfFixer } from '../sources/findings.js';
import type { Edit } from '../syntax/edits.js';
import { groupBy } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import { keyOfShape, shapeOfEdits, titleOfShapes, type EditShape } from './edit-shape.js';
import { addImports, removeOrphanedImports } from './imports.js';
import { editsOfReplacement } from './replacements/match.js';

/** An edit for one finding, which is made only under a proposal. */
export type Offer = ChangeSet & Required<Pick<ChangeSet, 'target' | 'proposed'>> & { shape?: EditShape };

/** A replacement, with where it comes from. */
export type KnownReplacement = Required<Pick<ProposalFacts, 'replacement' | 'origin'>> &
  Pick<ProposalFacts, 'learnedFrom'>;

const MAX_SUGGESTIONS = 3;
/** An edit that was refused for one of these has no better chance as a proposal. */
const FINAL: Reason[] = ['adds-finding', 'adds-type-error', 'fails-checks', 'breaks-policy'];

const REPLACES: Assumption = {
  code: 'replacement',
  effect: 'changes',
  sentence: "The code changes on purpose, and only lint, the compiler and the repo's checks confirm it.",
};

export function proposedAs({ replacement, origin, learnedFrom }: KnownReplacement): Proposed {
  const [from, to] = [replacement.pattern ?? replacement.text!, replacement.rewrite].map((text) => code(text, 70));
  const title = replacement.rewrite ? `Replace ${from} with ${to}` : `Remove ${from}`;
  return { edit: editOfReplacement(replacement), title, origin, replacement, learnedFrom, assumption: REPLACES };
}

/** With the imports that the edits need, and without those that they leave unused. */
function withImports(state: FileState, offer: Offer, imports: string | undefined): Offer | Refusal {
  const { file } = offer.target;
  const added = imports ? addImports(state, imports, offer.target) : [];
  if ('kind' in added) return added;
  const edits = new Map(offer.edits).set(file, [...added, ...offer.edits.get(file)!]);
  return { ...offer, edits, tidyUp: removeOrphanedImports };
}

/** Returns `undefined` where the replacement does not match. */
export function offerReplacement(
  state: FileState,
  target: Finding,
  known: KnownReplacement,
): Offer | Refusal | undefined {
  const { replacement } = known;
  const edits = coversRule(replacement.rule, target.ruleId) ? editsOfReplacement(state, target, replacement) : [];
  if (edits.length === 0) return undefined;
  const offer = {
    kind: REPLACE,
    edits: editsIn(target.file, edits),
    target,
    by: 'recipe',
    tool: 'replacement',
  } as const;
  return withImports(state, { ...offer, proposed: proposedAs(known) }, replacement.import);
}

function ofSuggestion(
  state: FileState,
  target: Finding,
  { edits, assumption, imports }: Suggestion,
  kind: Kind,
): Offer[] {
  const proposed: Proposed = { edit: editId(target.ruleId, 'recipe'), title: '', origin: 'recipe', assumption };
  const offer = {
    kind,
    edits: new Map(Object.entries(edits)),
    target,
    by: 'recipe',
    tool: 'recipe',
    proposed,
  } as const;
  const whole = withImports(state, offer, imports);
  return whole.kind === 'refused' ? [] : [whole];
}

/** The linter's own fix and suggestions, and a recipe's edits, grouped by what they do. No rule needs code of its own here. */
function ofLinter(workspace: Workspace, state: FileState, target: Finding): Offer[] {
  const { settings } = workspace;
  const { source } = state;
  const { ruleId, fix, suggestions } = target;
  const isComplex = fenceOfFinding(source, target, settings).kind === 'too-complex';
  const isLeft = namesRule(settings.flagOnlyRules, ruleId);
  const offer = (edits: Edit[], by: Author, tool: string, name: unknown): Offer[] => {
    const change = changeOf(state, edits);
    const shape = shapeOfEdits(source.text, edits);
    const isBody = change.kind.isInOneFunction;
    const onlyQuiets = /^(void|\/\* \*\/)$/.test(shape.added.join()) && shape.removed.length === 0;
    // A fix of types or imports comes from `ofTypesAndImports`.
    if ((!isBody && tool !== 'suggestion') || (isLeft && !onlyQuiets && tool !== 'autofix')) return [];
    const edit = editId(ruleId, [name, by === 'recipe' ? [] : keyOfShape(shape)]);
    const title =
      by === 'recipe' ? 'Apply the recipe' : `Apply the linter's ${tool === 'autofix' ? 'fix' : 'suggestion'}`;
    const proposed: Proposed = {
      edit,
      title,
      origin: by === 'recipe' ? 'recipe' : 'linter',
      assumption: isBody ? undefined : SUGGESTED_TYPE,
    };
    return [
      {
        ...change,
        kind: isBody ? REPLACE : change.kind,
        target,
        by,
        tool,
        proposed,
        shape: by === 'recipe' ? undefined : shape,
        isMechanical: tool !== 'suggestion',
        tidyUp: isBody ? removeOrphanedImports : undefined,
      },
    ];
  };

  const refusal = workspace.refusalOf(target.id);
  if (!isComplex && refusal && FINAL.includes(refusal.reason) && suggestions.length + Number(Boolean(fix)) < 2)
    return [];
  const made =
    ruleFor(ruleId).recipe && !isLeft
      ? proposeBodyChanges({ ...settings, threshold: Infinity }, state, target, 'recipes')
      : [];
  const recipes = 'kind' in made ? [] : made.filter(({ by }) => by === 'recipe');
  const isPlainFix = !isComplex && !refusal && settings.trustedRules.includes(ruleId);
  const suggested = ruleFor(ruleId).typeQuestion || recipes.length > 0 ? [] : suggestions.slice(0, MAX_SUGGESTIONS);
  return [
    ...(fix && !isPlainFix ? offer([editOfFixer(source.text, fix)], 'eslint', 'autofix', 'fix') : []),
    ...recipes.slice(0, 1).flatMap(({ edits }) => offer(edits.get(target.file)!, 'recipe', 'recipe', 'plain recipe')),
    ...suggested.flatMap((each, index) =>
      offer([editOfFixer(source.text, each)], 'eslint', 'suggestion', each.name ?? index),
    ),
  ];
}

const SUGGESTED_TYPE: Assumption = {
  code: 'suggested-type',
  effect: 'same',
  sentence: 'The running code stays as it is. It assumes that the type which the linter suggests is the right one.',
};

/** The changes to types and imports that lack only an assumption, or that nothing has tried yet. */
async function ofTypesAndImports(workspace: Workspace, findings: Finding[]): Promise<Offer[]> {
  const mayAssume = ({ id }: Finding): boolean =>
    workspace.assuming.has(id) || (workspace.refusalOf(id)?.reason ?? 'over-limit') === 'over-limit';
  const found = [...(await proposeAcrossFiles(workspace, findings.filter(mayAssume))).values()];
  return found
    .flatMap((candidates) => ('kind' in candidates ? [] : candidates.filter(({ kind }) => kind !== ASYNC)))
    .map((changeSet) => {
      const target = changeSet.target!;
      // One type at a source clears the findings of several rules.
      const isOfType = Boolean(ruleFor(target.ruleId).typeQuestion);
      const edit = editId(isOfType ? 'types' : target.ruleId, changeSet.kind.name);
      const origin = isOfType ? 'types' : changeSet.by === 'eslint' ? 'linter' : 'recipe';
      const title = origin === 'linter' ? "Apply the linter's fix" : isOfType ? 'Write a type' : 'Remove unused code';
      return { ...changeSet, target, proposed: { edit, title, origin } };
    });
}

async function ofCompiler(workspace: Workspace, findings: Finding[]): Promise<Offer[]> {
  const asked = findings.filter(
    (finding) => mayBeTyped(finding.file) && ruleFor(finding.ruleId).proposalQuestion?.appliesTo(finding),
  );
  const answers = await workspace.suggestTypes(
    asked.map(({ file, start, end, ruleId }) => ({
      file,
      start,
      end,
      question: ruleFor(ruleId).proposalQuestion!.question,
    })),
  );
  return asked.flatMap((target, index) => {
    const [answer, { kind }] = [answers[index]!, ruleFor(target.ruleId).proposalQuestion!];
    return 'kind' in answer
      ? []
      : answer.flatMap((each) => ofSuggestion(workspace.stateOf(target.file), target, each, kind));
  });
}

function ofRecipe(state: FileState, target: Finding): Offer[] {
  return (ruleFor(target.ruleId).proposalRecipe?.(state, target) ?? []).flatMap(({ edits, assumption }) =>
    ofSuggestion(state, target, { edits: { [target.file]: edits }, assumption }, REPLACE),
  );
}

/** Gives the edits that are alike a title that holds for them all. */
function withTitles(offers: Offer[]): Offer[] {
  const groups = groupBy(
    offers.filter(({ shape }) => shape),
    ({ proposed }) => proposed.edit,
  );
  const titles = new Map([...groups].map(([edit, own]) => [edit, titleOfShapes(own.map(({ shape }) => shape!))]));
  return offers.map((offer) => ({
    ...offer,
    proposed: { ...offer.proposed, title: titles.get(offer.proposed.edit) ?? offer.proposed.title },
  }));
}

/** Every edit on offer for some findings of one project. Those for one finding come best first. */
export async function offersFor(
  workspace: Workspace,
  findings: Finding[],
  replacements: KnownReplacement[],
): Promise<Offer[]> {
  const isForAPerson = ({ ruleId }: Finding): boolean => namesRule(workspace.settings.flagOnlyRules, ruleId);
  const open = findings.filter((finding) => !isForAPerson(finding));
  const fromSyntax = findings.flatMap((target) => {
    const { recipe, proposalRecipe } = ruleFor(target.ruleId);
    const own = replacements.filter(({ replacement }) => coversRule(replacement.rule, target.ruleId));
    if (!(target.fix ?? target.suggestions[0] ?? recipe ?? proposalRecipe ?? own[0])) return [];
    const state = workspace.stateOf(target.file);
    const replaced = own.flatMap((known) => {
      const offer = offerReplacement(state, target, known);
      if (offer?.kind === 'refused' && known.origin === 'config') workspace.flag(target.id, offer, true);
      return offer && offer.kind !== 'refused' ? offer : [];
    });
    return [
      ...replaced,
      ...ofLinter(workspace, state, target),
      ...(isForAPerson(target) ? [] : ofRecipe(state, target)),
    ];
  });
  return [
    ...withTitles(fromSyntax),
    ...(await ofCompiler(workspace, open)),
    ...(await ofTypesAndImports(workspace, open)),
  ];
}
