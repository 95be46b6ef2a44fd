import { testSamples, typedEslintConfig, USERS } from '../support/typed-project.js';

const dropped = { kind: 'async' };
const inTest = { file: '*.test.ts' };
const NOT_AWAITED = /^needs-decision: Not every caller awaits/;
const UNTYPED = /^needs-decision: The value arrives untyped/;
const RUNNER = "import { test } from './runner';\n    import { get } from 'client';";

// prettier-ignore
testSamples([
  ['every caller awaits', '«async →»function one(): «Promise<number>→number» { return 1; }\nexport async function two() { return (await one()) + 1; }', dropped],
  ['a private method', 'export class A { private «async →»one() { return 1; } async two() { return await this.one(); } }', dropped],
  ['a test callback', "import { test } from './runner';\ntest('adds', «async →»() => { Math.abs(1); });", { ...inTest, ...dropped }],
  ['a handler that may give either', "import { handle } from './runner';\nexport const done = handle(«async →»() => 1);", dropped],
  ['a caller uses then', 'async function one() { return 1; }\nexport const two = one().then((n) => n + 1);', { left: NOT_AWAITED }],
  ['a throw would come before Promise.all', "async function fail() { throw new Error('no'); }\nexport async function all() { await Promise.allSettled([fail()]); }", { left: NOT_AWAITED }],
  ['a throw would be caught', "async function fail() { throw new Error('no'); }\nexport async function run() { await 1; try { return fail(); } catch { return 1; } }", { left: NOT_AWAITED }],
  ['a handler whose throw is seen otherwise', "import { chain } from './runner';\nexport const done = chain(async () => { throw new Error('no'); });", { left: /^needs-decision: .*a throw and a rejection differently/ }],
  ['a callback that must give a promise', 'export const all = Promise.all([1].map(async (n) => n));', { left: /^needs-decision: The code that receives the function may expect a promise/ }],
  ['a decorated method', "import { logged } from './runner';\nexport class A { @logged private async one() { return 1; } async two() { return await this.one(); } }", { left: /^needs-decision: Its decorator/ }],
  ['an export', 'export async function one() { return 1; }', { left: /^needs-decision: Callers elsewhere/ }],
  ['a floating promise stays flagged', "import { loadUsers } from './users';\nexport function start() { loadUsers(); }", { left: /^needs-decision/ }],

  ['an assertion that does nothing', "import { findUser«, type User→» } from './users';\nexport const name = () => «(findUser(1) as User)→findUser(1)».name;", { kind: 'types' }],

  ['an assertion that keeps a literal type', "export function theme() { const mode = 'dark' as 'dark'; return { mode }; }", { left: /^adds-type-error: The type of theme would change/ }],
  ['a hook that a test wants async', "import { handle, test } from './runner';\ntest('takes an async handler', () => handle(async () => 1).then(() => undefined));", { ...inTest, left: /^needs-decision: .* meant to be async/ }],

  ['one type at the source clears the uses in a test', `
    ${RUNNER}
    test('has a name', async () => {
      const body = «await (await get()).json()→(await (await get()).json()) as { name: string }»;
      body.name.toUpperCase();
      body.name.trim();
    });`, { ...inTest, label: 'claimed' }],
  ['a test takes the type that the value is used as', `
    ${RUNNER}
    import { greet«→, User» } from './users';
    test('greets', () => {
      const user = JSON.parse('{}')«→ as User»;
      greet(user);
    });`, { ...inTest, label: 'claimed' }],
  ['a skipped test vouches for nothing', `
    import { test } from './runner';
    test.skip('has a name', () => {
      const body = JSON.parse('{}');
      body.name.trim();
    });`, { ...inTest, left: UNTYPED }],
  ['nothing is claimed outside a test', 'export function name(text: string): void { const body = JSON.parse(text); body.name.trim(); }', { file: 'speed-test.ts', left: UNTYPED }],
  ['parsed JSON that is not read', 'export function isSet(text: string) { const value«→: unknown» = JSON.parse(text); return value !== null; }', { label: 'unknown' }],
  ['an any that goes takes its unsafe uses along', "import { findUser } from './users';\nexport function name(): string { const user«: any→» = findUser(1); return user.name.trim(); }", { label: 'inferred' }],
], {
  eslint: typedEslintConfig(
    ['require-await', 'no-floating-promises', 'no-unnecessary-type-assertion', 'no-explicit-any']
      .concat(['argument', 'assignment', 'call', 'member-access', 'return'].map((use) => `no-unsafe-${use}`))
      .map((rule) => `ts/${rule}`),
    { typed: true },
  ),
  files: {
    'users.ts': USERS,
    'node_modules/client/index.d.ts': 'export function get(): Promise<{ json(): Promise<any> }>;\n',
    'runner.ts': `type Test = (name: string, run: () => void | Promise<void>) => void;
export declare const test: Test & { skip: Test };
export declare function logged(method: unknown, context: unknown): void;
export async function handle(handler: () => number | Promise<number>) { return await handler(); }
export function chain(handler: () => number | Promise<number>) { return Promise.resolve(handler()).catch(() => 0); }\n`,
  },
});
