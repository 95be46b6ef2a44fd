import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { outlookOf } from '../../src/report/outlook.js';
import { describeOutlook } from '../../src/report/outlook.js';
import { progressOn } from '../../src/report/progress.js';
import { drawBurnDown } from '../../src/schedule/burn-down.js';

const findings = (ruleId, outcomes) =>
  Object.entries(outcomes).flatMap(([reason, times]) =>
    Array(times).fill(reason === 'fixed' ? { ruleId, status: reason } : { ruleId, status: 'flagged', reason }),
  );
const suppressed = { rules: [{ ruleId: 'no-var', before: 110, after: 105 }] };

test.for([
  ['no debt', [], undefined, /^$/],
  [
    'a whole night',
    findings('curly', { fixed: 3, 'too-complex': 1 }),
    undefined,
    /curly +4 +3 +1\n[^]*can fix 3 \(75%\)/,
  ],
  [
    'a night cut short',
    [
      ...findings('no-var', { fixed: 10, 'no-evidence': 10, 'too-complex': 50, 'over-limit': 40 }),
      ...findings('acme/no-legacy', { 'over-limit': 90 }),
    ],
    undefined,
    /no-var +110 +10 +40 +60\nacme\/no-legacy +90 +0 +90 +0\n[^]*10 \(5%\)[^]* 130 findings not tried/,
  ],

  ['unswept files', findings('no-var', { fixed: 5 }), suppressed, /Not tried +Left\nno-var +110 +5 +105 +0\n/],
  ['a full draft', findings('curly', { 'over-limit': 4 }), undefined, /curly +4 +0 +4 +0\n[^]*4 findings not tried/],
  [
    'many rules',
    [...'abcdefghij'].flatMap((rule) => findings(rule, { 'model-unavailable': 1 })),
    undefined,
    /\ng +1 +0 +1\n3 more rules +3 +0 +3\nAll rules +10 +0 +10\n[^]*A model could try 10 more/,
  ],
])('the table of debt: %s', ([, found, debt, text]) => {
  expect(describeOutlook(outlookOf(found, debt), 'in all files')).toMatch(text);
});

test('the burn-down has a bar a day, and a night that counted other files is no fall', () => {
  const night = (day, more) => ({ time: `2026-01-0${day}T12:00`, fixed: 0, flagged: 0, ...more });
  const debt = (before, after) => ({ debt: { before, after, counted: 'repo' } });
  expect(drawBurnDown([night(1, debt(30, 20)), night(2, { flagged: 1 }), night(3, debt(10, 10))]).split('\n')).toEqual([
    '20 █▅ 10 findings left in all files, warnings and suppressed ones included',
    `2026-01-01  ${'█'.repeat(20)}${'░'.repeat(10)}  20 left, 10 fixed`,
    `2026-01-03  ${'█'.repeat(10)}${' '.repeat(20)}  10 left`,
  ]);
  expect(drawBurnDown([night(1, { flagged: 7 }), night(2, { files: 0 })])).toMatch(
    /^7 █ 7 findings left in the files that/,
  );
  expect(drawBurnDown([{ time: '2026-01-01', outcome: 'failed' }])).toBeUndefined();
});

test('a step that says nothing shows how long it has taken, until it is cleared', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const log = new PassThrough({ encoding: 'utf8' });
  const { progress, clear } = progressOn(log);
  progress('checks', 'npm test');
  vi.advanceTimersByTime(70_000);
  clear();
  vi.advanceTimersByTime(600_000);
  expect(log.read()).toBe('… checks   npm test\n… checks   npm test (61 s)\n');
});
