import { test } from 'vitest';

/** Runs in CI, and is left out of a plain `npm test` so that it ends within five minutes. */
export const slowTest = test.runIf(process.env.SLOW_TESTS);

/** Runs only with `SLOW_TESTS=all`, so that CI ends within 20 minutes. */
export const slowestTest = test.runIf(process.env.SLOW_TESTS === 'all');
