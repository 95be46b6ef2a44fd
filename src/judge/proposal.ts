import type { Batch } from '../changes/batch.js';
import type { Member } from '../changes/change-set.js';
import type { JudgeContext } from '../changes/context.js';
import { UNCONFIRMED } from '../changes/refusals.js';
import type { Problem } from '../compiler/protocol.js';
import { EFFECTS, type ProposalFacts } from '../result/proposal.js';
import { refuse } from '../result/reasons.js';
import { shortHash } from '../system/hash.js';
import { groupBy } from '../system/lists.js';

const NEEDS_NO_PROPOSAL = refuse('needs-decision', 'The edit assumes nothing.', 'Make it without a proposal.');

/** The proposal that a change set belongs to. Returns `undefined` for one that is not proposed, or that assumes nothing. */
export function proposalOf(batch: Batch, member: Member): ProposalFacts | undefined {
  const all = batch.assumptionsOf(member);
  const effect = EFFECTS.findLast((each) => all.some((assumption) => assumption.effect === each));
  if (!member.proposed || !effect) return undefined;
  // The owner reads a change in behaviour anyway, so that nothing could be compared adds nothing to it.
  const telling = all.filter(
    (each) => each.effect === effect || (effect !== 'quiets' && each.code !== UNCONFIRMED.code),
  );
  const assumptions = [...groupBy(telling, ({ code }) => code).values()].map(([first]) => first!);
  const { edit, title, origin, replacement, learnedFrom } = member.proposed;
  return {
    id: edit + shortHash(assumptions.map(({ code }) => code).sort(), 4),
    ruleId: member.target?.ruleId ?? '',
    title: assumptions.find((each) => each.title)?.title ?? title,
    sentence: assumptions.map(({ sentence }) => sentence).join(' '),
    ...{ effect, origin, replacement, learnedFrom },
  };
}

/** Refuses each proposed change set whose proposal the owner has not accepted. */
export function checkAccepted(batch: Batch, context: JudgeContext): Problem[] {
  return batch.members.flatMap((member) => {
    const proposal = proposalOf(batch, member);
    if (!member.proposed || (proposal && context.isAccepted(proposal))) return [];
    const refusal = proposal
      ? refuse('needs-decision', `The edit needs a person's decision. ${proposal.sentence}`, 'Ask a person.')
      : NEEDS_NO_PROPOSAL;
    return batch.blame([member], { ...refusal, isUnaccepted: true });
  });
}
