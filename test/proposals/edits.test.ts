import { expect, test } from 'vitest';
import { testUnderProposals } from '../support/proposals.js';
import { BRANCHES, tsconfig, typedEslintConfig } from '../support/typed-project.js';

const HOUSE = `{ plugins: { house: { rules: { short: { meta: { fixable: 'code' }, create: (context) => ({
  'Literal[value=5000]': (node) => context.report({ node, message: 'Too long.', fix: (fixer) => fixer.replaceText(node, '500') }),
  'ExpressionStatement[expression.callee.name=trace]': (node) => context.report({ node, message: 'Traces.', fix: (fixer) => fixer.remove(node) }) }) } } } }, rules: { 'house/short': 2 } }`;
const RULES =
  `ts/prefer-nullish-coalescing ts/no-unnecessary-condition ts/require-await ts/no-non-null-assertion ts/no-unused-vars
  ts/no-explicit-any ts/no-floating-promises prefer-template curly`.split(/\s+/);
const IT = "import { it } from 'node:test';\n";
const ASSERT = "import { it } from 'node:test';«→\nimport assert from 'node:assert';»\n";
const [changes, same, spec] = [{ effect: 'changes' }, { effect: 'same' }, { file: '*.test.ts', effect: 'changes' }];

// prettier-ignore
const night = testUnderProposals([
  ['a suggestion', "export const name = (a?: string) => a «||→??» 'none';", changes],
  ['a statement goes with its line', 'export function loud(a: number, trace: (a: number) => void) {\n«  trace(a);\n→»  return [a, trace];\n}', changes],
  ['two in one function', "export const both = (a?: string, b?: string) => [a «||→??» 'x', b «||→??» 'y'];", changes],
  ['the fix of an in-house rule', 'export const wait = () => «5000→500»;', changes],
  ['a template for a value that may be an object', "export const at = (start: object) => «'at ' + start→`at ${start}`»;", same],
  ['a plain fix stays plain', 'export function one(a: number) {\n  if (a)« → {\n    »return 1;«→\n  }»\n  return a;\n}'],
  ['a complex function', `export function knot(n: number, a?: string) { ${BRANCHES.replaceAll('n -= 1;', '{ n -= 1; }')} return a «||→??» n; }`, changes],
  ['a guard of a declared value', 'export const size = (list: string[]) => list«?.→.»length;', changes],
  ['a guard of an element', 'export const first = (rows: Record<string, string>, key: string) => rows[key]?.length;', { left: /type may be wrong/ }],
  ['a guard of parsed data', 'export function read(text: string) { const data = JSON.parse(text) as { a: 1 }; return data?.a; }', { left: /type may be wrong/ }],
  ['a guard of a destructured element', 'export function head(rows: string[]) { const [row] = rows; return row?.length; }', { left: /type may be wrong/ }],
  ['no optional chain for an assertion', 'export const length = (a?: string) => a!.length;', { left: /would hide a missing value/ }],
  ['an async value', 'export const load = «async () => ({ a: 1 })→() => Promise.resolve({ a: 1 })»;', changes],
  ['an async block', 'export «async →»function save(list: number[]): Promise<void> {\n  if (list.length > 9) { «throw→return» «→Promise.reject(»new Error()«→)»; }\n  list.push(1);«→\n  return Promise.resolve();»\n}', changes],
  ['a named handler', 'export function wire(list: number[]) {\n  const add = «async →»() => { list.push(1); };\n  list.forEach(add);\n}', changes],
  ['a named function that is awaited', 'export async function wait(list: number[]) {\n  const add = «async →»() => { list.push(1); «→return Promise.resolve(); »};\n  list.forEach(add);\n  await add();\n}', changes],
  ['async under a directive', "'use server';\nexport async function act() { return 1; }", { left: /use server/ }],
  ['an asserted element', `${ASSERT}void it('a', () => {\n  const rows: ({ a: 1 } | undefined)[] = [];\n  «→assert(rows[0]);\n  »String(rows[0]«!→».a + rows[0]«!→».a);\n});`, spec],
  ['an asserted number', `${ASSERT}void it('a', () => {\n  const found = [0].find(Boolean)«!;→;\n  assert(found !== undefined);»\n  String(found);\n});`, spec],
  ['an asserted call', `${ASSERT}void it('a', () => {\n  const dates = new Map<number, Date>();\n  «→const date = dates.get(1);\n  assert(date);\n  »String(«dates.get(1)!→date».getTime());\n});`, spec],
  ['a call that follows another', `${IT}void it('a', () => {\n  const list = [[1]];\n  String([list.pop(), list.at(0)!.length]);\n});`, { ...spec, left: /./ }],
  ['an assertion that may be skipped', `${IT}void it('a', () => {\n  const found = [0].find(Boolean);\n  String(Date.now() > 1 ? found! : 1);\n});`, { ...spec, left: /./ }],
  ['an unused parameter', 'function area(side: number«, other: number→») { return side; }\nexport const four = () => area(2«, 3→»);', same],
  ['an argument with an effect', 'function area(side: number, other: number) { return side; }\nexport const four = () => area(2, Date.now());', { left: /number of parameters/ }],
  ['the last parameter of a built-in callback', 'export const ones = (list: number[]) => list.map((item«, index→») => item);'],
  ['the last parameter of another callback', 'export const on = (listen: (fn: (a: 1) => void) => void) => listen((«event→») => 1);', same],
  ['a parameter that tells the caller to wait', 'export const on = (hook: (fn: (a: 1) => void) => void) => hook((done) => 1);', { left: /number of parameters/ }],
  ['unknown for a value that nothing reads', 'export interface Box { value: «any→unknown» }', same],
  ['an import whose module may have an effect', "«import { count } from './effect';\n→»export const a = 1;", same],
  ['no quieting with all', 'export function go(send: () => Promise<void>) { send(); }', { left: /needs-decision/ }],
], {
  config: { accept: 'all', complexFunctions: 'accepted' },
  packages: ['@types/node'],
  files: {
    'package.json': { private: true },
    'tsconfig.json': tsconfig({ types: ['node'] }),
    'eslint.config.mjs': typedEslintConfig(RULES, { typed: true, more: `${HOUSE}, { ignores: ['*.mjs'] }` }),
    'effect.ts': 'export const count = Date.now();\n',
  },
});

test('a proposal has a plain title, a count, an example, and the counterexample as its sentence', async () => {
  expect((await night()).proposals.find(({ origin }) => origin === 'linter')).toMatchObject({
    title: 'Write `??` in place of `||`',
    findings: 4,
    origin: 'linter',
    accepted: true,
    sentence: expect.stringMatching(/^Some inputs give another result, as in `\w+\(""/),
    example: { line: 1, before: expect.stringContaining('||'), after: expect.stringContaining('??') },
  });
});

test('an edit that only quiets waits for its own id, since the team writes it elsewhere', async () => {
  expect((await night()).proposals.filter(({ accepted }) => !accepted)).toMatchObject([
    { effect: 'quiets', title: 'Write `void`' },
  ]);
});
