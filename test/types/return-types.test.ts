import { expect, test } from 'vitest';
import { BRANCHES, testSamples, tsconfig, typedEslintConfig, USERS } from '../support/typed-project.js';

const NO_NAME = /^needs-decision: The return type holds `any`, or has no short name/;

// prettier-ignore
const fix = testSamples([
  ['a primitive', 'export function twice(n: number)«→: number» { return n * 2; }', { kind: 'types', file: 'twice.ts' }],
  ['explicit-module-boundary-types', 'const half = (n: number) => n / 2;\nexport function quarter(n: number)«→: number» { return half(half(n)); }', { file: 'boundary.ts' }],
  ['no value', 'export async function wait()«→: Promise<void>» { await 1; }'],
  ['one literal is widened', "export const name = ()«→: string» => 'Ann';"],
  ['an arrow without parentheses gets them', 'export const all = [1].map(«n→(n): number» => n + 1);'],
  ['methods and getters', `
    export class Cart {
      items: string[] = [];
      get size()«→: number» { return this.items.length; }
      first()«→: string | undefined» { return this.items.at(0); }
    }`],
  ['a function that returns a function', "type Handler = (n: number) => string;\nexport const make = (prefix: string): Handler => (n)«→: string» => prefix + n;\nexport const one = ()«→: number» => 1;"],
  ['a type parameter', 'export function wrap<T>(value: T)«→: T[]» { return [value]; }'],
  ['an inferred type guard stays one', "export const isText = (value: unknown)«→: value is string» => typeof value === 'string';"],
  ['a small object', 'export function point()«→: { x: number; y: number }» { return { x: 1, y: 2 }; }'],
  ['a name of the project is imported', `
    import { loadUsers } from './users';
    «→import type { User } from './users';
    »export function load()«→: Promise<User[]>» { return loadUsers(); }`],
  ['verbatimModuleSyntax needs it marked as a type', `
    import { loadUsers } from '../users';
    «→import type { User } from '../users';
    »export function load()«→: Promise<User[]>» { return loadUsers(); }`, { file: 'verbatim/*.ts' }],
  ['a name that is imported already', `
    import { findUser, type User as Person } from './users';
    export function other(person: Person)«→: Person» { return findUser(person.id); }`],
  ['an alias is not spelt out', `
    import { findUser, roleOf } from './users';
    «→import type { Role } from './users';
    »export const role = ()«→: Role» => roleOf(findUser(1));`],
  ['a new import goes below a directive', `
    'use client';

    import { current } from './session';
    «→import type { User } from './users';
    »
    export function me()«→: User» { return current; }`],
  ['a name that the file uses for something else is not taken', `
    import { current } from './session';
    export interface User { email: string }
    export function me() { return current; }`, { left: NO_NAME }],
  ['JSX comes from react', `
    import { useState } from 'react';
    «→import type { JSX } from 'react';
    »export function Count()«→: JSX.Element» { return <b>{useState(0)[0]}</b>; }`, { file: '*.tsx' }],
  ['a type that its module does not export', `
    import { open } from './hidden';
    export function start()«→: ReturnType<typeof open>» { return open(); }`],
  ['any is never written', 'export function parse(text: string) { return JSON.parse(text); }', { left: NO_NAME }],
  ['a page of structure is never written', `
    export function settings() {
      return { ${'abcdefghijkl'.replace(/./g, '$&Setting: { enabled: true }, ')}};
    }`, { left: NO_NAME }],
  ['a complex function keeps every byte', `export function knot(n: number) { ${BRANCHES} return n; }`, { left: /^too-complex/, file: 'knot.ts' }],
  ['so does a function inside it', `export function knot(n: number): number { ${BRANCHES} const get = () => n; return get(); }`, { left: /^too-complex/ }],
  ['CRLF and a byte order mark', "\uFEFFimport { current } from './session';\r\n«→import type { User } from './users';\r\n»\r\nexport function me()«→: User» {\r\n  return current;\r\n}\r\n"],
  ['a Vue script', `
    <script setup lang="ts">
    import { ref } from 'vue';
    const count = ref(0);
    function next()«→: number» { return count.value + 1; }
    </script>
    <template><b>{{ next() }}</b></template>`, { file: '*.vue' }],
  ['a file that is not checked', '// @ts-nocheck\nexport function one() { return 1; }', { left: /^no-evidence: .*@ts-nocheck/ }],
], {
  eslint: typedEslintConfig({ 'ts/explicit-function-return-type': ['error', { allowTypedFunctionExpressions: false }] }, {
    vue: true,
    more: "{ files: ['boundary.ts'], rules: { 'ts/explicit-function-return-type': 0, 'ts/explicit-module-boundary-types': 2 } }",
  }),
  packages: ['@types/react', 'vue', 'vue-eslint-parser'],
  files: {
    'tsconfig.json': tsconfig({}, { exclude: ['verbatim'] }),
    'verbatim/tsconfig.json': tsconfig({ verbatimModuleSyntax: true }),
    'users.ts': USERS,
    'session.ts': "import { findUser } from './users';\nexport const current = findUser(1);\n",
    'hidden.ts': 'interface Handle { fd: number }\nexport function open(): Handle { return { fd: 1 }; }\n',
  },
});

test('complexFunctions: "types" lets a complex function have its return type', async () => {
  const { textOf } = await fix(['knot.ts'], { complexFunctions: 'types' });
  expect(textOf('knot.ts')).toContain('knot(n: number): number {');
});

test('moduleLevel: false allows a return type, but not its import', async () => {
  const importing = 'a-name-of-the-project-is-imported.ts';
  const { findings } = await fix(['twice.ts', importing], { moduleLevel: false });
  expect(findings.map(({ status, reason }) => reason ?? status)).toEqual(['fixed', 'module-level']);
});
