import path from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import { writeWhole } from '../system/files.js';
import { readStored } from '../system/stored.js';

/**
 * A reading of the local wall clock, such as `2026-03-29T02:00:00`. Comparing readings, and not instants, gives one
 * night where 02:00 is skipped and one where it comes twice.
 */
export type WallTime = string;

export interface ScheduleState {
  version: 1;
  schedule: string;
  /** When the next night is owed. */
  due: WallTime;
  /** The owner's `notify` command, for a night on which the config does not load. */
  notify?: string;
  /** The night that is owed has begun, and is not over for every repo. */
  begun?: { finished: string[]; tries: number; retryAt: number };
}

const StoredState: z.ZodType<ScheduleState> = z.object({
  version: z.literal(1),
  schedule: z.string(),
  due: z.iso.datetime({ local: true }),
  notify: z.string().optional().catch(undefined),
  begun: z
    .object({ finished: z.array(z.string()), tries: z.number(), retryAt: z.number() })
    .optional()
    .catch(undefined),
});

export function wallTime(instant: Date): WallTime {
  return new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export function showWallTime(time: WallTime): string {
  return time.slice(0, 16).replace('T', ' ');
}

export function isOwed(state: ScheduleState | undefined, now: Date): boolean {
  return state !== undefined && state.due <= wallTime(now) && (state.begun?.retryAt ?? 0) <= now.getTime();
}

export function nightLockName(home: Home): string {
  return path.join(home.state, 'night');
}

export function residentLockName(home: Home): string {
  return path.join(home.state, 'resident');
}

/** Nothing, if there is none or it is damaged. The schedule then starts afresh. */
export function readState(home: Home): ScheduleState | undefined {
  return readStored(path.join(home.state, 'schedule.json'), StoredState);
}

export function writeState(home: Home, state: ScheduleState): void {
  writeWhole(path.join(home.state, 'schedule.json'), JSON.stringify(state));
}
