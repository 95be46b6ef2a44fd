import type { ReportedFinding } from '../result/finding.js';
import type { Debt } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import { isDebt } from '../result/silencing.js';
import { groupBy, sum, unique } from '../system/lists.js';
import { count, oneLine } from './text.js';

const MAX_RULES_SHOWN = 8;

export interface RuleOutlook {
  ruleId: string;
  debt: number;
  fixed: number;
  /** What the proposals that wait would add. */
  proposed: number;
  /** Beyond the limits, or in files that were not swept. */
  untried: number;
}

export interface Outlook {
  /** The largest first. */
  rules: RuleOutlook[];
  isCutShort: boolean;

  waitingForModel: number;
}

/** What a count of the debt holds. It reads after "N findings". */
export const COUNTED: Record<Debt['counted'], string> = {
  repo: 'in all files, warnings and suppressed ones included',
  suppressions: 'in the files that could be linted, and in the suppressions of the others',
  'swept-files': 'in the files that could be linted',
};

/** How much of the debt a run fixed, by rule. */
export function outlookOf(findings: ReportedFinding[], debt?: Debt): Outlook {
  const countOf = (among: ReportedFinding[], ...reasons: Reason[]): number =>
    among.filter((finding) => finding.status === 'flagged' && reasons.includes(finding.reason)).length;
  const byRule = groupBy(findings.filter(isDebt), ({ ruleId }) => ruleId);
  const counts = new Map(debt?.rules.map((rule) => [rule.ruleId, rule]));
  const rules = unique([...counts.keys(), ...byRule.keys()]).map((ruleId): RuleOutlook => {
    const own = byRule.get(ruleId) ?? [];
    const flagged = own.filter(({ status }) => status === 'flagged').length;
    const { before, after } = counts.get(ruleId) ?? { before: own.length, after: flagged };
    return {
      ruleId,
      debt: before,
      fixed: before - after,
      proposed: own.filter(({ status, proposal }) => status === 'flagged' && proposal).length,
      untried:
        countOf(
          own.filter(({ proposal }) => !proposal),
          'over-limit',
          'draft-paused',
        ) + Math.max(after - flagged, 0),
    };
  });
  return {
    rules: rules.sort((a, b) => b.debt - a.debt || a.ruleId.localeCompare(b.ruleId, 'en')),
    isCutShort: countOf(findings, 'over-limit', 'draft-paused') > 0,
    waitingForModel: countOf(findings, 'model-unavailable'),
  };
}

function together(ruleId: string, rules: RuleOutlook[]): RuleOutlook {
  const total = (key: Exclude<keyof RuleOutlook, 'ruleId'>): number => sum(rules.map((rule) => rule[key]));
  return { ruleId, debt: total('debt'), fixed: total('fixed'), proposed: total('proposed'), untried: total('untried') };
}

function table({ rules }: Outlook, all: RuleOutlook): string[] {
  const rest = rules.length > MAX_RULES_SHOWN ? rules.slice(MAX_RULES_SHOWN - 1) : [];
  const shown = rules.slice(0, rules.length - rest.length);
  if (rest.length > 0) shown.push(together(count(rest.length, 'more rule'), rest));
  if (rules.length > 1) shown.push(all);
  const figure = (number: number): string => number.toLocaleString('en');
  const columns = [
    ['Rule', ...shown.map(({ ruleId }) => oneLine(ruleId))],
    ['Debt', ...shown.map(({ debt }) => figure(debt))],
    ['Can fix', ...shown.map(({ fixed }) => figure(fixed))],
    ...(all.proposed > 0 ? [['By proposals', ...shown.map(({ proposed }) => figure(proposed))]] : []),
    ...(all.untried > 0 ? [['Not tried', ...shown.map(({ untried }) => figure(untried))]] : []),
    ['Left', ...shown.map(({ debt, fixed, proposed, untried }) => figure(debt - fixed - proposed - untried))],
  ].map((cells, index) => {
    const width = Math.max(...cells.map(({ length }) => length));
    return cells.map((cell) => (index === 0 ? cell.padEnd(width) : cell.padStart(width)));
  });
  return columns[0]!.map((_, row) => columns.map((cells) => cells[row]).join('  '));
}

function conclusion({ isCutShort }: Outlook, { debt, fixed, proposed, untried }: RuleOutlook): string[] {
  const share = `${fixed.toLocaleString('en')} (${Math.floor((fixed / debt) * 100)}%)`;
  return [
    fixed > 0 ? `nightmend can fix ${share}.` : 'nightmend can fix none of those that it tried.',
    ...(proposed > 0 ? [`Accepting every proposal would add about ${proposed.toLocaleString('en')}.`] : []),
    ...(isCutShort ? [`A limit or a paused draft stopped this run, with ${count(untried, 'finding')} not tried.`] : []),
  ];
}

/** Debt by rule, and how much of it nightmend can take. `where` reads after "N findings". Nothing, without debt. */
export function describeOutlook(outlook: Outlook, where: string, remarks: (string | false)[] = []): string {
  const all = together('All rules', outlook.rules);
  if (all.debt === 0) return '';
  const lines = [
    ...table(outlook, all),
    '',
    `The debt is ${count(all.debt, 'finding')} ${oneLine(where)}.`,
    ...conclusion(outlook, all),
    ...(outlook.waitingForModel > 0 ? [`A model could try ${outlook.waitingForModel} more.`] : []),
    ...remarks.filter(Boolean),
  ];
  return `\n${lines.join('\n')}\n`;
}

/** Such as ", beside 12 comments that silence". Empty where there are none. */
export function besideComments(comments: number | undefined): string {
  return comments ? `, beside ${count(comments, 'comment that silences', 'comments that silence')}` : '';
}
