import { AsyncLocalStorage } from 'node:async_hooks';
import { awakeMs } from './awake-clock.js';
import { RunError } from './errors.js';

/** However late a child starts, it gets this long, so that work which is done can still be verified and pushed. */
const SHORTEST_MS = 20_000;

const runs = new AsyncLocalStorage<{ began: number; limitMs: number }>();

export class TimeoutError extends RunError {
  constructor(message: string, remedy = 'Raise "limits.minutes" if it only needs more time.') {
    super('timeout', message, remedy);
  }
}

/** Starts a run's clock. Every child that `work` starts, however deep in the calls, takes its deadline from it. */
export function withTimeLimit<Result>(work: () => Promise<Result>): Promise<Result> {
  return runs.run({ began: awakeMs(), limitMs: Infinity }, work);
}

/** The owner's limit holds until the repo's own has been fetched. Outside a run, this does nothing. */
export function setTimeLimit(minutes: number): void {
  const run = runs.getStore();
  if (run) run.limitMs = minutes * 60_000;
}

function remainingMs(): number {
  const run = runs.getStore();
  return run ? run.began + run.limitMs - awakeMs() : Infinity;
}

export function isPastTimeLimit(): boolean {
  return remainingMs() <= 0;
}

/** How long a child that starts now may take: at most `longestMs`, the rest of the run, and a `share` of the whole run. */
export function timeAllowed(longestMs: number, share = 1): number {
  const left = Math.min(remainingMs(), (runs.getStore()?.limitMs ?? Infinity) * share);
  return Math.min(longestMs, Math.max(left, SHORTEST_MS));
}
