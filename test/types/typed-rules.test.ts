import { testSamples, typedEslintConfig, USERS } from '../support/typed-project.js';

const dropped = { kind: 'async' };
const inTest = { file: '*.test.ts' };
const NOT_AWAITED = /^needs-decision: Not every caller awaits/;
const EXPECTS_PROMISE = /^needs-decision: The code that calls the function may expect a promise/;
const UNTYPED = /^needs-decision: The value arrives untyped/;
const RUNNER = "import { test } from './runner';\n    import { get } from 'client';";

// prettier-ignore
testSamples([
  ['every caller awaits', '«async →»function one(): «Promise<number>→number» { return 1; }\nexport async function two() { return (await one()) + 1; }', dropped],
  ['a private method', 'export class A { private «async →»one() { return 1; } async two() { return await this.one(); } }', dropped],
  ['a callback of a known test runner', "import { test } from 'vitest';\ntest.each([1])('adds', «async →»(n) => { Math.abs(n); });", { ...inTest, ...dropped }],
  ['a test that returns a value', "import { test } from 'vitest';\ntest('adds', async () => Math.abs(1));", { ...inTest, left: /^needs-decision: Jest fails a test that returns a value/ }],
  ['a callback of another test runner', "import { test } from './runner';\ntest('adds', async () => { Math.abs(1); });", { ...inTest, left: EXPECTS_PROMISE }],
  ["a hook whose type allows either, as Fastify's does", "import { handle } from './runner';\nexport const done = handle(async () => 1);", { left: EXPECTS_PROMISE }],
  ['a function with a directive', "async function plans() { 'use cache'; return 1; }\nexport async function two() { return await plans(); }", { left: /^needs-decision: The function is under 'use cache'/ }],
  ['a file with a directive', "'use server';\nasync function one() { return 1; }\nexport async function two() { return await one(); }", { left: /^needs-decision: The function is under 'use server'/ }],
  ['a private method that is reached by its name', "export class A { private async one() { return 1; } async two() { return await this.one(); } }\nexport const later = new A()['one']();", { left: EXPECTS_PROMISE }],
  ['a caller uses then', 'async function one() { return 1; }\nexport const two = one().then((n) => n + 1);', { left: NOT_AWAITED }],
  ['a throw would come before Promise.all', "async function fail() { throw new Error('no'); }\nexport async function all() { await Promise.allSettled([fail()]); }", { left: NOT_AWAITED }],
  ['a throw would be caught', "async function fail() { throw new Error('no'); }\nexport async function run() { await 1; try { return fail(); } catch { return 1; } }", { left: NOT_AWAITED }],
  
  ['a callback that must give a promise', 'export const all = Promise.all([1].map(async (n) => n));', { left: EXPECTS_PROMISE }],
  ['a decorated method', "import { logged } from './runner';\nexport class A { @logged private async one() { return 1; } async two() { return await this.one(); } }", { left: EXPECTS_PROMISE }],
  ['an export', 'export async function one() { return 1; }', { left: EXPECTS_PROMISE }],
  ['a floating promise stays flagged', "import { loadUsers } from './users';\nexport function start() { loadUsers(); }", { left: /^needs-decision/ }],

  ['an assertion that does nothing', "import { findUser«, type User→» } from './users';\nexport const name = () => «(findUser(1) as User)→findUser(1)».name;", { kind: 'types' }],

  ['an assertion that keeps a literal type', "export function theme() { const mode = 'dark' as 'dark'; return { mode }; }", { left: /^adds-type-error: The type of theme would change/ }],
  

  ['one type at the source clears the uses in a test', `
    ${RUNNER}
    test('has a name', async () => {
      const body = «await (await get()).json()→(await (await get()).json()) as { name: string }»;
      body.name.toUpperCase();
      body.name.trim();
    });`, { ...inTest, label: 'claimed' }],
  ['a test takes the type that the value is used as', `
    ${RUNNER}
    import { greet } from './users';
    «→import type { User } from './users';
    »test('greets', () => {
      const user = JSON.parse('{}')«→ as User»;
      greet(user);
    });`, { ...inTest, label: 'claimed' }],
  ['a claim does not depend on whether the test runs', `
    import { test } from './runner';
    test.skip('has a name', () => {
      const body = JSON.parse('{}')«→ as { name: string }»;
      body.name.trim();
    });`, { ...inTest, label: 'claimed' }],
  ['nothing is claimed outside a test', 'export function name(text: string): void { const body = JSON.parse(text); body.name.trim(); }', { file: 'speed-test.ts', left: UNTYPED }],
  ['parsed JSON that is narrowed', 'export function isSet(text: string) { const value«→: unknown» = JSON.parse(text); return value instanceof Object; }', { label: 'unknown' }],
  ['an any that goes takes its unsafe uses along', "import { findUser } from './users';\nexport function name(): string { const user«: any→» = findUser(1); return user.name.trim(); }", { label: 'inferred' }],
], {
  eslint: typedEslintConfig(
    ['require-await', 'no-floating-promises', 'no-unnecessary-type-assertion', 'no-explicit-any']
      .concat(['argument', 'assignment', 'call', 'member-access', 'return'].map((use) => `no-unsafe-${use}`))
      .map((rule) => `ts/${rule}`),
    { typed: true },
  ),
  packages: ['vitest'],
files: { 'users.ts': USERS,
    'node_modules/client/index.d.ts': 'export function get(): Promise<{ json(): Promise<any> }>;\n',
    'runner.ts': `type Test = (name: string, run: () => void | Promise<void>) => void;
export declare const test: Test & { skip: Test };
export declare function logged(method: unknown, context: unknown): void;
export async function handle(handler: () => number | Promise<number>) { return await handler(); }
`,
  },
});
