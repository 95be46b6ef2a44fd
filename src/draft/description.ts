import { code, count, functionName, phrase, place, tally } from '../report/text.js';
import { AUTHOR_NAMES, checkOutcome, EVIDENCE_MEANINGS, LABEL_MEANINGS } from '../report/wording.js';
import type { FlaggedFinding } from '../result/finding.js';
import type { CheckReport } from '../result/night.js';
import { REASONS, type Reason } from '../result/reasons.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import { groupBy } from '../system/lists.js';
import { subjectFor, type Convention } from './convention.js';
import { box, type Boxes } from './boxes.js';
import { fixedSections } from './fixed-list.js';
import { renewalComment, warningsFor, type Renewal } from './renewal.js';
import { section } from './section.js';
import { filesOf, type ActiveFix } from './trailers.js';

export interface Contents {
  fixes: ActiveFix[];
  flagged: FlaggedFinding[];
  checks: CheckReport[];
  /** The base branch's commit tonight. */
  baseCommit?: string;
  /** Missing where every fix is tonight's. */
  renewal?: Renewal;
  /** Such as "14 files changed since v2.3.0". */
  scanned: string;
  /** Where a person's commits from an earlier draft were kept. */
  keptBranch?: string;
  linkToFix(fix: ActiveFix): string | undefined;
  linkToFinding(finding: FlaggedFinding): string | undefined;
}

const REASONS_WITH_DETAIL: string[] = [
  'changes-behaviour',
  'fails-checks',
  'breaks-policy',
  'adds-finding',
  'adds-type-error',
  'no-evidence',
  'needs-decision',
];
/** Tried in turn until the text fits: how many fixes, and how many flagged findings per reason, are listed. */
const CAPS: [number, number][] = [
  [Infinity, 25],
  [Infinity, 10],
  [Infinity, 3],
  [200, 3],
  [100, 3],
  [30, 1],
  [0, 0],
];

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

function declinedBox({ id, declinedAs: ids = [id] }: FlaggedFinding, text: string, boxes: Boxes): string {
  return box(
    'declined',
    ids.some((key) => boxes.reticked.includes(key)),
    text,
    ids,
  );
}

function flaggedSections(contents: Contents, boxes: Boxes, cap: number): string[] {
  const byReason = groupBy(contents.flagged, ({ reason }) => reason);
  return (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
    const findings = byReason.get(reason);
    if (!findings) return [];
    const lineFor = (finding: FlaggedFinding): string => {
      const text = `${place(finding.file, finding.lineAfter, contents.linkToFinding(finding))} ${code(finding.ruleId)}: ${code(finding.message, 120)}`;
      if (reason === 'declined') return declinedBox(finding, text, boxes);
      return finding.detail && REASONS_WITH_DETAIL.includes(reason)
        ? `- ${text}\n  ${code(finding.detail)}`
        : `- ${text}`;
    };
    const hint = reason === 'declined' ? '. Tick one to allow its fix again.' : '';
    const lines = reason === 'too-complex' ? complexLines(findings, contents) : findings.map(lineFor);
    return section(`**${REASONS[reason]}** (${findings.length.toLocaleString('en')})${hint}`, lines, {
      cap,
      rest: "listed in nightmend's local report",
    });
  });
}

/** A squash merge makes the title a commit's subject, and adds the pull request's number. */
export function titleFor(fixes: ActiveFix[], convention: Convention): string {
  const files = count(filesOf(fixes).length, 'file');
  if (!convention.prefix && !convention.suffix)
    return `nightmend: ${count(fixes.length, 'ESLint fix', 'ESLint fixes')} in ${files}`;
  const made = `Apply ${count(fixes.length, 'ESLint fix', 'ESLint fixes')}`;
  return subjectFor(convention, [`${made} in ${files}`, made, 'Fix lint'], ' (#12345)'.length);
}

/** Ends the sentence that counts the fixes. */
function whereAndWhat(fixes: ActiveFix[]): string {
  if (fixes.some(({ kind }) => kind !== 'body')) return `. By kind: ${tally(fixes, ({ kind }) => code(kind))}.`;
  const isInside = fixes.every((fix) => fix.function !== TOP_LEVEL);
  return `, all ${isInside ? 'inside simple functions' : 'in simple functions or at the top level'}.`;
}

function renewalOf({ renewal, baseCommit, checks }: Contents): Renewal {
  return { base: baseCommit, stale: [], ...renewal, checks };
}

/** Whether a body says of the evidence what these contents would. */
export function showsRenewal(body: string, contents: Contents): boolean {
  const renewal = renewalOf(contents);
  const lines = [renewalComment(renewal), ...warningsFor(renewal, contents.baseCommit).join('\n').split('\n')];
  return contents.fixes.length === 0 || lines.every((line) => body.includes(line.trim()));
}

function render(contents: Contents, boxes: Boxes, [mostFixes, mostFlagged]: [number, number]): string {
  const { fixes, flagged, checks, scanned, keptBranch } = contents;
  const grades = [...groupBy(fixes, ({ evidence }) => evidence)].map(
    ([grade, group]) => `- **${group.length} ${grade}**: ${EVIDENCE_MEANINGS[grade]}.`,
  );
  const typed = fixes.filter(({ restsOnTypes }) => restsOnTypes).length;
  if (typed > 0)
    grades.push(
      `- Of those compared, **${typed} on declared types**: the inputs held only values that the types allow.`,
    );
  const labels = [...groupBy(fixes, ({ typeLabel }) => typeLabel)].flatMap(([label, group]) =>
    label ? `- **${group.length} ${label}**: ${LABEL_MEANINGS[label]}.` : [],
  );
  const ran = checks.map((check) => `${code(check.command)} ${checkOutcome(check)}`).join('; ');
  const renewal = renewalOf(contents);
  const fixed = [
    ...warningsFor(renewal, contents.baseCommit),
    `**${count(fixes.length, 'fix', 'fixes')}** (${tally(fixes, ({ by }) => `by ${AUTHOR_NAMES[by]}`)})${whereAndWhat(fixes)} The evidence, which is not a proof:`,
    grades.join('\n'),
    labels.length > 0 ? `How much is known of each type that replaces \`any\`:\n\n${labels.join('\n')}` : '',
    `**Checks:** ${ran || 'the repo has none that nightmend could find'}.`,
    renewal.base
      ? `The evidence and the checks are for this draft merged with ${code(renewal.base.slice(0, 12))} of the base branch.`
      : '',
    renewalComment(renewal),
    keptBranch ? `Commits that a person left on the previous draft's branch are kept on ${code(keptBranch)}.` : '',
    '### Fixed',
    'Untick a fix and the next night takes it out. Closing this pull request declines them all. A declined fix never comes back.',
    ...fixedSections(contents, boxes, mostFixes),
  ];
  const left = [
    `### Flagged`,
    `${count(flagged.length, 'finding')} left as they are, in ${phrase(scanned)}.`,
    ...flaggedSections(contents, boxes, mostFlagged),
  ];
  return [...(fixes.length > 0 ? fixed : ['No fixes.']), ...(flagged.length > 0 ? left : [])]
    .filter(Boolean)
    .join('\n\n');
}

/** The pull request's text, cut to fit. With room for everything, it is the full report. */
export function describe(contents: Contents, boxes: Boxes, room: number): string {
  if (room === Infinity) return render(contents, boxes, [Infinity, Infinity]);
  for (const caps of CAPS) {
    const text = render(contents, boxes, caps);
    if (Buffer.byteLength(text) <= room) return text;
  }
  return '';
}
