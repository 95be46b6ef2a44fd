import type { FixedFinding } from '../result/finding.js';
import type { DraftReport, NightResult } from '../result/night.js';
import { canonicalRule } from '../result/rule-names.js';
import { unique } from '../system/lists.js';
import { besideComments, COUNTED } from './outlook.js';
import { acceptCommand, reachOfProposal, waiting } from './proposals.js';
import { count, oneLine, tally } from './text.js';
import { authorName, checkOutcome } from './wording.js';

const MAX_SKIPPED_SHOWN = 5;
const MAX_CLAIMED_SHOWN = 5;
const MAX_PROPOSALS_SHOWN = 5;

function draftLine({ action, planned, why, number, url, commits }: DraftReport): string {
  const name = number === undefined ? 'a draft' : `#${number}`;
  const made = count(commits, 'commit');
  const done = {
    opened: [`opened ${name} with ${made}`, `open a draft with ${made}`],
    appended: [`appended ${made} to ${name}`, `append ${made} to ${name}`],
    rebuilt: [`rebuilt ${name} on the base branch, with ${made}`, `rebuild ${name} with ${made}`],
    closed: [`closed ${name}`, `close ${name}`],
    unchanged: [`${name} is unchanged`, `leave ${name} as it is`],
    paused: ['paused', 'pause'],
    none: ['none', 'write nothing'],
  };
  const what = planned ? `dry run; a real run would ${done[planned][1]}` : done[action][0];
  return [why ? `${what}: ${why}` : what, url].filter(Boolean).join('  ');
}

function kindsLine(fixed: FixedFinding[]): string | false {
  const labels = fixed.flatMap(({ typeLabel }) => typeLabel ?? []);
  const known = labels.length > 0 ? `  (${tally(labels, String)})` : '';
  return fixed.length > 0 && tally(fixed, ({ kind }) => kind) + known;
}

function claimedLine(fixed: FixedFinding[]): string | false {
  const places = unique(
    fixed.flatMap(({ typeLabel, file, line }) => (typeLabel === 'claimed' ? `${file}:${line}` : [])),
  );
  const more = places.length > MAX_CLAIMED_SHOWN ? ` and ${places.length - MAX_CLAIMED_SHOWN} more` : '';
  return (
    places.length > 0 &&
    `nothing checks these types, so read them: ${places.slice(0, MAX_CLAIMED_SHOWN).join(', ')}${more}`
  );
}

/** The night in a few lines. */
export function summarise({
  repo,
  scan,
  findings,
  proposals,
  debt,
  checks,
  draft,
  model,
  notes,
  reportFolder,
}: NightResult): string {
  const fixed = findings.filter((finding) => finding.status === 'fixed');
  const flagged = findings.filter((finding) => finding.status === 'flagged');
  const width = String(Math.max(fixed.length, flagged.length)).length;
  const figure = (items: unknown[], detail: string): string =>
    `${String(items.length).padStart(width)}${detail && `  (${detail})`}`;
  const evidence =
    fixed.length > 0
      ? `${tally(fixed, (each) => `by ${authorName(each)}`)}; ${tally(fixed, (finding) => finding.evidence)}`
      : '';
  const shown = waiting(proposals, MAX_PROPOSALS_SHOWN);
  const moreSkipped = scan.skipped.length - MAX_SKIPPED_SHOWN;

  const rows: [string, string | false][] = [
    ['scan', `${count(scan.files, 'file')} ${scan.scope}, ${count(findings.length, 'finding')}`],
    ...scan.skipped
      .slice(0, MAX_SKIPPED_SHOWN)
      .map(({ file, why }): [string, string] => ['skipped', `${file}: ${why}`]),
    ['skipped', moreSkipped > 0 && `${moreSkipped} more, listed in the report`],
    ['fixed', findings.length > 0 && figure(fixed, evidence)],
    ['kinds', kindsLine(fixed)],
    ['claimed', claimedLine(fixed)],
    [
      'flagged',
      findings.length > 0 &&
        figure(
          flagged,
          tally(flagged, ({ reason }) => reason),
        ),
    ],
    [
      'model',
      model.calls > 0 &&
        `${model.name}: ${count(model.calls, 'request')}, ${count(model.promptTokens + model.completionTokens, 'token')}`,
    ],
    [
      'checks',
      fixed.length > 0 &&
        (checks.map((check) => `${check.command} ${checkOutcome(check)}`).join('; ') ||
          'none found; set "checks" in the config'),
    ],
    [
      'debt',
      debt !== undefined &&
        debt.before + debt.comments.before > 0 &&
        `${count(debt.before, 'finding')} ${COUNTED[debt.counted]}; ${debt.after.toLocaleString('en')} after the draft${besideComments(debt.comments.after)}`,
    ],
    ...shown.map((each): [string, string] => [
      'proposal',
      `${each.id}  ${each.title} (${canonicalRule(each.ruleId)}): ${reachOfProposal(each)}`,
    ]),
    [
      '',
      shown.length > 0 &&
        `Read them with \`nightmend tasks\`. To accept the first: ${acceptCommand(repo, shown.slice(0, 1))}`,
    ],
    ['draft', draftLine(draft)],
    ...notes.map((note): [string, string] => ['note', note]),
    ['report', findings.length > 0 && reportFolder],
  ];
  return rows.map(([label, text]) => (text ? `${label.padEnd(8)} ${oneLine(`.${text}`).slice(1)}\n` : '')).join('');
}
