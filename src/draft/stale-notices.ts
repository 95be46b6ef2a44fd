import type { Forge, Pull } from '../forge/forge.js';
import type { FixRecord } from '../result/fix.js';
import { shortHash } from '../system/hash.js';
import { PAUSES } from './policy.js';
import type { Start } from './prepare.js';
import { CHANGED_BY_A_PERSON, staleWarning, type StaleFix } from './records/last-verdict.js';
import { idsOf } from './records/trailers.js';

const MARKED_READY =
  'nightmend does not push to a pull request that is ready for review. Make it a draft again, or revert the fix yourself.';

/** One comment for each set of fixes that no longer hold and have to stay. Unlike an edit of the body, it notifies people. */
export async function warnOfStale(forge: Forge, pull: Pull, { plan, verdict }: Start): Promise<void> {
  const stale = verdict?.stale ?? [];
  const pause = plan.kind === 'pause' && plan.why;
  if (stale.length === 0) return;
  const paused =
    pause === 'ready' ? MARKED_READY : pause && pause !== 'full' && `nightmend has paused, because ${PAUSES[pause]}.`;
  const key = `stale-${shortHash(stale.flatMap(({ ids }) => ids).sort())}`;
  await forge.commentOnce(pull.number, key, staleWarning(stale, paused || CHANGED_BY_A_PERSON));
}

/** For the run's own report. */
export function withdrawalNotes({ revert, verdict }: Start, tonight: FixRecord[]): string[] {
  const fixedAgain = new Set(idsOf(tonight));
  const along = revert?.dependents.filter(({ ids }) => !ids.some((id) => fixedAgain.has(id))) ?? [];
  const [withdrawn, staying] = [revert?.stale ?? [], verdict?.stale ?? []];
  const name = ({ ruleId, file, line }: Omit<StaleFix, 'why'>): string => `fix of ${ruleId} at ${file}:${line}`;
  return [
    ...along.map((fix) => `The ${name(fix)} rests on an unticked fix, and is withdrawn with it.`),
    ...withdrawn.map((fix) => `The ${name(fix)} no longer holds and is withdrawn. ${fix.why}`),
    ...(verdict?.whyNotJudged
      ? [`The draft's fixes were not judged again on the new base, because ${verdict.whyNotJudged}. They stay.`]
      : []),
    ...staying.map((fix) => `The ${name(fix)} no longer holds, and is still in the draft. ${fix.why}`),
  ];
}
