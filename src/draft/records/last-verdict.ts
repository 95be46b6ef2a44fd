import { z } from 'zod';
import { code, count, inertJson } from '../../report/text.js';
import type { FixRecord } from '../../result/fix.js';
import { RED_CAUSES, type CheckReport } from '../../result/night.js';
import { parseJson } from '../../system/json.js';
import type { RemoteDraft } from './remote-draft.js';

const COMMENT = /^<!-- nightmend-judged:v1 (\{.*\}) -->[ \t\r]*$/m;
const MAX_LISTED = 20;

export interface StaleFix extends Pick<FixRecord, 'ids' | 'file' | 'line' | 'ruleId'> {
  why: string;
}

/** The last time that the draft's fixes were judged together with the base branch. */
export interface LastVerdict {
  /** The commit of the base branch. Missing if nothing records it. */
  base: string | undefined;
  checks: CheckReport[];
  /** Fixes that no longer hold and are still in the draft. */
  stale: StaleFix[];
  /** Why tonight could not judge them with the base as it is. */
  whyNotJudged?: string;
}

const Stored = z.object({
  base: z.string().regex(/^[0-9a-f]{40,}$/),
  checks: z.array(
    z.object({
      command: z.string(),
      outcome: z.enum(['passed', 'no-new-errors', 'already-red']),
      cause: z.enum(RED_CAUSES).optional(),
    }),
  ),
  hasStale: z.boolean(),
});

type StoredVerdict = Omit<LastVerdict, 'stale'> & { hasStale: boolean };

export function verdictComment({ base, checks, stale }: LastVerdict): string {
  return `<!-- nightmend-judged:v1 ${inertJson({ base, checks, hasStale: stale.length > 0 })} -->`;
}

/** What the pull request records. Where its body is gone or behind the branch, the oldest fix's commit says. */
export function readLastVerdict({ open, marker, commits, active }: RemoteDraft): StoredVerdict {
  const isBehind = commits.some(({ round = 0 }) => round > (marker?.round ?? 0));
  const stored = isBehind ? undefined : Stored.safeParse(parseJson(COMMENT.exec(open?.body ?? '')?.[1] ?? '')).data;
  return (
    stored ?? {
      base: commits.find(({ sha }) => sha === active[0]?.commit)?.base,
      checks: commits.findLast(({ checks }) => checks)?.checks ?? [],
      hasStale: false,
    }
  );
}

export const CHANGED_BY_A_PERSON =
  "nightmend cannot revert a fix without undoing a person's change to it. Revert it yourself.";

/** For the top of the pull request, and for a comment. `obstacle` says why nightmend leaves them in. */
export function staleWarning(stale: StaleFix[], obstacle: string): string {
  const lines = stale.map(
    ({ file, line, ruleId, why }) => `- ${code(`${file}:${line}`)} ${code(ruleId)}: ${code(why)}`,
  );
  const more = lines.length > MAX_LISTED ? [`- ${count(lines.length - MAX_LISTED, 'more', 'more')}`] : [];
  return [
    `**Do not merge this yet.** ${count(stale.length, 'fix no longer holds', 'fixes no longer hold')} once the base branch is merged in. ${obstacle}`,
    '',
    ...lines.slice(0, MAX_LISTED),
    ...more,
  ].join('\n');
}

function whyUntested({ command, outcome, cause }: CheckReport): string {
  if (outcome === 'no-new-errors')
    return `${code(command)} was already failing, and shows only that no type error is new`;
  if (cause === 'timed-out') return `${code(command)} timed out`;
  return `${code(command)} ${cause === 'could-not-run' ? 'could not run' : 'was already failing'}`;
}

function untestedWarning(checks: CheckReport[]): string | undefined {
  const red = checks.filter(({ outcome }) => outcome !== 'passed');
  if (red.length === 0) return undefined;
  const passing = checks.length - red.length;
  const others = passing > 0 ? ` Only ${count(passing, 'other check passes', 'other checks pass')}.` : '';
  return `**These fixes are untested:** ${red.map(whyUntested).join('; ')}.${others}`;
}

export function notJudgedWarning(baseCommit: string, why?: string): string {
  return `**The base branch has moved** to ${code(baseCommit.slice(0, 12))}, and the older fixes have not been judged against it yet${why ? `, because ${why}` : ''}.`;
}

/** What a reviewer must read before anything else. */
export function warningsFor({ base, checks, stale, whyNotJudged }: LastVerdict, baseCommit?: string): string[] {
  return [
    stale.length > 0 ? staleWarning(stale, CHANGED_BY_A_PERSON) : undefined,
    baseCommit === undefined || base === baseCommit ? undefined : notJudgedWarning(baseCommit, whyNotJudged),
    untestedWarning(checks),
  ].flatMap((warning) => warning?.replace(/^/gm, '> ') ?? []);
}
