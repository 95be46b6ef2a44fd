import { diffArrays } from 'diff/lib/diff/array.js';
import type { Effect, Example, Proposal } from '../result/proposal.js';
import { quoteForShell } from '../system/command.js';
import { code, count, oneLine } from './text.js';

/** How many of the waiting proposals the draft, the terminal and `init` show. */
export const MOST_SHOWN = 10;

export const EFFECT_LABELS: Record<Effect, string> = {
  same: 'Rests on an assumption',
  changes: 'Changes behaviour',
  quiets: 'Only quiets the rule',
};

/** The few that clear the most, of those that wait for a decision. */
export function waiting<Listed extends Pick<Proposal, 'accepted'>>(proposals: Listed[], most = MOST_SHOWN): Listed[] {
  return proposals.filter(({ accepted }) => !accepted).slice(0, most);
}

/** Such as "about 57 findings, and about 12 more in complex functions". */
export function reachOfProposal({
  findings,
  isEstimate,
  inComplexFunctions,
}: Pick<Proposal, 'findings' | 'isEstimate' | 'inComplexFunctions'>): string {
  const more =
    inComplexFunctions > 0 ? `, and about ${inComplexFunctions.toLocaleString('en')} more in complex functions` : '';
  return `${isEstimate ? 'an estimated ' : ''}${count(findings, 'finding')}${more}`;
}

/** An example as the lines of a diff. */
export function diffLinesOf({ before, after }: Example): string[] {
  return diffArrays(before.split('\n'), after ? after.split('\n') : []).flatMap(({ added, removed, value }) =>
    value.map((line) => `${added ? '+' : removed ? '-' : ' '} ${oneLine(`.${line.replaceAll('\t', '  ')}`).slice(1)}`),
  );
}

/** One proposal for a terminal or an agent. */
export function describeProposal(proposal: Proposal): string {
  const { id, title, ruleId, effect, sentence, example, learnedFrom, replacement, origin } = proposal;
  return [
    `${id}  ${oneLine(title)}: ${reachOfProposal(proposal)} of ${code(ruleId)}`,
    `${EFFECT_LABELS[effect]}. ${oneLine(sentence)}`,
    ...(learnedFrom ? [`Learned from ${oneLine(learnedFrom)}.`] : []),
    ...(replacement && origin !== 'config'
      ? [`For "replacements" in the config: ${oneLine(JSON.stringify(replacement))}`]
      : []),
    oneLine(`${example.file}:${example.line}`),
    ...diffLinesOf(example),
  ].join('\n');
}

/** The command that accepts these proposals. */
export function acceptCommand(repo: string, proposals: Pick<Proposal, 'id'>[]): string {
  return `nightmend run ${quoteForShell(repo)} --accept ${proposals.map(({ id }) => id).join(',')}`;
}
