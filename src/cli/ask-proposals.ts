import { acceptCommand, describeProposal, waiting } from '../report/proposals.js';
import type { Proposal } from '../result/proposal.js';
import { mask } from '../system/secrets.js';
import { confirm, say } from './ask.js';

/** Goes through the top proposals, one question each. Returns the ids of those that the owner accepts. `--yes` accepts none. */
export async function askAboutProposals(
  repo: string,
  proposals: Proposal[],
  yes: boolean | undefined,
): Promise<string[]> {
  const shown = waiting(proposals);
  const accepted: string[] = [];
  for (const proposal of shown) {
    say('proposal', mask(describeProposal(proposal)));
    if (!yes && (await confirm('Accept it?', false))) accepted.push(proposal.id);
  }
  const left = shown.filter(({ id }) => !accepted.includes(id));
  if (left.length > 0)
    say('', `To accept one later, tick it in the draft, or run: ${acceptCommand(repo, left.slice(0, 1))}`);
  return accepted;
}
