import type { Checks, Failure } from '../project/checks.js';
import type { Fix } from '../result/fix.js';
import { refuse } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import { unique } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';

export interface Verification {
  workspace: Workspace;
  checks: Checks;
  deadline: Deadline;
  /** Offers the judge again the fixes that had to go only because they were made on top of an offender. */
  redo(fixes: Fix[]): Promise<void>;
  announce(text: string): void;
}

const OUT_OF_TIME = refuse(
  'over-limit',
  'Time ran out while looking for the fix that fails the checks.',
  'A later night will try again.',
);

async function dropFrom(workspace: Workspace, kept: Fix[]): Promise<void> {
  for (const fix of workspace.fixes.filter((other) => !kept.includes(other)).reverse()) {
    if (workspace.fixes.includes(fix)) await workspace.drop(fix);
    for (const { id } of fix.resolved) workspace.flag(id, OUT_OF_TIME);
  }
}

/** Drops the fixes that only a framework's checker could confirm, where that does not work. */
async function dropUnconfirmed(verification: Verification): Promise<void> {
  const { workspace, checks } = verification;
  for (const command of unique(workspace.fixes.flatMap(({ needsChecks = [] }) => needsChecks))) {
    if (await checks.canVouch(command)) continue;
    const refusal = refuse(
      'no-evidence',
      `Only ${command} reads some files that see this type, and it fails before any fix.`,
      'Make that check pass.',
    );
    const unconfirmed = workspace.fixes.filter(({ needsChecks }) => needsChecks?.includes(command));
    const lost: Fix[] = [];
    for (const fix of unconfirmed) {
      if (workspace.fixes.includes(fix)) lost.push(...(await workspace.drop(fix)));
      for (const { id } of fix.resolved) workspace.flag(id, refusal);
    }
    await verification.redo(lost.filter((fix) => !unconfirmed.includes(fix)));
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
  const { workspace, checks, deadline, announce } = verification;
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
      await dropFrom(workspace, known.passing);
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
    for (const { id } of offender.resolved) workspace.flag(id, refusal);
    offenders.push(offender);
    await verification.redo(await workspace.drop(offender));
  }
  return offenders;
}
