import { existsSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expandPath, findHome, type Home } from '../config/home.js';
import { isSameFolder, loadOwnerConfig, resolveSettings, type OwnerConfig } from '../config/settings.js';
import { readCheckout } from '../git/checkout.js';
import { repoKey } from '../git/repo-key.js';
import { describeFailure } from '../report/failure.js';
import { progressOn } from '../report/progress.js';
import { summarise } from '../report/summary.js';
import { count } from '../report/text.js';
import { asleepMs } from '../system/awake-clock.js';
import { asRunError, UsageError, type RunError } from '../system/errors.js';
import { isHeld, tryLock } from '../system/lock.js';
import { mask } from '../system/secrets.js';
import { exitOnStopSignals } from '../system/signals.js';
import { entryFor, record, type StartedBy } from './history.js';
import { recordAndNotify } from './notify.js';
import { isScheduledRestart } from './pm2-cron.js';
import { prune } from './prune.js';
import { keepAwake, wasCutShort } from './sleep.js';
import { beginNight, currentState, endNight, isLastTry, retryAfterSleep, retryLater } from './slots.js';
import { isOwed, nightLockName, readState, wallTime, writeState, type ScheduleState } from './state.js';

export interface TriggerAnswer {
  status: 'started' | 'busy' | 'error';
  repos?: string[];
  message?: string;
}

/** These pass by themselves, so the night stays owed. */
const PASSING = ['network', 'busy', 'draft-busy', 'tool-failed'];
/** A night that starts this much after its time is a catch-up, and the owner is probably at the keyboard. */
const LATE_MS = 5 * 60_000;

/** One run of a one-shot process. */
class ScheduledRun {
  exitCode = 0;
  /** Sleep cut a repo's run short. */
  wasInterrupted = false;
  private current: string | undefined;

  constructor(
    private readonly owner: OwnerConfig,
    private readonly by: StartedBy,
    onStop?: () => void,
  ) {
    keepAwake();
    exitOnStopSignals(() => {
      if (this.current) record(owner.home, { repo: this.current, by, outcome: 'stopped', why: 'a stop signal came' });
      onStop?.();
    }, isScheduledRestart);
  }

  note(repo: string, entry: Omit<Parameters<typeof record>[1], 'repo' | 'by'>): Promise<void> {
    return recordAndNotify(this.owner.home, resolveSettings(this.owner, repo).notify, { ...entry, repo, by: this.by });
  }

  /** False if it should be tried again later. A failure never stops the repos after it. */
  async sweep(dir: string, mayRetry: boolean): Promise<boolean> {
    process.stdout.write(`repo     ${dir} (${this.by})\n`);
    this.current = dir;
    const asleepBefore = asleepMs();
    const hasSlept = (): boolean => this.by !== 'trigger' && asleepMs() > asleepBefore;
    try {
      // Loaded late, so that a trigger is answered at once and a night that is not owed costs little.
      const { sweep } = await import('../night/sweep.js');
      const { progress, clear } = progressOn(process.stderr);
      const { result } = await sweep({ dir, owner: this.owner, progress }).finally(clear);
      this.current = undefined;
      process.stdout.write(mask(summarise(result)));
      if (hasSlept() && wasCutShort(result)) return this.leaveOwed(dir);
      await this.note(dir, entryFor(result, this.by));
    } catch (error) {
      this.current = undefined;
      const failure = asRunError(error);
      process.stderr.write(describeFailure(failure));
      this.exitCode = Math.max(this.exitCode, failure.exitCode);
      if (hasSlept()) return this.leaveOwed(dir);
      if (mayRetry && PASSING.includes(failure.code)) return false;
      await this.note(dir, { outcome: 'failed', why: `${failure.message}\n${failure.remedy}` });
    }
    return true;
  }

  private leaveOwed(repo: string): false {
    const why = 'the machine slept during the run, so it will be tried again';
    process.stdout.write(`sleep    ${why}\n`);
    record(this.owner.home, { repo, by: this.by, outcome: 'stopped', why });
    this.wasInterrupted = true;
    return false;
  }
}

function configuredRepos(owner: OwnerConfig): string[] {
  const { repos = [] } = resolveSettings(owner);
  if (repos.length === 0) throw new UsageError('no-repos', 'There is no repo to sweep.', 'Run `nightmend init DIR`.');
  return [...new Set(repos.map((repo) => (existsSync(repo.path) ? realpathSync.native(repo.path) : repo.path)))];
}

