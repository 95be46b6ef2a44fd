import type { Batch } from '../../changes/batch.js';
import type { Member } from '../../changes/change-set.js';
import type { JudgeContext } from '../../changes/context.js';
import { fenceAround, fenceOfFinding } from '../../changes/fence.js';
import type { Gradings } from '../../changes/kind.js';
import { UNCONFIRMED } from '../../changes/refusals.js';
import type { Problem } from '../../compiler/protocol.js';
import { code } from '../../report/text.js';
import type { Assumption } from '../../result/proposal.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import type { Change } from '../../syntax/function-change.js';
import { inLanes } from '../../system/lanes.js';
import { gradeMember } from '../body/evidence.js';
import { checkSignature } from '../body/signature.js';
import { alone } from './alone.js';

const MAY_CHANGE: Assumption = {
  code: 'behaviour',
  effect: 'changes',
  sentence: 'The linter only suggests this edit, since it can change behaviour.',
};

/** A longer counterexample is harder to read than the edit. */
const MAX_EXAMPLE = 160;

const NOT_PROPOSED = refuse('no-evidence', 'The edit may change behaviour.', 'Leave this finding to a person.');

function assuming(refusal: Refusal, assumption: Assumption): Refusal {
  return { ...refusal, assumption };
}

/** What stands between an edit of the linter's or of a recipe and a plain fix. */
async function compare(batch: Batch, member: Member, context: JudgeContext): Promise<Refusal | undefined> {
  const { source } = batch.filesOf(member)[0]!.state;
  const change = alone(member, source) as Change;
  const isSuggestion = member.tool === 'suggestion';
  const isComplex =
    [change.before, change.after].some(
      (version) => fenceAround(version.source, version.fn, context).kind === 'too-complex',
    ) || fenceOfFinding(source, member.target!, context).kind === 'too-complex';
  // A comparison of a complex function is slow, and could not change what is said of a suggestion.
  if (isSuggestion && isComplex) return assuming(NOT_PROPOSED, MAY_CHANGE);

  const found = checkSignature(change) ?? (await gradeMember(batch, member, change, context));
  if (!('kind' in found)) return isComplex ? assuming(NOT_PROPOSED, UNCONFIRMED) : undefined;
  if (found.assumption) return isSuggestion ? assuming(found, MAY_CHANGE) : found;
  // A recipe is meant to keep the behaviour, so one that does not is wrong here.
  if (member.by === 'recipe') return found;
  const example = found.detail.length > MAX_EXAMPLE ? '' : `, as in ${code(found.detail, MAX_EXAMPLE)}`;
  const sentence = found.reason === 'changes-behaviour' ? `Some inputs give another result${example}.` : found.detail;
  return assuming(found, { ...MAY_CHANGE, sentence });
}

/** There is no evidence but the owner's acceptance. A comparison only tells what that is for. */
export async function byAssumption(batch: Batch, context: JudgeContext): Promise<Gradings> {
  const problems: Problem[] = [];
  await inLanes(batch.members, 2, async (member) => {
    if (
      batch.assumptionsOf(member).some(({ effect }) => effect === 'quiets') ||
      (member.proposed && !member.proposed.isCompared)
    )
      return;
    const refusal = member.proposed ? await compare(batch, member, context) : NOT_PROPOSED;
    if (refusal) problems.push(batch.blame([member], refusal));
  });
  return { gradings: batch.members.map(() => ({ evidence: 'accepted' })), problems };
}
