import { Cron } from 'croner';
import { wallTime, type ScheduleState, type WallTime } from './state.js';

type Begun = ScheduleState & Required<Pick<ScheduleState, 'begun'>>;

const MAX_TRIES = 10;
const FIRST_PAUSE_MS = 15_000;
const MAX_PAUSE_MS = 30 * 60_000;
const PAUSE_AFTER_SLEEP_MS = 60_000;
const MAX_MISSED = 366;
const DAY_MS = 86_400_000;

/** Read as UTC, wall times have no clock changes. */
function slotAfter(schedule: string, time: WallTime): WallTime {
  return (
    new Cron(schedule, { utcOffset: 0 })
      .nextRun(new Date(`${time}Z`))
      ?.toISOString()
      .slice(0, 19) ?? '9999'
  );
}

function scheduleFrom(schedule: string, now: Date): ScheduleState {
  return { version: 1, schedule, due: slotAfter(schedule, wallTime(now)) };
}

/** The state to go by. A new or changed schedule owes nothing yet, and nor does one saved while the clock was far ahead. */
export function currentState(saved: ScheduleState | undefined, schedule: string, now: Date): ScheduleState {
  const isPlausible = saved && saved.due <= slotAfter(schedule, wallTime(new Date(now.getTime() + 2 * DAY_MS)));
  return isPlausible && saved.schedule === schedule ? saved : scheduleFrom(schedule, now);
}

/** Takes up the latest night that is owed. Any before it were missed. It is saved first, so that a crash counts as a try. */
export function beginNight(state: ScheduleState, now: Date): { state: Begun; missed: number } {
  let { due } = state;
  let missed = 0;
  for (
    let next = slotAfter(state.schedule, due);
    next <= wallTime(now) && missed < MAX_MISSED;
    next = slotAfter(state.schedule, next)
  ) {
    due = next;
    missed += 1;
  }
  const { finished = [], tries = 0 } = (missed === 0 && state.begun) || {};
  return { state: { ...state, due, begun: { finished, tries: tries + 1, retryAt: 0 } }, missed };
}

export function isLastTry({ begun }: Begun): boolean {
  return begun.tries >= MAX_TRIES;
}

export function retryLater(state: Begun, now: Date): ScheduleState {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** (state.begun.tries - 1), MAX_PAUSE_MS);
  return { ...state, begun: { ...state.begun, retryAt: now.getTime() + pause } };
}

/** A try that the machine slept through does not count. A Mac wakes for seconds at a time all night, and would use them up. */
export function retryAfterSleep(state: Begun, now: Date): ScheduleState {
  return {
    ...state,
    begun: { ...state.begun, tries: state.begun.tries - 1, retryAt: now.getTime() + PAUSE_AFTER_SLEEP_MS },
  };
}

/** A run that outlasts the next slot has served that one too. The clock may have gone back meanwhile. */
export function endNight({ schedule, due, notify }: ScheduleState, now: Date): ScheduleState {
  return { version: 1, schedule, notify, due: slotAfter(schedule, due > wallTime(now) ? due : wallTime(now)) };
}
