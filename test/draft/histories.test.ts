import fc from 'fast-check';
import { test } from 'vitest';
import { createRepo, eslintConfig } from '../support/repo.js';
import { tsconfig } from '../support/typed-project.js';
import { createTypedRepo } from '../support/typed-repo.js';
import { HEADER, imports, LIB, lookAlike, loose, named, textOf, untyped } from './history-code.js';
import { History } from './history.js';

const HISTORIES = Number(process.env.HISTORIES ?? 1);
// Every third seed plays a typed repo, which takes longer.
const FIRST_SEED = Number(process.env.HISTORY_SEED ?? (process.env.SLOW_TESTS ? 3 : 1));
const SHRINK_MS = Number(process.env.SHRINK_SECONDS ?? 150) * 1000;

const { acts, actsOnDraft } = new History();
const OFTEN = ['editBeside', 'editBeside', 'lookAlike', 'untick', 'typed', 'toggleProposal', 'toggleProposal'];
const act = fc.tuple(
  fc.noShrink(fc.constantFrom(...OFTEN, ...Object.keys(acts), ...Object.keys(actsOnDraft))),
  fc.noShrink(fc.nat(999)),
);
const fault = fc.oneof(
  { arbitrary: fc.constant(undefined), weight: 7 },
  { arbitrary: fc.record({ step: fc.constantFrom('push', 'POST', 'PATCH'), acts: fc.boolean() }), weight: 2 },
  { arbitrary: fc.record({ kills: fc.constantFrom('compiler/child.js', 'eslint/child.js') }), weight: 1 },
);
const day = fc.record({ acts: fc.array(act, { maxLength: 5 }), fault });

const TYPED_RULES = [
  'curly',
  'eqeqeq',
  'prefer-const',
  'sort-imports',
  'no-unused-vars',
  'no-explicit-any',
  'no-unsafe-member-access',
];

async function play(isTyped, days) {
  const [first, second] = [
    [HEADER, lookAlike('f1'), lookAlike('f2'), named('f3', 1)],
    [HEADER, named('f4', 0), loose('f7')],
  ];
  const repo = isTyped
    ? await createTypedRepo(TYPED_RULES, {
        'tsconfig.json': tsconfig({ strict: false, lib: ['es5'] }),
        'lib.ts': LIB,
        'file0.ts': textOf([...first, untyped('f5')]),
        'file1.ts': textOf([...second, imports('f6')]),
      })
    : await createRepo(
        {
          'eslint.config.mjs': eslintConfig(['curly', 'eqeqeq', 'prefer-const']),
          'file0.js': textOf(first),
          'file1.js': textOf(second),
        },
        { config: { checks: [] } },
      );
  const history = Object.assign(new History(repo, isTyped), { counter: 7 });
  let isFinished = await history.night();
  // A day on which nothing happens has no night, which lets a history shrink to fewer nights.
  for (const today of days.filter(({ acts }) => acts.length > 0)) {
    for (const [name, pick] of today.acts) await history.act(name, pick);
    isFinished = await history.night(today.fault);
  }
  if (!isFinished) await history.night();
}

test.for(Array.from({ length: HISTORIES }, (_, index) => FIRST_SEED + index))(
  'history %i: no change lost, one draft, declines kept, nothing unaccepted, and the merge is green and behaves like the base',
  { timeout: SHRINK_MS + 400_000 },
  (seed) =>
    fc.assert(
      fc.asyncProperty(fc.tuple(day, day, day, day), (days) => play(seed % 3 === 0, days)),
      {
        seed,
        numRuns: 1,
        unbiased: true,
        endOnFailure: SHRINK_MS === 0,
        interruptAfterTimeLimit: SHRINK_MS + 340_000,
      },
    ),
);
