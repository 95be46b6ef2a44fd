// The compiler checks only the statements and the files to which a change can matter.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import ts from 'typescript';
import { expect, onTestFinished, test } from 'vitest';
import { Compiler } from '../../src/compiler/compiler.js';
import { editsBetween } from '../../src/syntax/edits.js';
import { scratch, writeFiles } from '../support/git.js';
import { slowTest } from '../support/slow.js';
import { after, before, linkTypedPackages, tsconfig } from '../support/typed-project.js';

const MODULES = {
  'one.ts': 'export const limit = 1;\nexport interface Error { code: number }\n',
  'two.ts': "export const limit = 'two';\n",
  'globals.ts': 'export {};\ndeclare global { const VERSION: string }\n',
};

/** Returns a function that gives the codes of the errors that the compiler finds in a change to a file. */
function open(file, options = {}, others = {}) {
  const root = scratch();
  const config = tsconfig(
    { lib: ['es5'], ...options },
    { include: [file, 'one.ts', 'two.ts', ...Object.keys(others)] },
  );
  writeFiles(root, { ...MODULES, ...others, 'tsconfig.json': config, [file]: '' });
  linkTypedPackages(root, ['vue']);
  const compiler = new Compiler({ root, files: ['tsconfig.json'] });
  onTestFinished(() => compiler.close());
  const errorsAdded = async (was, is, exports = 'same') => {
    const edits = editsBetween(was, is);
    const changes = [{ edits: { [file]: edits }, places: [{ file, start: 0, end: is.length }] }];
    const batch = { before: { [file]: was }, after: { [file]: is }, layers: { [file]: [edits] }, changes };
    const { problems } = await compiler.ask('verify', file, { ...batch, rules: { needsProject: 'never', exports } });
    return problems.flatMap(({ refusal }) => /TS\d+|lose the global types/.exec(refusal.detail) ?? []);
  };
  return { root, config, errorsAdded };
}

// prettier-ignore
test.for([
  ['a callback in a method', 'a.ts', {}, 'export class A { run(): void { [1].forEach((n«: any→») => { n.trim(); }); } }', 'TS2339'],
  ['a global that an import brought', 'a.ts', {}, "«import './globals';→»\nexport const version = VERSION;", 'lose the global types'],
  ['a needless @ts-expect-error', 'a.ts', {}, 'export function run(): void {\n// @ts-expect-error\nconst n: «string→number» = 1; }', 'TS2578'],
  ['a name that is no longer used', 'a.ts', { noUnusedLocals: true }, 'type Id = number;\nexport function run() { void (1« as Id→»); }', 'TS6196'],
  ['the factory of JSX', 'a.tsx', { jsx: 'react', jsxFactory: 'make', strict: false }, '«function make() {}→»\nexport const tag = <b />;', 'TS2874'],
  ['a name in the template', 'a.vue', {}, '<script setup lang="ts">«const n = 1;→»const m = 2;</script><template>{{ n }}{{ m }}</template>', 'TS2339'],
  ['a type in the template', 'a.vue', {}, '<script setup lang="ts">function get() { return 1« as any→»; }</script><template>{{ get().trim() }}</template>', 'TS2339'],
])('a change breaks %s', async ([, file, options, code, error]) => {
  expect(await open(file, options).errorsAdded(before(code), after(code))).toContain(error);
});

const USES_B = "import * as b from './b';\n";

// prettier-ignore
test.for([
  ['an inferred export', { 'b.ts': "import { get } from './a';\nexport const all = () => [get()];", 'c.ts': `${USES_B}b.all()[0].trim();` }],
  ['a re-export', { 'b.ts': "export * from './a';", 'c.ts': `${USES_B}b.get().trim();` }],
  ['a return type that names it', { 'b.ts': "import { get } from './a';\nexport function one(): ReturnType<typeof get> { return get(); }", 'c.ts': `${USES_B}b.one().trim();` }],
  ['a constructor', { 'b.ts': "import { get } from './a';\nexport class Box { value; constructor() { this.value = get(); } }", 'c.ts': `${USES_B}new b.Box().value.trim();` }],
  ['a method in JavaScript', { 'b.js': "import { get } from './a';\nexport class Box { fill() { this.value = get(); } }", 'c.ts': `${USES_B}new b.Box().value?.trim();` }],
  ['an import type', { 'b.ts': "export declare const api: typeof import('./a');", 'c.ts': `${USES_B}b.api.get().trim();` }],
  ['an auto-import', { 'b.d.ts': "export {};\ndeclare global { const get: typeof import('./a')['get'] }", 'c.ts': 'export const run = () => get();', 'd.ts': "import { run } from './c';\nrun().trim();" }],
  ['a global interface', { 'b.ts': "import type { get } from './a';\ndeclare global { interface Math { pick: typeof get } }", 'c.ts': 'export const text = Math.pick().trim();' }],
])('a change to an exported type breaks a file that gets it through %s', async ([, others]) => {
  const code = 'export function get()«: any→» { return 1; }';
  const { errorsAdded } = open('a.ts', { allowJs: true }, others);
  expect(await errorsAdded(before(code), after(code), 'may-narrow')).toEqual(['TS2339']);
});

