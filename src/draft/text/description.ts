import { code, count, phrase, place, tally } from '../../report/text.js';
import { authorName, EVIDENCE_MEANINGS, LABEL_MEANINGS, linterOf } from '../../report/wording.js';
import { groupBy } from '../../system/lists.js';
import { subjectFor, type Convention } from '../commit/convention.js';
import { verdictComment, warningsFor, type LastVerdict } from '../records/last-verdict.js';
import { filesOf, type ActiveFix } from '../records/trailers.js';
import type { Boxes } from './boxes.js';
import type { Contents } from './contents.js';
import { fixedSections } from './fixed-list.js';
import { declinedSections, flaggedSections } from './flagged-list.js';
import { opening } from './opening.js';
import { acceptedSection, waitingSection } from './proposal-list.js';
import { fold, list, type Caps } from './section.js';

const WHOLE: Caps = { fixes: Infinity, flagged: Infinity, rules: Infinity };
/** Tried in turn until the text fits. A fix loses its box only after all else has been cut. */
const CAPS: Caps[] = [
  ...[25, 10, 3].map((flagged) => ({ ...WHOLE, flagged })),
  ...[3, 0].map((flagged) => ({ ...WHOLE, flagged, isTerse: true })),
  ...[600, 450, 300, 200, 100].map((fixes) => ({ fixes, flagged: 0, rules: 100, isTerse: true })),
  { fixes: 30, flagged: 0, rules: 30, isTerse: true },
  { fixes: 0, flagged: 0, rules: 5, isTerse: true },
  { fixes: 0, flagged: 0, rules: 0, isTerse: true },
];

/** A squash merge makes the title a commit's subject, and adds the pull request's number. */
export function titleFor({ fixes, takenOut }: Pick<Contents, 'fixes' | 'takenOut'>, convention: Convention): string {
  if (takenOut && fixes.length === 0) return subjectFor(convention, ['Take out the unticked fixes', 'Take out fixes']);
  const files = count(filesOf(fixes).length, 'file');
  const counted = count(fixes.length, `${linterOf(fixes)} fix`, `${linterOf(fixes)} fixes`);
  if (!convention.prefix && !convention.suffix) return `nightmend: ${counted} in ${files}`;
  const made = `Apply ${counted}`;
  return subjectFor(convention, [`${made} in ${files}`, made, 'Fix lint'], ' (#12345)'.length);
}

function verdictOf({ verdict, baseCommit, checks }: Contents): LastVerdict {
  return { base: baseCommit, stale: [], ...verdict, checks };
}

/** Whether a body says of the evidence what these contents would. */
export function showsVerdict(body: string, contents: Contents): boolean {
  const verdict = verdictOf(contents);
  const lines = [verdictComment(verdict), ...warningsFor(verdict, contents.baseCommit).join('\n').split('\n')];
  return contents.fixes.length === 0 || lines.every((line) => body.includes(line.trim()));
}

function evidenceFold(fixes: ActiveFix[], { base }: LastVerdict): string {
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
  return fold('Who made the fixes, and on what evidence', [
    `${tally(fixes, (each) => `by ${authorName(each)}`)}. The evidence, which is not a proof:`,
    grades.join('\n'),
    ...(labels.length > 0 ? ['How much is known of each type that replaces `any`:', labels.join('\n')] : []),
    ...(base
      ? [`The evidence and the checks are for this draft merged with ${code(base.slice(0, 12))} of the base branch.`]
      : []),
  ]);
}

function takenOutSection({ takenOut }: Contents, caps: Caps): string[] {
  if (!takenOut) return [];
  const lines = takenOut.fixes.map(({ file, line, ruleId }) => `- ${place(file, line, undefined)} ${code(ruleId)}`);
  const why = `These fixes were unticked in #${takenOut.number}, which was merged before a night could take them out. This draft reverts them.`;
  return ['### Taken out', why, list(lines, Math.min(caps.fixes, 50), 'in the first commit')];
}

function render(contents: Contents, boxes: Boxes, caps: Caps): string {
  const { fixes, flagged, scanned, keptBranch } = contents;
  const verdict = verdictOf(contents);
  const plain = fixes.filter(({ proposal }) => !proposal);
  const records = [
    verdictComment(verdict),
    keptBranch ? `Commits that a person left on the previous draft's branch are kept on ${code(keptBranch)}.` : '',
  ];
  const fixed = [
    '### Fixed',
    'Untick a fix or a whole rule, and the next night takes it out and does not propose it again. Closing this pull request declines every fix in it.',
    ...fixedSections({ ...contents, fixes: plain }, boxes, {
      ...caps,
      fixes: Math.floor((caps.fixes * plain.length) / fixes.length),
    }),
    evidenceFold(plain, verdict),
  ];
  const left = [
    '### Flagged',
    `The night swept ${phrase(scanned)}, and left ${count(flagged.length, 'finding')}. \`nightmend tasks\` gives the list to a colleague or a coding agent.`,
    ...flaggedSections(contents, caps),
  ];
  return [
    ...(fixes.length > 0 ? warningsFor(verdict, contents.baseCommit) : []),
    ...opening(contents),
    ...takenOutSection(contents, caps),
    ...(fixes.length > 0 ? records : []),
    ...(plain.length > 0 ? fixed : []),
    ...acceptedSection(contents, boxes, caps),
    ...waitingSection(contents, boxes, caps),
    ...(flagged.length > 0 ? left : []),
    ...declinedSections(contents, boxes, caps),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The pull request's text, cut to fit. With room for everything, it is the full report. */
export function describe(contents: Contents, boxes: Boxes, room: number): string {
  if (room === Infinity) return render(contents, boxes, WHOLE);
  for (const caps of CAPS) {
    const text = render(contents, boxes, caps);
    if (Buffer.byteLength(text) <= room) return text;
  }
  return '';
}
