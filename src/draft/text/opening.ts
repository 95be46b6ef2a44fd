import { besideComments, COUNTED } from '../../report/outlook.js';
import { isLikelyBug } from '../../report/priority.js';
import { reachOfProposal, waiting } from '../../report/proposals.js';
import { code, count } from '../../report/text.js';
import { checkOutcome } from '../../report/wording.js';
import type { CheckReport, Debt } from '../../result/night.js';
import { filesOf, idsOf, type ActiveFix } from '../records/trailers.js';
import type { Contents } from './contents.js';
import { worthALook } from './fixed-list.js';

/** A setting is worth a line if it reaches this many findings, and this share of the debt. */
const MUCH = { findings: 10, share: 0.05 };

function headline(fixes: ActiveFix[]): string {
  const cleared = idsOf(fixes).length;
  const same = fixes.filter(({ evidence }) => evidence === 'identical').length;
  const clears = cleared > fixes.length ? `, clearing ${count(cleared, 'finding')}` : '';
  const unchanged =
    same === fixes.length
      ? ' The running code stays the same.'
      : same > 0
        ? ` ${count(same, 'fix leaves', 'fixes leave')} the running code the same.`
        : '';
  const proposed = fixes.filter(({ proposal }) => proposal).length;
  const accepted = proposed > 0 ? ` ${count(proposed, 'fix is', 'fixes are')} under accepted proposals.` : '';
  return `**${count(fixes.length, 'fix', 'fixes')} in ${count(filesOf(fixes).length, 'file')}**${clears}.${unchanged}${accepted}`;
}

function checksLine(checks: CheckReport[]): string {
  if (checks.length === 0)
    return '**Not tested:** no build, type check or test of the repo was run. Set `checks` in the config.';
  const label = checks.every(({ outcome }) => outcome === 'passed') ? 'Tested' : 'Checks';
  return `**${label}:** ${checks.map((check) => `${code(check.command)} ${checkOutcome(check)}`).join('; ')}.`;
}

function lookLine(fixes: ActiveFix[]): string {
  const names = worthALook(fixes.filter(({ proposal }) => !proposal)).map(({ name }) => name);
  if (fixes.some(({ proposal }) => proposal)) names.push('the fixes under accepted proposals');
  return `**Worth a look:** ${names.join(', ') || 'no fix in particular; each has evidence of its own'}.`;
}

function bugsLine({ flagged }: Contents): string | false {
  const bugs = flagged.filter(isLikelyBug);
  const fresh = bugs.filter(({ isNew }) => isNew).length;
  return (
    bugs.length > 0 &&
    `**Left for you:** ${count(bugs.length, 'likely bug')}${fresh > 0 ? ` (${fresh.toLocaleString('en')} new)` : ''}, listed under "Flagged".`
  );
}

function proposalsLine({ proposals = [] }: Contents): string | false {
  const shown = waiting(proposals);
  return (
    shown.length > 0 &&
    `**To decide:** ${count(shown.length, 'proposal')}, the largest for ${reachOfProposal({ ...shown[0]!, inComplexFunctions: 0 })}.`
  );
}

function trendOf({ before, trend }: Debt): string {
  if (!trend) return 'No trend yet.';
  const change = before - trend.count;
  const how = change === 0 ? 'unchanged' : `${change < 0 ? 'down' : 'up'} ${Math.abs(change).toLocaleString('en')}`;
  return `Trend: ${how} since ${trend.date}.`;
}

function debtLine(debt: Debt): string {
  const { before, after, folder, counted } = debt;
  const where = folder ? ` under ${code(folder)}` : '';
  return `**Debt${where}:** ${count(before, 'finding')} before, **${after.toLocaleString('en')} after** this draft${besideComments(debt.comments?.after)}. ${trendOf(debt)} It counts findings ${COUNTED[counted]}.`;
}

function settingsLine({ reach, before }: Debt): string | false {
  const much = reach.filter(({ findings }) => findings >= Math.max(MUCH.findings, before * MUCH.share));
  const parts = much.map(
    ({ setting, findings }) => `${code(setting)} would reach ${findings.toLocaleString('en')} more`,
  );
  return parts.length > 0 && `**Settings:** ${parts.join('; ')}.`;
}

/** What a reviewer who reads nothing else should know. */
export function opening(contents: Contents): string[] {
  const { fixes, checks, debt } = contents;
  const lines = [
    ...(fixes.length > 0 ? [checksLine(checks), lookLine(fixes)] : []),
    bugsLine(contents),
    proposalsLine(contents),
    ...(debt ? [debtLine(debt), settingsLine(debt)] : []),
  ];
  return [
    fixes.length > 0 ? headline(fixes) : 'No fixes.',
    lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n'),
  ];
}
