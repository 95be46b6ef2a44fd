import type { ChangeSet, Proposed } from '../changes/change-set.js';
import { IMPORTS } from '../kinds/imports/kind.js';
import { REPLACE } from '../kinds/replace/kind.js';
import { TYPES } from '../kinds/types/kind.js';
import { proposeAcrossFiles } from '../recipes/propose-across-files.js';
import { proposeBodyChanges } from '../recipes/propose.js';
import { commentAt, removeComment } from '../recipes/rules/silencing-comments.js';
import { code } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import { editId, type Assumption } from '../result/proposal.js';
import { canonicalRule } from '../result/rule-names.js';
import { BARE_COMMENT, isDebt } from '../result/silencing.js';
import { overlaps } from '../syntax/ast.js';
import { applyEdits } from '../syntax/edits.js';
import { groupBy } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Offer } from './offer.js';

const NOT_WANTED: Assumption = {
  code: 'comment-needless',
  effect: 'same',
  sentence: 'It assumes that a comment which gives no reason was not meant to keep the code as it is.',
};

/** The findings that some disable comments of one file hide, each at its own place in the file. */
async function hiddenBy(workspace: Workspace, comments: Finding[]): Promise<Map<Finding, Finding[]>> {
  const { source, findings } = workspace.stateOf(comments[0]!.file);
  const edits = comments.map(({ start, end }) => ({
    start,
    end,
    text: source.slice({ start, end }).replace('-disable', '-ignored'),
  }));
  const shown = await workspace.findingsWith(source.file, applyEdits(source.text, edits));
  const hidden = shown.filter(
    ({ ruleId, start }) => !findings.some((other) => other.ruleId === ruleId && other.start === start),
  );
  return new Map(
    comments.map((comment) => [
      comment,
      hidden.filter(({ line }) => line === comment.line + Number(comment.message.includes('next-line'))),
    ]),
  );
}

/** The edits that would fix a finding unasked, if no comment hid it. */
async function plainFixesOf(workspace: Workspace, finding: Finding): Promise<ChangeSet[]> {
  const state = workspace.stateOf(finding.file);
  const bodies = (['fixers', 'recipes'] as const).flatMap((stage) => {
    const found = proposeBodyChanges(workspace.settings, state, finding, stage);
    return 'kind' in found ? [] : found.filter(({ tool }) => tool !== 'suggestion');
  });
  const [across = []] = (await proposeAcrossFiles(workspace, [finding])).values();
  return [...bodies, ...('kind' in across ? [] : across.filter(({ kind }) => kind === TYPES || kind === IMPORTS))];
}

/** For a disable comment without a reason: the fix of what it hides, together with its removal. */
export async function ofDisableComments(workspace: Workspace, findings: Finding[]): Promise<Offer[]> {
  const isFixable = ({ message }: Finding): boolean =>
    !workspace.settings.flagOnlyRules.some((rule) => message.includes(canonicalRule(rule)));
  const comments = findings.filter(
    (finding) => !isDebt(finding) && isFixable(finding) && commentAt(workspace.stateOf(finding.file), finding),
  );
  const offers: Offer[] = [];
  for (const inFile of groupBy(comments, ({ file }) => file).values())
    for (const [target, [hidden]] of await hiddenBy(workspace, inFile)) {
      const state = workspace.stateOf(target.file);
      const removal = removeComment(state, commentAt(state, target)!);
      for (const fix of hidden && !workspace.isDeclined(hidden) ? await plainFixesOf(workspace, hidden) : []) {
        const own = (fix.edits.get(target.file) ?? []).map((edit) => ({
          ...edit,
          fixer: fix.by === 'eslint' ? hidden : undefined,
        }));
        if (own.some((edit) => overlaps(edit, removal))) continue;
        const proposed: Proposed = {
          edit: editId(hidden!.ruleId, BARE_COMMENT),
          title: '',
          origin: 'recipe',
          assumption: NOT_WANTED,
          isCompared: true,
        };
        const title = `Fix ${code(canonicalRule(hidden!.ruleId))} under a disable comment, and remove the comment`;
        offers.push({
          ...fix,
          kind: fix.kind.isInOneFunction ? REPLACE : fix.kind,
          edits: new Map(fix.edits).set(target.file, [removal, ...own]),
          target,
          proposed: { ...proposed, title },
        });
      }
    }
  return offers;
}
