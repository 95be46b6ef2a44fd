import { mayBeLearned } from '../../proposals/replacements/groups.js';
import { causeLines, causesOf } from '../../report/causes.js';
import { byPriority, isLikelyBug } from '../../report/priority.js';
import { code, count, functionName, place, tally } from '../../report/text.js';
import { REASON_LABELS } from '../../report/wording.js';
import type { FlaggedFinding } from '../../result/finding.js';
import { REASONS, type Reason } from '../../result/reasons.js';
import { groupBy } from '../../system/lists.js';
import { box, ruleKey, type Boxes } from './boxes.js';
import type { Contents } from './contents.js';
import { fold, IN_REPORT, list, partlyFolded, type Caps } from './section.js';

const REASONS_WITH_DETAIL: string[] = [
  'changes-behaviour',
  'fails-checks',
  'breaks-policy',
  'adds-finding',
  'adds-type-error',
  'no-evidence',
  'needs-decision',
];
const OPEN_BUGS = 15;
const MANY_ALIKE = 3;
const OPEN_LINES = 5;
const OPEN_RULES = 8;

function findingText(finding: FlaggedFinding, { linkToFinding }: Contents): string {
  const { file, lineAfter, ruleId, bug, message } = finding;
  return `${place(file, lineAfter, linkToFinding(finding))} ${code(ruleId)}: ${code(bug ?? message, bug ? 300 : 200)}`;
}

function lineWithDetail(finding: FlaggedFinding, contents: Contents): string {
  const { detail, reason } = finding;
  return `- ${findingText(finding, contents)}${detail && REASONS_WITH_DETAIL.includes(reason) ? `\n  ${code(detail)}` : ''}`;
}

/** The first `most`, taken from each rule in turn so that a rule with many findings hides no other. The order stays. */
function spreadOverRules(findings: FlaggedFinding[], most: number): FlaggedFinding[] {
  const turns = [...groupBy(findings, ({ ruleId, isNew }) => `${isNew} ${ruleId}`).values()].flatMap((group) =>
    group.map((finding, turn) => ({ finding, turn })),
  );
  const taken = new Set(
    turns
      .sort((a, b) => a.turn - b.turn)
      .slice(0, most)
      .map(({ finding }) => finding),
  );
  return findings.filter((finding) => taken.has(finding));
}

/** A message that repeats stands once, with a line of links for each file. */
function openLines(findings: FlaggedFinding[], contents: Contents): string[] {
  const groups = groupBy(findings, ({ ruleId, message, bug, isNew }) => `${isNew}\0${ruleId}\0${bug ?? message}`);
  return [...groups.values()].flatMap((group) => {
    const first = group[0]!;
    const bullet = first.isNew && isLikelyBug(first) ? '- **New:**' : '-';
    if (group.length < MANY_ALIKE) return group.map((finding) => `${bullet} ${findingText(finding, contents)}`);
    const linkTo = (finding: FlaggedFinding, index: number): string => {
      const [{ file, lineAfter }, url] = [finding, contents.linkToFinding(finding)];
      return index === 0 ? place(file, lineAfter, url) : url ? `[${lineAfter}](${url})` : String(lineAfter);
    };
    const files = [...groupBy(group, ({ file }) => file).values()];
    return [
      `${bullet} ${code(first.ruleId)}: ${code(first.message, 200)}`,
      ...files.map((inFile) => `  - ${inFile.map(linkTo).join(', ')}`),
    ];
  });
}

/** An unfolded list of `shown`, and a count of the others. */
function openList(heading: string, all: FlaggedFinding[], shown: FlaggedFinding[], contents: Contents): string[] {
  if (all.length === 0) return [];
  const more =
    all.length > shown.length ? [`- ${count(all.length - shown.length, 'more', 'more')}, counted below`] : [];
  return [`**${heading}** (${all.length.toLocaleString('en')})`, [...openLines(shown, contents), ...more].join('\n')];
}

function ruleCounts(findings: FlaggedFinding[]): string[] {
  const groups = [...groupBy(findings, ({ ruleId }) => ruleId)];
  const hasBugs = (group: FlaggedFinding[]): number => Number(isLikelyBug(group[0]!));
  return groups
    .sort(([, a], [, b]) => hasBugs(b) - hasBugs(a) || b.length - a.length)
    .map(([ruleId, group]) => {
      const labelOf = ({ reason }: FlaggedFinding): string => REASON_LABELS[reason];
      const why = group.every(({ reason }) => reason === group[0]!.reason) ? labelOf(group[0]!) : tally(group, labelOf);
      return `- ${code(ruleId)}: **${group.length.toLocaleString('en')}** (${why})`;
    });
}