test("a cast around a component's JSX breaks its importer", async () => {
  const code = 'export function Tag() { return <b />«→ as unknown»; }';
  const { errorsAdded } = open(
    'a.tsx',
    { jsx: 'preserve', noImplicitAny: false },
    {
      'jsx.d.ts': 'declare namespace JSX { interface Element { key: string } }',
      'b.ts': "import { Tag } from './a';\nexport const key = Tag().key;",
    },
  );
  expect(await errorsAdded(before(code), after(code), 'may-narrow')).toEqual(['TS2571']);
});

test('a change to a prop breaks a template that uses the component without an import', async () => {
  const code = '<script setup lang="ts">defineProps<{ size: «any→number» }>();</script>';
  const { errorsAdded } = open(
    'UserCard.vue',
    { lib: ['es2022', 'dom'] },
    {
      'components.d.ts':
        "export {};\ndeclare module 'vue' { interface GlobalComponents { UserCard: typeof import('./UserCard.vue')['default'] } }",
      'Page.vue': '<script setup lang="ts">const n = 1;</script><template><user-card size="big" />{{ n }}</template>',
    },
  );
  expect(await errorsAdded(before(code), after(code), 'may-narrow')).toEqual(['TS2322']);
});

/** The lines of a module, each with what may stand in its place. The first of each make a module without errors. */
const LINES = [
  ["import { limit } from './one';", "import { limit } from './two';", "import type { limit } from './one';", ''],
  ['', "import type { Error } from './one';", "import { limit as spare } from './two';"],
  ['interface Row { id: number }', 'interface Row { id: string }', ''],
  ['', 'interface Row { name: string }', 'const spare = 1;', 'function text(n: number): string;'],
  ['let size: number | string = 1;', "let size: number | string = 'a';"],
  ['', "size = 'b';", "const set = (size = 'b');"],
  [
    "function text(): string { return 'a'; }",
    'function text(): string { return limit; }',
    'function text(): number { return 1; }',
  ],
  ['function count() { return 1; }', "function count() { return 'a'; }", 'function count() {}'],
  [
    'function log(e: Error) { void e; }',
    'function log(e: Error) { void e.message; }',
    'function log(e: Error) { spare.trim(); }',
  ],
  ['', '// @ts-ignore'],
  ['const row: Row = { id: limit + count() + size };'],
  ['export function main() { log(new RangeError(text())); return row; }'],
];

slowTest('it finds an error just where a check of the whole file does', async () => {
  const { root, config, errorsAdded } = open('a.ts');
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  const host = ts.createCompilerHost(options);
  const [file, parse, parsed] = [path.join(root, 'a.ts'), host.getSourceFile, {}];
  host.getSourceFile = (name, target) => (name === file ? parse(name, target) : (parsed[name] ??= parse(name, target)));
  const hasErrors = (text) => {
    fs.writeFileSync(file, text);
    const program = ts.createProgram([file], options, host);
    return program.getSemanticDiagnostics(program.getSourceFile(file)).length > 0;
  };
  const swap = fc.constantFrom(...LINES.flatMap((texts, line) => texts.map((text) => [line, text])));
  const write = (swaps) =>
    Object.assign(
      LINES.map(([text]) => text),
      Object.fromEntries(swaps),
    ).join('\n');
  const outcomes = new Set();

  await fc.assert(
    fc.asyncProperty(
      fc.array(swap, { maxLength: 3 }),
      fc.array(swap, { minLength: 1, maxLength: 2 }),
      async (first, more) => {
        const [was, is] = [write(first), write([...first, ...more])];
        fc.pre(was !== is && !hasErrors(was));
        const isBroken = hasErrors(is);
        outcomes.add(isBroken);
        expect((await errorsAdded(was, is)).length > 0, is).toBe(isBroken);
      },
    ),
    { seed: 13, numRuns: 120 },
  );
  expect(outcomes.size).toBe(2);
});
