import { diffLinesOf, EFFECT_LABELS, MOST_SHOWN, reachOfProposal, waiting } from '../../report/proposals.js';
import { code, count, oneLine, place } from '../../report/text.js';
import { withProposals, type Proposal, type ProposalFacts } from '../../result/proposal.js';
import { groupBy } from '../../system/lists.js';
import { box, type Boxes } from './boxes.js';
import type { Contents } from './contents.js';
import { fold, list, type Caps } from './section.js';

const OPEN_PROPOSALS = 3;

/** Code from the repo, in which no line can pass for a box or a marker of ours. */
function codeBlock(language: string, lines: string[]): string {
  const text = lines.join('\n').replaceAll('<!--', '<\u200B!--');
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function meaningOf({ effect, sentence }: ProposalFacts): string {
  return `${EFFECT_LABELS[effect]}. ${oneLine(sentence)}`;
}

function sourceOf({ replacement, learnedFrom, origin }: ProposalFacts): string[] {
  if (!replacement || origin === 'config') return [];
  const lines = JSON.stringify({ replacements: [replacement] }, null, 2)
    .split('\n')
    .slice(1, -1);
  return [
    `Learned from ${oneLine(learnedFrom ?? 'an example')}. To keep or adjust it, put this in the config:`,
    codeBlock(
      'json',
      lines.map((line) => line.slice(2)),
    ),
  ];
}

/** The proposals that wait for a decision, each with an empty box. */
export function waitingSection({ proposals = [], linkToPlace }: Contents, boxes: Boxes, caps: Caps): string[] {
  const shown = waiting(proposals, Math.min(caps.isTerse ? OPEN_PROPOSALS : MOST_SHOWN, caps.rules));
  const blocksOf = (proposal: Proposal): string[] => {
    const { id, title, ruleId, example } = proposal;
    return [
      box(
        'proposal',
        boxes.reticked.includes(id),
        `**${oneLine(title)}**: ${reachOfProposal(proposal)} of ${code(ruleId)}`,
        [id],
      ),
      `${meaningOf(proposal)} In ${place(example.file, example.line, linkToPlace?.(example))}:`,
      codeBlock('diff', diffLinesOf(example)),
      ...sourceOf(proposal),
    ];
  };
  const rest = shown.slice(OPEN_PROPOSALS);
  if (shown.length === 0) return [];
  return [
    '### Proposals',
    'None of these is in the draft. Tick one, and the next night makes that edit wherever it lints, compiles and passes the checks, also in later code.',
    ...shown.slice(0, OPEN_PROPOSALS).flatMap(blocksOf),
    rest.length > 0 ? fold(count(rest.length, 'more proposal'), rest.flatMap(blocksOf)) : '',
  ];
}

/** Every accepted proposal with a ticked box, and a box for each fix under it. */
export function acceptedSection({ fixes, accepted = [], linkToFix }: Contents, boxes: Boxes, caps: Caps): string[] {
  const byProposal = groupBy(fixes, ({ proposal }) => proposal?.id);
  const all = withProposals(
    accepted,
    fixes.flatMap(({ proposal }) => proposal ?? []),
  );
  const blocksOf = (proposal: ProposalFacts): string[] => {
    const { id, title, ruleId } = proposal;
    const own = byProposal.get(id) ?? [];
    const head = `**${oneLine(title)}**: ${own.length > 0 ? count(own.length, 'fix', 'fixes') : 'no fix in this draft'} for ${code(ruleId)}`;
    const sites = own.map((fix) => {
      const where = place(fix.file, fix.line, caps.isTerse ? undefined : linkToFix(fix));
      return box(
        'fix',
        !fix.ids.some((key) => boxes.unticked.includes(key)),
        fix.value ? `${where}: ${code(fix.value)}` : where,
        fix.ids,
      );
    });
    const line = accepted.includes(proposal)
      ? box('proposal', !boxes.unticked.includes(id), head, [id])
      : `- ${head}, accepted in the config`;
    const most = Math.floor((caps.fixes * own.length) / fixes.length);
    return own.length > 0
      ? [line, meaningOf(proposal), fold(count(own.length, 'site'), [list(sites, most, 'listed in the commits')])]
      : [line];
  };
  if (all.length === 0) return [];
  return [
    '### Accepted proposals',
    'These fixes rest on a decision, so read them. Untick a site to decline it, or a proposal to take it back with its fixes.',
    ...all.flatMap(blocksOf),
  ];
}
