import { isNamed, withProposals, type Acceptances, type ProposalFacts } from '../../result/proposal.js';
import { readProposalBoxes } from '../text/boxes.js';
import { latestCopy, StoredProposal } from './decline-record.js';
import type { DraftRecord } from './draft-record.js';

/** What one pull request records. A night that was stopped after its push left a newer record in its commits. */
function recordedIn({ marker, copy, commits }: DraftRecord): ProposalFacts[] | undefined {
  const newer = latestCopy(
    commits.filter(({ round = 0 }) => round > (marker?.round ?? Infinity)),
    [],
  );
  return (newer ?? marker ?? copy)?.accepted;
}

function after(earlier: ProposalFacts[], record: DraftRecord): ProposalFacts[] {
  const { offered = [] } = record.marker ?? {};
  const { unticked, reticked } = readProposalBoxes(record.body);
  const kept = (recordedIn(record) ?? earlier).filter(({ id }) => !unticked.includes(id));
  return withProposals(
    kept,
    offered.filter(({ id }) => reticked.includes(id)),
  );
}

/** The proposals that people have accepted, in these pull requests, oldest first. `--reconsider` takes one back by its id. */
export function collectAccepted(records: DraftRecord[], reconsider: readonly string[]): ProposalFacts[] {
  return records.reduce(after, []).filter(({ id }) => !reconsider.includes(id));
}

/** Records what `--accept` has accepted tonight, so that it holds for those edits and no later ones of their rules. */
export function withGiven(acceptances: Acceptances, proposals: ProposalFacts[]): Acceptances {
  const named = proposals.filter((proposal) => proposal.origin !== 'config' && isNamed(acceptances.given, proposal));
  const recorded = withProposals(
    acceptances.recorded,
    named.map((proposal) => StoredProposal.parse(proposal)),
  );
  return { ...acceptances, recorded };
}
