import fc from 'fast-check';
import { test } from 'vitest';
import { createRepo, eslintConfig } from '../support/repo.js';
import { HEADER, lookAlike, named, textOf } from './history-code.js';
import { History } from './history.js';

const HISTORIES = Number(process.env.HISTORIES ?? (process.env.SLOW_TESTS ? 4 : 1));
const FIRST_SEED = Number(process.env.HISTORY_SEED ?? 1);
const SHRINK_MS = Number(process.env.SHRINK_SECONDS ?? 150) * 1000;

const { acts, actsOnDraft } = new History();
const OFTEN = ['editBeside', 'editBeside', 'lookAlike', 'untick'];
const act = fc.tuple(
  fc.noShrink(fc.constantFrom(...OFTEN, ...Object.keys(acts), ...Object.keys(actsOnDraft))),
  fc.noShrink(fc.nat(999)),
);
const fault = fc.oneof(
  { arbitrary: fc.constant(undefined), weight: 3 },
  { arbitrary: fc.record({ step: fc.constantFrom('push', 'POST', 'PATCH'), acts: fc.boolean() }), weight: 1 },
);
const day = fc.record({ acts: fc.array(act, { maxLength: 5 }), fault });

async function play(days) {
  const repo = await createRepo(
    {
      'eslint.config.mjs': eslintConfig(['curly', 'prefer-const']),
      'file0.js': textOf([HEADER, lookAlike('f1'), lookAlike('f2'), named('f3', 1)]),
      'file1.js': textOf([HEADER, named('f4', 0)]),
    },
    { config: { checks: [] } },
  );
  const history = Object.assign(new History(repo), { counter: 4 });
  let isFinished = await history.night();
  // A day on which nothing happens has no night, which lets a history shrink to fewer nights.
  for (const today of days.filter(({ acts }) => acts.length > 0)) {
    for (const [name, pick] of today.acts) await history.act(name, pick);
    isFinished = await history.night(today.fault);
  }
  if (!isFinished) await history.night();
}

test.for(Array.from({ length: HISTORIES }, (_, index) => FIRST_SEED + index))(
  'history %i: no change lost, one draft, refusals kept, and the merge behaves like the base',
  { timeout: SHRINK_MS + 180_000 },
  (seed) =>
    fc.assert(fc.asyncProperty(fc.tuple(day, day, day, day), play), {
      seed,
      numRuns: 1,
      unbiased: true,
      endOnFailure: SHRINK_MS === 0,
      interruptAfterTimeLimit: SHRINK_MS + 120_000,
    }),
);