async function serveNight(owner: OwnerConfig, owed: ScheduleState, isCatchUp: boolean): Promise<number> {
  const { home } = owner;
  const repos = configuredRepos(owner);
  const { state, missed } = beginNight(owed, new Date());
  const isLate = isCatchUp || state.due <= wallTime(new Date(Date.now() - LATE_MS));
  if (isLate) os.setPriority(os.constants.priority.PRIORITY_LOW);
  const end = (): void => writeState(home, endNight(state, new Date()));
  // The last try uses up the night before it starts, in case it is the run itself that brings the process down.
  const save = (): void => (isLastTry(state) ? end() : writeState(home, state));
  save();

  const scheduled = new ScheduledRun(owner, isLate ? 'catch-up' : 'schedule', end);
  for (const repo of repos.filter((dir) => !state.begun.finished.includes(dir))) {
    if (missed > 0)
      await scheduled.note(repo, {
        outcome: 'missed',
        why: `${count(missed, 'night was', 'nights were')} missed: the machine was off or asleep, or PM2 was not running.`,
      });
    if (await scheduled.sweep(repo, !isLastTry(state))) state.begun.finished.push(repo);
    save();
  }
  if (repos.every((repo) => state.begun.finished.includes(repo))) end();
  else writeState(home, (scheduled.wasInterrupted ? retryAfterSleep : retryLater)(state, new Date()));
  prune(home);
  return scheduled.exitCode;
}

/** A config that does not load fails the night that is owed, once, and `notify` is called as it was last known. */
async function failOwedNight(home: Home, failure: RunError): Promise<void> {
  const state = readState(home);
  if (!state || !isOwed(state, new Date())) return;
  writeState(home, endNight(state, new Date()));
  await recordAndNotify(home, state.notify, {
    repo: home.config,
    by: 'schedule',
    outcome: 'failed',
    why: `${failure.message}\n${failure.remedy}`,
  });
}

/** Sweeps every repo if a night is owed. PM2 also starts this at `pm2 start` and at boot, when mostly none is. */
export async function runIfOwed(isCatchUp: boolean): Promise<number> {
  const home = findHome(process.env);
  // While a triggered run holds the lock, the night stays owed, and the resident app starts it afterwards.
  if (!(await tryLock(nightLockName(home)))) return 0;
  try {
    const owner = loadOwnerConfig(process.env);
    const { schedule, notify } = resolveSettings(owner);
    const state = { ...currentState(readState(home), schedule, new Date()), notify };
    writeState(home, state);
    if (isOwed(state, new Date())) return await serveNight(owner, state, isCatchUp);
    process.stdout.write(`No run is due now. The next is due at ${state.due.replace('T', ' ')}.\n`);
    return 0;
  } catch (error) {
    const failure = asRunError(error);
    process.stderr.write(describeFailure(failure));
    await failOwedNight(home, failure);
    return failure.exitCode;
  }
}

async function isBeingSwept({ home }: OwnerConfig, dir: string): Promise<boolean> {
  const checkout = await readCheckout(dir).catch(() => undefined);
  return checkout !== undefined && isHeld(path.join(home.clones, repoKey(checkout)));
}

/** Sweeps now, unless a run is active, and leaves the night owed. `wanted` is a configured repo's path or folder name. */
export async function runOnTrigger(
  wanted: string | undefined,
  answer: (answer: TriggerAnswer) => void,
): Promise<number> {
  try {
    const owner = loadOwnerConfig(process.env);
    const all = configuredRepos(owner);
    const named = all.filter(
      (repo) => wanted === undefined || path.basename(repo) === wanted || isSameFolder(expandPath(wanted, '/'), repo),
    );
    if (named.length === 0)
      throw new UsageError('unknown-repo', `${wanted} is not a configured repo.`, `Name one of: ${all.join(', ')}.`);
    const repos = [];
    for (const repo of named) if (!(await isBeingSwept(owner, repo))) repos.push(repo);
    if (repos.length === 0 || !(await tryLock(nightLockName(owner.home)))) {
      answer({ status: 'busy', message: 'A run is active.' });
      return 0;
    }
    const scheduled = new ScheduledRun(owner, 'trigger');
    answer({ status: 'started', repos });
    for (const repo of repos) await scheduled.sweep(repo, false);
    return scheduled.exitCode;
  } catch (error) {
    const failure = asRunError(error);
    answer({ status: 'error', message: mask(`${failure.message} ${failure.remedy}`) });
    return failure.exitCode;
  }
}