/** One line a function, the hardest to maintain first. */
function complexLines(findings: FlaggedFinding[], { linkToFinding }: Contents): string[] {
  const functions = [...groupBy(findings, (finding) => `${finding.file}\0${finding.function}`).values()];
  const rank = ([first]: FlaggedFinding[]): number =>
    first!.maintainability?.index ?? 171 - (first!.complexity ?? 0) * 5;
  return functions
    .sort((a, b) => rank(a) - rank(b))
    .map((group) => {
      const first = group[0]!;
      const figures = `complexity ${first.complexity}${first.maintainability ? `, maintainability ${first.maintainability.index} of 171` : ''}`;
      return `- ${place(first.file, first.lineAfter, linkToFinding(first))} in ${functionName(first.function ?? '', 80)} (${figures}): ${tally(group, ({ ruleId }) => code(ruleId))}`;
    });
}

function byReason(findings: FlaggedFinding[], contents: Contents, cap: number): string[] {
  const groups = groupBy(findings, ({ reason }) => reason);
  return (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
    const group = groups.get(reason);
    if (!group) return [];
    const lines =
      reason === 'too-complex'
        ? complexLines(group, contents)
        : group.map((finding) => lineWithDetail(finding, contents));
    return [`**${REASONS[reason]}** (${group.length.toLocaleString('en')})`, list(lines, cap, IN_REPORT)];
  });
}

/** For the largest group that an example could clear. */
function teachingLine(flagged: FlaggedFinding[]): string {
  const open = flagged.filter((finding) => !finding.proposal && finding.reason !== 'declined' && mayBeLearned(finding));
  const [largest = []] = [...groupBy(open, ({ ruleId }) => ruleId).values()].sort((a, b) => b.length - a.length);
  return largest.length < MANY_ALIKE
    ? ''
    : `Fix one of the ${count(largest.length, 'finding')} of ${code(largest[0]!.ruleId)} by hand and push it to this branch. The next night offers the same edit at the others.`;
}

/** Likely bugs, then what is new, then a count for each rule. The places of the rest are folded. */
export function flaggedSections(contents: Contents, caps: Caps): string[] {
  const flagged = byPriority(contents.flagged);
  const since = contents.tag ? `since ${code(contents.tag)}` : 'since the last tag';
  const bugs = flagged.filter(isLikelyBug);
  const fresh = flagged.filter((finding) => finding.isNew && !isLikelyBug(finding) && finding.reason !== 'declined');
  const causes = causeLines(causesOf(flagged), Math.min(OPEN_LINES, caps.rules), contents.linkToPlace);
  const shownBugs = spreadOverRules(bugs, Math.min(OPEN_BUGS, caps.rules));
  const shownFresh = spreadOverRules(fresh, Math.min(OPEN_LINES, caps.rules));
  const shown = new Set([...shownBugs, ...shownFresh]);
  const rest = flagged.filter((finding) => !shown.has(finding));
  const reasons = byReason(
    flagged.filter((finding) => !hasBox(finding)),
    contents,
    caps.flagged,
  );
  return [
    ...openList('Likely bugs', bugs, shownBugs, contents),
    ...(causes.length > 0 ? ['**The largest causes**', causes.join('\n')] : []),
    ...openList(`New ${since}`, fresh, shownFresh, contents),
    ...(rest.length > 0
      ? [
          shown.size > 0 ? `**The rest, by rule** (${rest.length.toLocaleString('en')})` : '',
          partlyFolded(ruleCounts(rest), OPEN_RULES, caps.rules, IN_REPORT),
        ]
      : []),
    teachingLine(flagged),
    reasons.length > 0 && caps.flagged > 0 ? fold('Where they are, and why each was left', reasons) : '',
  ];
}

/** One that is declined only with its whole rule has the rule's box. */
function hasBox({ reason, declinedAs }: FlaggedFinding): boolean {
  return reason === 'declined' && declinedAs?.length !== 0;
}

/** An empty box for each declined rule and finding. */
export function declinedSections(contents: Contents, boxes: Boxes, caps: Caps): string[] {
  const isTicked = (keys: string[]): boolean => keys.some((key) => boxes.reticked.includes(key));
  const rules = (contents.declinedRules ?? []).map((ruleId) =>
    box('declined-rule', isTicked([ruleKey(ruleId)]), `${code(ruleId)}: the whole rule`, [ruleKey(ruleId)]),
  );
  const findings = contents.flagged.filter(hasBox).map((finding) => {
    const keys = finding.declinedAs ?? [finding.id];
    return box('declined', isTicked(keys), findingText(finding, contents), keys);
  });
  if (rules.length + findings.length === 0) return [];
  const cap = Math.min(rules.length, caps.rules) + Math.max(caps.flagged, Math.min(caps.rules, 25));
  return [
    '### Declined',
    'A person declined these fixes. Tick one to allow it again.',
    partlyFolded([...rules, ...findings], OPEN_LINES, cap, IN_REPORT),
  ];
}
