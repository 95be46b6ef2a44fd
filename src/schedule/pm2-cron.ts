import { createRequire } from 'node:module';
import { Cron } from 'croner';
import { unique } from '../system/lists.js';

/** PM2's restart reaches the app within this long after its time. */
const RESTART_MS = 3000;

/**
 * The schedule as PM2 can read it, which has an older parser than ours. For one that it cannot, PM2 starts the app at
 * those times of every day, and the app ends at once when no night is due.
 */
export function cronForPm2(schedule: string): string {
  const PM2Cron = createRequire(createRequire(import.meta.url).resolve('pm2'))('croner') as (
    pattern: string,
  ) => unknown;
  try {
    PM2Cron(schedule);
    return schedule;
  } catch {
    const runs = new Cron(schedule, { utcOffset: 0 }).nextRuns(24 * 60);
    return `${unique(runs.map((run) => run.getUTCMinutes()))} ${unique(runs.map((run) => run.getUTCHours()))} * * *`;
  }
}

/** Whether a stop signal that comes now is PM2's restart for the next slot, which must not end a night that is running. */
export function isScheduledRestart(cron = process.env.cron_restart, now = Date.now()): boolean {
  const slot = cron && new Cron(cron).nextRun(new Date(now - RESTART_MS));
  return slot instanceof Date && slot.getTime() <= now;
}
