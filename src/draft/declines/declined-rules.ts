import { canonicalRule } from '../../result/rule-names.js';
import { readRuleBoxes } from '../text/boxes.js';
import type { DeclineRecord } from './decline-record.js';

type RuleRecord = Pick<DeclineRecord, 'declinedRules' | 'restoredRules'>;

/** The rules for which nothing may be fixed in this repo. */
export interface DeclinedRules {
  now: Set<string>;
  /** As the ended pull requests left them. The open one records only how `now` differs. */
  earlier: Set<string>;
  /** The names in `--reconsider` that took a rule's decline back. */
  reconsidered: string[];
}

export interface RulesInPull {
  body: string;
  record: RuleRecord;
}

function after(rules: Set<string>, { body, record }: RulesInPull): Set<string> {
  const { unticked, reticked } = readRuleBoxes(body);
  const recorded = [...rules, ...(record.declinedRules ?? [])].filter((rule) => !record.restoredRules?.includes(rule));
  return new Set([...recorded.filter((rule) => !reticked.includes(rule)), ...unticked]);
}

/** With or without the plugin's prefix. */
function isNameOf(rule: string, name: string): boolean {
  return name === 'all' || rule === name || rule.endsWith(`/${name}`);
}

/** `ended` is oldest first. */
export function collectRules(ended: RulesInPull[], open: RulesInPull | undefined, reconsider: string[]): DeclinedRules {
  const earlier = ended.reduce(after, new Set<string>());
  const declined = [...(open ? after(earlier, open) : earlier)];
  // A core rule's whole name is also the short name of a plugin's rule that extends it.
  const meantBy = (name: string): string[] =>
    declined.includes(name) ? [name] : declined.filter((rule) => isNameOf(rule, name));
  const allowed = reconsider.flatMap(meantBy);
  return {
    now: new Set(declined.filter((rule) => !allowed.includes(rule))),
    earlier,
    reconsidered: reconsider.filter((name) => meantBy(name).length > 0),
  };
}

export function rulesToRecord({ now, earlier }: DeclinedRules): RuleRecord {
  const onlyIn = (rules: Set<string>, others: Set<string>): string[] | undefined => {
    const only = [...rules].filter((rule) => !others.has(rule)).sort();
    return only.length > 0 ? only : undefined;
  };
  return { declinedRules: onlyIn(now, earlier), restoredRules: onlyIn(earlier, now) };
}

/** A declined rule stays so when its plugin gets another prefix, or takes over from ESLint's own rule. */
export function isDeclinedRule({ now }: DeclinedRules, ruleId: string): boolean {
  return [...now].some((declined) => canonicalRule(declined) === canonicalRule(ruleId));
}
