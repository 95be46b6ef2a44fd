import type { FileState, Proposed } from '../changes/change-set.js';
import type { Kind } from '../changes/kind.js';
import type { Suggestion } from '../compiler/protocol.js';
import { mayBeTyped } from '../frameworks/file-types.js';
import { IMPORTS } from '../kinds/imports/kind.js';
import { REPLACE } from '../kinds/replace/kind.js';
import { TYPES } from '../kinds/types/kind.js';
import { ruleFor } from '../recipes/all-rules.js';
import { proposeAcrossFiles } from '../recipes/propose-across-files.js';
import type { Finding } from '../result/finding.js';
import { coversRule, editId } from '../result/proposal.js';
import { namesRule } from '../result/rule-names.js';
import type { Workspace } from '../workspace/workspace.js';
import { ofDisableComments } from './comment-offers.js';
import { ofLinter, withTitles } from './linter-offers.js';
import { withImports, type Offer } from './offer.js';
import { offerReplacement, type KnownReplacement } from './replacements/offer.js';

function ofSuggestion(
  state: FileState,
  target: Finding,
  { edits, assumption, imports, typeName }: Suggestion,
  kind: Kind,
): Offer[] {
  // One type at a source clears the findings of several rules.
  const proposed: Proposed = typeName
    ? { edit: editId('types', typeName), title: '', origin: 'types', assumption, claimsType: true }
    : { edit: editId(target.ruleId, 'recipe'), title: '', origin: 'recipe', assumption };
  const offer = {
    kind,
    edits: new Map(Object.entries(edits)),
    target,
    by: 'recipe',
    tool: 'recipe',
    proposed,
    typeName,
  } as const;
  const whole = typeName ? offer : withImports(state, offer, imports);
  return whole.kind === 'refused' ? [] : [whole];
}

/** The changes to types and imports that lack only an assumption, or that nothing has tried yet. */
async function ofTypesAndImports(workspace: Workspace, findings: Finding[]): Promise<Offer[]> {
  const isUntried = ({ id }: Finding): boolean => (workspace.refusalOf(id)?.reason ?? 'over-limit') === 'over-limit';
  const open = findings.filter((finding) => isUntried(finding) || workspace.lacksOnlyAssumption(finding));
  const found = [...(await proposeAcrossFiles(workspace, open)).values()];
  return found
    .flatMap((candidates) => ('kind' in candidates ? [] : candidates))
    .filter(
      (each) =>
        (each.kind === TYPES || each.kind === IMPORTS) &&
        (isUntried(each.target!) || workspace.lacksOnlyAssumption(each.target!, each)),
    )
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

/** Every edit on offer for some findings of one project. Those for one finding come best first. */
export async function offersFor(
  workspace: Workspace,
  findings: Finding[],
  replacements: KnownReplacement[],
): Promise<Offer[]> {
  const isForAPerson = ({ ruleId }: Finding): boolean => namesRule(workspace.settings.flagOnlyRules, ruleId);
  const open = findings.filter((finding) => !isForAPerson(finding));
  const fromSyntax = findings.flatMap((target) => {
    const { recipe, proposalRecipe, commentRecipe } = ruleFor(target.ruleId);
    const own = replacements.filter(({ replacement }) => coversRule(replacement.rule, target.ruleId));
    if (!(target.fix ?? target.suggestions[0] ?? recipe ?? proposalRecipe ?? commentRecipe ?? own[0])) return [];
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
    ...(await ofDisableComments(workspace, findings)),
  ];
}
