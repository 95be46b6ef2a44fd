import { ruleFor } from '../recipes/all-rules.js';
import { code, count, functionName, phrase, place, tally } from '../report/text.js';
import { AUTHOR_NAMES, CHECK_OUTCOMES } from '../report/wording.js';
import type { FlaggedFinding } from '../result/finding.js';
import { AUTHORS, type Evidence } from '../result/fix.js';
import type { CheckReport } from '../result/night.js';
import { REASONS, type Reason } from '../result/reasons.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import { groupBy } from '../system/lists.js';
import { box, type Boxes } from './boxes.js';
import type { ActiveFix } from './trailers.js';

export interface Contents {
  fixes: ActiveFix[];
  flagged: FlaggedFinding[];
  checks: CheckReport[];
  /** Such as "14 files changed since v2.3.0". */
  scanned: string;
  /** Where a person's commits from an earlier draft were kept. */
  keptBranch?: string;
  linkToFix(fix: ActiveFix): string | undefined;
  linkToFinding(finding: FlaggedFinding): string | undefined;
}

const MEANING: Record<Evidence, string> = {
  identical: 'before and after compile and minify to the same code',
  compared: 'both versions ran on the same generated inputs, reached every changed branch, and agreed',
  analysed: 'the compiler shows that nothing uses or can observe what was removed or moved',
  checked: "only lint, types and the repo's checks vouch for it; it is ESLint's own fix for a trusted rule",
};
const TOOL_NOTES: Record<string, string> = {
  suggestion: ' (its suggestion)',
  rename_variable: ' (it chose the name)',
  copy_parameter: ' (it chose the name)',
  replace_function: ' (its own rewrite)',
};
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
const MAX_OPEN_LIST_LENGTH = 10;

function section(heading: string, lines: string[], cap: number, rest: string): string {
  const shown = [
    ...lines.slice(0, cap),
    ...(lines.length > cap ? [`- ${count(lines.length - cap, 'more', 'more')}, ${rest}`] : []),
  ].join('\n');
  return `${heading}\n\n${lines.length > MAX_OPEN_LIST_LENGTH ? `<details><summary>Show ${lines.length.toLocaleString('en')}</summary>\n\n${shown}\n\n</details>` : shown}`;
}

function fixedSections({ fixes, linkToFix }: Contents, boxes: Boxes, cap: number): string[] {
  // The model's work needs the closest look, so it comes first.
  const ordered = fixes.toSorted(
    (a, b) =>
      AUTHORS.indexOf(b.by) - AUTHORS.indexOf(a.by) ||
      a.ruleId.localeCompare(b.ruleId, 'en') ||
      a.file.localeCompare(b.file, 'en') ||
      a.line - b.line,
  );
  let room = cap;
  return [...groupBy(ordered, ({ ruleId }) => ruleId)].map(([ruleId, group]) => {
    const lines = group.map((fix) => {
      const text = `${place(fix.file, fix.line, linkToFix(fix))} in ${functionName(fix.function.split('/').at(-1)!, 60)}: by ${AUTHOR_NAMES[fix.by]}${TOOL_NOTES[fix.tool] ?? ''}, ${fix.evidence}`;
      return box('fix', !fix.ids.some((id) => boxes.unticked.includes(id)), text, fix.ids);
    });
    const { hazard } = ruleFor(ruleId);
    const text = section(
      `**${code(ruleId)}** (${group.length})${hazard ? `\n\n${hazard}` : ''}`,
      lines,
      Math.max(room, 0),
      'listed in the commits',
    );
    room -= group.length;
    return text;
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

function flaggedSections(contents: Contents, boxes: Boxes, cap: number): string[] {
  const byReason = groupBy(contents.flagged, ({ reason }) => reason);
  return (Object.keys(REASONS) as Reason[]).flatMap((reason) => {
    const findings = byReason.get(reason);
    if (!findings) return [];
    const lineFor = (finding: FlaggedFinding): string => {
      const text = `${place(finding.file, finding.lineAfter, contents.linkToFinding(finding))} ${code(finding.ruleId)}: ${code(finding.message, 120)}`;
      if (reason === 'declined') return box('declined', boxes.reticked.includes(finding.id), text, [finding.id]);
      return finding.detail && ['changes-behaviour', 'fails-checks', 'breaks-policy', 'adds-finding'].includes(reason)
        ? `- ${text}\n  ${code(finding.detail)}`
        : `- ${text}`;
    };
    const hint = reason === 'declined' ? '. Tick one to allow its fix again.' : '';
    const lines = reason === 'too-complex' ? complexLines(findings, contents) : findings.map(lineFor);
    return section(
      `**${REASONS[reason]}** (${findings.length.toLocaleString('en')})${hint}`,
      lines,
      cap,
      "listed in nightmend's local report",
    );
  });
}

export function titleFor(fixes: ActiveFix[]): string {
  return `nightmend: ${count(fixes.length, 'ESLint fix', 'ESLint fixes')} in ${count(new Set(fixes.map(({ file }) => file)).size, 'file')}`;
}

function render(contents: Contents, boxes: Boxes, [mostFixes, mostFlagged]: [number, number]): string {
  const { fixes, flagged, checks, scanned, keptBranch } = contents;
  const grades = [...groupBy(fixes, ({ evidence }) => evidence)].map(
    ([grade, group]) => `- **${group.length} ${grade}**: ${MEANING[grade]}.`,
  );
  const ran = checks.map(({ command, outcome }) => `${code(command)} ${CHECK_OUTCOMES[outcome]}`).join('; ');
  const fixed = [
    `**${count(fixes.length, 'fix', 'fixes')}** (${tally(fixes, ({ by }) => `by ${AUTHOR_NAMES[by]}`)}), all ${fixes.some((fix) => fix.function === TOP_LEVEL) ? 'in simple functions or at the top level' : 'inside simple functions'}. The evidence, which is not a proof:`,
    grades.join('\n'),
    `**Checks:** ${ran || 'the repo has none that nightmend could find'}.`,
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
