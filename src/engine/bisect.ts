import type { Checks, Failure } from '../project/checks.js';
import type { Fix } from '../result/fix.js';
import { refuse } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import { unique } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import { withdraw } from './remake.js';

export interface Verification {
  workspace: Workspace;
  checks: Checks;
  deadline: Deadline;
  /** The fixes that have to go only because they may rest on an offender are remade, unless this is set. */
  isFinal?: boolean;
  announce(text: string): void;
}

const OUT_OF_TIME = refuse(
  'over-limit',
  'Time ran out while looking for the fix that fails the checks.',
  'A later night will try again.',
);

/** Drops the fixes that only a framework's checker could confirm, where that does not work. */
async function dropUnconfirmed(verification: Verification): Promise<void> {
  const { workspace, checks, deadline, isFinal } = verification;
  for (const command of unique(workspace.fixes.flatMap(({ needsChecks = [] }) => needsChecks))) {
    if (await checks.canVouch(command)) continue;
    const refusal = refuse(
      'no-evidence',
      `Only ${command} reads some files that see this type, and it fails before any fix.`,
      'Make that check pass.',
    );
    const unconfirmed = workspace.fixes.filter(({ needsChecks }) => needsChecks?.includes(command));
    await withdraw(workspace, unconfirmed, refusal, isFinal ? undefined : { deadline });
    return dropUnconfirmed(verification);
  }
}

/** Narrows down, between a passing start of the list and its failing whole, to the first fix that fails. */
async function bisect(
  { workspace, checks, deadline }: Verification,
  passing: number,
  whole: Failure,
): Promise<{ passing: number; failure?: Failure }> {
  let [good, bad, failure] = [passing, workspace.fixes.length, whole];
  while (bad - good > 1) {
    if (deadline.passed) return { passing: good };
    const middle = (good + bad) >> 1;
    const found = await checks.newFailure(workspace.contents(workspace.fixes.slice(0, middle)), whole.command);
    if (found) [bad, failure] = [middle, found];
    else good = middle;
  }
  return { passing: good, failure };
}

/** Drops only the fixes that make a check fail, until the rest have passed every check together. Returns the offenders. */
export async function dropOffenders(verification: Verification): Promise<Fix[]> {
  const { workspace, checks, deadline, announce, isFinal } = verification;
  const offenders: Fix[] = [];
  let known: { command: string; passing: Fix[] } | undefined;
  let baselineIsFresh = false;

  while (checks.commands.length > 0) {
    await dropUnconfirmed(verification);
    if (workspace.fixes.length === 0) break;
    const first = await checks.newFailure(workspace.contents());
    const failure = first && (await checks.newFailure(workspace.contents()));
    if (!failure) break;
    announce(`${failure.command} fails; looking for the fix that causes it`);
    const stillPassing =
      known?.command === failure.command &&
      known.passing.length < workspace.fixes.length &&
      known.passing.every((fix, index) => workspace.fixes[index] === fix);
    const found = deadline.passed
      ? { passing: 0 }
      : await bisect(verification, stillPassing ? known!.passing.length : 0, failure);
    known = { command: failure.command, passing: workspace.fixes.slice(0, found.passing) };
    if (!('failure' in found) || !found.failure) {
      await withdraw(workspace, workspace.fixes.slice(found.passing), OUT_OF_TIME);
      continue;
    }
    // When the very first fix gets the blame, the check may have turned red with no fix at all.
    if (found.passing === 0 && !baselineIsFresh) {
      baselineIsFresh = true;
      const before = JSON.stringify(await checks.baseline());
      if (JSON.stringify(await checks.baseline(true)) !== before) continue;
    }
    const offender = workspace.fixes[found.passing]!;
    const refusal = refuse(
      'fails-checks',
      `${found.failure.command}: ${found.failure.summary}`,
      'Fix it in a way that keeps that check passing.',
    );
    offenders.push(offender);
    await withdraw(workspace, [offender], refusal, isFinal ? undefined : { deadline });
  }
  return offenders;
}
