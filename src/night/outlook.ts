import { ruleFor } from '../recipes/all-rules.js';
import type { Outlook, RuleOutlook } from '../report/outlook.js';
import type { ReportedFinding } from '../result/finding.js';
import type { Debt } from '../result/night.js';
import type { Reason } from '../result/reasons.js';
import { groupBy, sum, unique } from '../system/lists.js';

const NOT_REACHED: Reason[] = ['over-limit', 'draft-paused'];
/** These are known without a try, also for findings beyond the limits, so they say nothing of how tries end. */
const NEVER_TRIED: Reason[] = ['too-complex', 'module-level', 'unmeasured', 'declined'];
/** For a rule that was not tried at all. The rules that were are no guide, since the easy ones go first. */
const USUAL_SHARE = 0.5;

function countOf(findings: ReportedFinding[], reasons: Reason[]): number {
  return findings.filter((finding) => finding.status === 'flagged' && reasons.includes(finding.reason)).length;
}

function countFixed(findings: ReportedFinding[]): number {
  return findings.filter(({ status }) => status === 'fixed').length;
}

/** Nothing, if none was tried. */
function shareFixed(findings: ReportedFinding[]): number | undefined {
  const tried = findings.length - countOf(findings, [...NOT_REACHED, ...NEVER_TRIED]);
  return tried > 0 ? countFixed(findings) / tried : undefined;
}

function hasKnownFix(ruleId: string): boolean {
  const { recipe, declarationRecipe, typeQuestion, trusted } = ruleFor(ruleId);
  return Boolean(recipe ?? declarationRecipe ?? typeQuestion ?? trusted);
}

/**
 * How much of the debt nightmend can take. Where the limits cut the run short, what it did not reach is taken to go
 * as the tried findings of the same rule went. `perNight` is for a run that stopped before a night would have.
 */
export function outlookOf(findings: ReportedFinding[], debt?: Debt, perNight = countFixed(findings)): Outlook {
  const byRule = groupBy(findings, ({ ruleId }) => ruleId);
  const counts = new Map(debt?.rules.map((rule) => [rule.ruleId, rule]));
  const isCutShort = countOf(findings, NOT_REACHED) > 0;
  const isEstimate = isCutShort && perNight > 0;
  const usualInReach = 1 - countOf(findings, NEVER_TRIED) / Math.max(findings.length, 1);

  const rules = unique([...counts.keys(), ...byRule.keys()]).map((ruleId): RuleOutlook => {
    const own = byRule.get(ruleId) ?? [];
    const flagged = own.length - countFixed(own);
    const { before, after } = counts.get(ruleId) ?? { before: own.length, after: flagged };
    const [waiting, unswept] = [countOf(own, NOT_REACHED), Math.max(after - flagged, 0)];
    const inReach = own.length > 0 ? 1 - countOf(own, NEVER_TRIED) / own.length : usualInReach;
    const share = shareFixed(own) ?? (hasKnownFix(ruleId) ? USUAL_SHARE : 0);
    const later = isEstimate ? Math.round((waiting + unswept * inReach) * share) : 0;
    return { ruleId, debt: before, fixed: before - after, untried: waiting + unswept, later };
  });
  const toFix = countFixed(findings) + sum(rules.map(({ later }) => later));
  return {
    rules: rules.sort((a, b) => b.debt - a.debt || a.ruleId.localeCompare(b.ruleId, 'en')),
    isCutShort,
    estimate: isEstimate ? { perNight, nights: Math.max(Math.ceil(toFix / perNight), 1) } : undefined,
    waitingForModel: countOf(findings, ['model-unavailable']),
  };
}
