import type { Debt } from '../result/night.js';
import { sum } from '../system/lists.js';
import { count, oneLine } from './text.js';

const MAX_RULES_SHOWN = 8;

export interface RuleOutlook {
  ruleId: string;
  debt: number;
  fixed: number;
  /** Beyond the limits, or in files that were not swept. */
  untried: number;
  /** How many of those later nights may fix. */
  later: number;
}

export interface Outlook {
  /** The largest first. */
  rules: RuleOutlook[];
  isCutShort: boolean;
  estimate?: { perNight: number; nights: number };
  waitingForModel: number;
}

/** What the table counts. */
export const COUNTED: Record<Debt['counted'], string> = {
  repo: 'in all files',
  suppressions: 'in the swept files and the suppressions file',
  'swept-files': 'in the swept files only',
};

function together(ruleId: string, rules: RuleOutlook[]): RuleOutlook {
  const total = (key: Exclude<keyof RuleOutlook, 'ruleId'>): number => sum(rules.map((rule) => rule[key]));
  return { ruleId, debt: total('debt'), fixed: total('fixed'), untried: total('untried'), later: total('later') };
}

function table({ rules, estimate }: Outlook, all: RuleOutlook): string[] {
  const rest = rules.length > MAX_RULES_SHOWN ? rules.slice(MAX_RULES_SHOWN - 1) : [];
  const shown = rules.slice(0, rules.length - rest.length);
  if (rest.length > 0) shown.push(together(count(rest.length, 'more rule'), rest));
  if (rules.length > 1) shown.push(all);
  const figure = (number: number): string => number.toLocaleString('en');
  const columns = [
    ['Rule', ...shown.map(({ ruleId }) => oneLine(ruleId))],
    ['Debt', ...shown.map(({ debt }) => figure(debt))],
    ['Can fix', ...shown.map(({ fixed, later }) => `${later > 0 ? '~' : ''}${figure(fixed + later)}`)],
    ...(all.untried > 0 && !estimate ? [['Not tried', ...shown.map(({ untried }) => figure(untried))]] : []),
  ].map((cells, index) => {
    const width = Math.max(...cells.map(({ length }) => length));
    return cells.map((cell) => (index === 0 ? cell.padEnd(width) : cell.padStart(width)));
  });
  return columns[0]!.map((_, row) => columns.map((cells) => cells[row]).join('  '));
}

function conclusion({ estimate, isCutShort }: Outlook, { debt, fixed, later, untried }: RuleOutlook): string[] {
  const share = `${(fixed + later).toLocaleString('en')} (${Math.floor(((fixed + later) / debt) * 100)}%)`;
  if (estimate)
    return [
      `nightmend can fix about ${share} in about ${count(estimate.nights, 'night')}, if each full draft is merged at once.`,
      `That is a rough estimate: this run stopped at a limit, with ${count(untried, 'finding')} not tried.`,
      `It goes by the share fixed of each rule so far, and ${count(estimate.perNight, 'fix', 'fixes')} a night.`,
    ];
  if (isCutShort) return ['A limit or a paused draft stopped this run before its first fix, so there is no estimate.'];
  return [fixed > 0 ? `nightmend can fix ${share} in one night.` : 'nightmend can fix none of those that it tried.'];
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
