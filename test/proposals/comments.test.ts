import { expect, test } from 'vitest';
import { testUnderProposals } from '../support/proposals.js';
import { BRANCHES, typedEslintConfig } from '../support/typed-project.js';

const RULES = { curly: 2, 'no-var': 2, 'prefer-const': 2, 'ts/no-explicit-any': 2, 'ts/ban-ts-comment': 2 };
const same = { effect: 'same' };

// prettier-ignore
const night = testUnderProposals([
  ['an unused comment on its own line', 'export function f() {\n«  // eslint-disable-next-line no-var\n→»  return 1;\n}'],
  ['a comment for a rule that is off', 'export function f() {\n  // eslint-disable-next-line no-console\n  return 1;\n}', { left: /./ }],
  ['an unused comment after code', 'export const a = 1;« // eslint-disable-line→»'],
  ['an unused comment at the top', '«/* eslint-disable curly */\n\n→»export const a = 1;'],
  ['an unused comment in JSX', 'export const A = () => (\n  <p>\n«    {/* eslint-disable-next-line curly */}\n→»    a\n  </p>\n);', { file: '*.jsx' }],
  ['one unused rule of two', 'export function f(a: number) {\n  // eslint-disable-next-line «no-var, →»curly -- short\n  if (a) return 1;\n}'],
  ['an unused comment in a complex function', `export function f(n: number) {\n  // eslint-disable-next-line no-var\n  ${BRANCHES.replaceAll('n -= 1;', '{ n -= 1; }')}\n}`, { left: /too-complex/ }],
  ['a comment that a fix makes needless', 'export function f() {\n«  // eslint-disable-next-line prefer-const\n→»  «let→const» a = 1;\n  return a;\n}', same],
  ['a comment that a type makes needless', 'export function f() {\n  const a«: any→» = 1;« // eslint-disable-line ts/no-explicit-any→»\n  return a + 1;\n}', same],
  ['a comment with a reason', 'export function f() {\n  // eslint-disable-next-line prefer-const -- set by the debugger\n  let a = 1;\n  return a;\n}'],
  ['a comment with a reason above it', 'export function f() {\n  // Set by the debugger.\n  // eslint-disable-next-line prefer-const\n  let a = 1;\n  return a;\n}'],
  ['an ignore on an error', "export function f(): number {\n  // «@ts-ignore→@ts-expect-error» old data\n  return 'a';\n}"],
  ['an ignore on no error', 'export function f(): number {\n«  // @ts-ignore\n→»  return 1;\n}'],
  ['an ignore that would need a description', "export function f(): number {\n  // @ts-ignore\n  return 'a';\n}", { left: /adds-/ }],
], { config: { accept: 'all' }, files: { 'eslint.config.mjs': typedEslintConfig(RULES) } });

test('comments that silence are counted beside the debt, and unused ones within it', async () => {
  const { debt } = await night();
  expect([debt.before, debt.comments]).toEqual([10, { before: 7, after: 5 }]);
});
