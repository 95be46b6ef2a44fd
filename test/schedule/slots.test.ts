import fc from 'fast-check';
import { expect, test } from 'vitest';
import { beginNight, currentState, endNight } from '../../src/schedule/slots.js';
import { isOwed, wallTime } from '../../src/schedule/state.js';

const MINUTE = 60_000;

/** A moment on Berlin's clock, whatever this machine's zone is. Summer time 2026 runs from 29 March to 25 October. */
function inBerlin(instant) {
  const isSummer = instant >= Date.parse('2026-03-29T01:00Z') && instant < Date.parse('2026-10-25T01:00Z');
  return Object.assign(new Date(instant), { getTimezoneOffset: () => (isSummer ? -120 : -60) });
}

/** Ticks through four days, except while asleep, and returns when the nights ran. */
function simulate(from, { schedule = '0 2 * * *', isAsleep = () => false, minutesPerRun = 0 } = {}) {
  const start = Date.parse(from);
  let state = currentState(undefined, schedule, inBerlin(start));
  const nights = [];
  for (let minute = 0; minute < 4 * 1440; minute += 5) {
    const now = inBerlin(start + minute * MINUTE);
    if (isAsleep(minute) || !isOwed(state, now)) continue;
    const begun = beginNight(currentState(state, schedule, now), now);
    nights.push({ at: wallTime(now).slice(5, 16), slot: begun.state.due.slice(5, 10), missed: begun.missed });
    minute += minutesPerRun;
    state = endNight(begun.state, inBerlin(start + minute * MINUTE));
  }
  return nights;
}

test('the night with no 02:00 runs at 03:00', () => {
  expect(simulate('2026-03-27T12:00Z').map(({ at }) => at)).toEqual([
    '03-28T02:00',
    '03-29T03:00',
    '03-30T02:00',
    '03-31T02:00',
  ]);
});

test.for([0, 45])('the night with two 02:30s runs once, when a run takes %i minutes', (minutesPerRun) => {
  expect(simulate('2026-10-23T12:00Z', { schedule: '30 2 * * *', minutesPerRun }).map(({ at }) => at)).toEqual([
    '10-24T02:30',
    '10-25T02:30',
    '10-26T02:30',
    '10-27T02:30',
  ]);
});

test('however the machine sleeps, each night runs once or is counted as missed', () => {
  const nap = fc.tuple(fc.nat(5000), fc.nat(3000));
  fc.assert(
    fc.property(
      fc.constantFrom('2026-03-27T12:00Z', '2026-10-23T12:00Z'),
      fc.array(nap, { maxLength: 4 }),
      (from, naps) => {
        const nights = simulate(from, {
          isAsleep: (minute) =>
            minute < 5700 && naps.some(([start, length]) => minute >= start && minute < start + length),
        });
        expect(new Set(nights.map(({ slot }) => slot)).size).toBe(nights.length);
        expect(nights.reduce((sum, { missed }) => sum + 1 + missed, 0)).toBe(4);
      },
    ),
    { seed: 2, numRuns: 100 },
  );
});

test('a changed schedule owes nothing yet, and a date saved by a wrong clock does not stop the nights', () => {
  const now = inBerlin(Date.parse('2026-06-01T10:00Z'));
  expect(currentState({ version: 1, schedule: '0 2 * * *', due: '2026-06-01T02:00:00' }, '0 9 * * *', now).due).toBe(
    '2026-06-02T09:00:00',
  );
  expect(currentState({ version: 1, schedule: '0 2 * * *', due: '2036-06-01T02:00:00' }, '0 2 * * *', now).due).toBe(
    '2026-06-02T02:00:00',
  );
});
