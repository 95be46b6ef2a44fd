import { expect, test } from 'vitest';
import { BRANCHES, testSamples, tsconfig, typedEslintConfig, USERS } from '../support/typed-project.js';

const MAY_HAVE_EFFECT = /^no-evidence: Loading .* may have an effect.* The fix is right only if/;
const RUNS_CODE = /^no-evidence: The emitted JavaScript would change/;
const STILL_NAMED = /^needs-decision: \w+ is still named elsewhere/;
const CHECKS_A_TYPE = /^needs-decision: .* may be there to check a type/;
/** Wants an import in the first line, and `users` before `numbers`. Like many sorters, it moves whole lines with their comments. */
const SWAP = `{ meta: { fixable: 'code' }, create: ({ sourceCode: { text }, report }) => ({ Program({ body: [first, second] }) {
  if (second.type === 'ImportDeclaration' && (first.type !== second.type || /users/.test(second.source.value)))
    report({ node: second, message: 'Swap.', fix: (fixer) => fixer.replaceTextRange([0, second.range[1]], text.slice(...second.range) + '\\n' + text.slice(0, first.range[1])) });
} }) }`;
const END = 'export const one = 1;';

// prettier-ignore
const fix = testSamples([
  ['one of several names', "import { findUser«, greet→» } from './users';\nexport const ann = findUser(1);", { kind: 'imports', file: 'several.ts' }],
  ['a name on its own line', "import {\n«  greet,\n→»  findUser,\n} from './users';\nexport const ann = findUser(1);"],
  ['the comment of a name that stays', "import {\n  findUser, // The slow one.\n«  greet,\n→»} from './users';\nexport const ann = findUser(1);"],
  ['an import that tsc leaves out, and Node loads', `import { started } from './effect';\n${END}`, { left: MAY_HAVE_EFFECT }],
  ['a module with an enum and a component', `«import { Colour } from './declares';\n\n→»${END}`],
  ['the header of the file stays', `// Copyright Ann\n«import { greet } from './users';\n→»\n${END}`],
  ['a directive stays', `'use client';\n\n«import { greet } from './users';\n\n→»${END}`],
  ['the only import of a file that would turn into a script', "import { greet } from './users';\nMath.random();", { left: /^changes-behaviour: .*into a script/ }],
  ['CRLF and a byte order mark', `\uFEFF«import { greet } from './users';\r\n\r\n→»${END}\r\n`],
  ['a name in a doc comment', `import { greet } from './users';\n/** See {@link greet}. */\n${END}`, { left: STILL_NAMED }],

  ['verbatimModuleSyntax and a module with an effect', `import { started } from '../effect';\n${END}`, { file: 'verbatim/*.ts', left: MAY_HAVE_EFFECT }],
  ['verbatimModuleSyntax and a module that only declares', `«import { greet } from '../users';\n→»${END}`, { file: 'verbatim/*.ts' }],
  ['verbatimModuleSyntax and an import type', `«import type { Started } from '../effect';\n→»${END}`, { file: 'verbatim/*.ts' }],
  ['JavaScript and a module with an effect', `import { started } from './effect.ts';\n${END}`, { file: '*.js', left: MAY_HAVE_EFFECT }],
  ['JavaScript and a module that loads one with an effect', `import { started } from './barrel.ts';\n${END}`, { file: '*.js', left: MAY_HAVE_EFFECT }],
  ['JavaScript and an unknown package', `import plugin from 'plugin';\n${END}`, { file: '*.js', left: MAY_HAVE_EFFECT }],
  ['JavaScript and a package without effects', `«import pure from 'pure';\n→»${END}`, { file: '*.js' }],
  ['JavaScript and a built-in module', `«import fs from 'node:fs';\n→»${END}`, { file: '*.js' }],
  ['React where JSX may need it', "import React from 'react';\nexport const b = <b />;", { file: '*.jsx', left: /^changes-behaviour: The code still uses the import React/ }],
  ['a Vue template uses some of the imports', `
    <script setup lang="ts">
    import { findUser«, greet→» } from './users';
    </script>
    <template><b>{{ findUser(1) }}</b></template>`, { file: '*.vue' }],
  ['defineProps stays without its name', `
    <script setup lang="ts">
    «const props = →»defineProps<{ title: string }>();
    </script>
    <template><b>{{ title }}</b></template>`, { file: '*.vue' }],

  ['a type goes with its comment and its import', `«import type { User } from './users';\n\n/** Old. */\ninterface Row {\n  user: User;\n}\n\n→»${END}`],
  ['a constant and a function', `«const LIMITS = { low: 1, high: [2] };\n→»${END}\n«function old() {}\n→»`],
  ['a call may have an effect', `import { findUser } from './users';\nconst ann = findUser(1);\n${END}`, { left: RUNS_CODE }],
  ['a read may run a getter', `import { started } from './effect';\nconst size = started.length;\n${END}`, { left: RUNS_CODE }],
  ['a type that tests another', `type Expect<T extends true> = T;\ntype IsText = Expect<'a' extends string ? true : false>;\n${END}`, { left: CHECKS_A_TYPE }],
  ['a constant that tests a type', `${END}\nconst isNumber: number = one;`, { left: CHECKS_A_TYPE }],
  ['an alias whose argument has a constraint to meet', `type Extends<T extends U, U> = T;\ntype HasId = Extends<{ id: 1 }, { id: number }>;\n${END}`, { left: CHECKS_A_TYPE }],
  ['an unused type in a test', `import type * as Api from './users';\ntype Peer = Api.User;\n${END}`, { file: '*.test.ts', left: CHECKS_A_TYPE }],
  ['an unused import of a type in a test', `import type { User } from './users';\n${END}`, { file: '*.test.ts', left: CHECKS_A_TYPE }],
  ['an unused function in a test of types', `import { greet } from '../users';\nfunction types() { greet({ id: 1, name: '' }); }\n${END}`, { file: 'type-tests/*.ts', left: CHECKS_A_TYPE }],
  ['an annotation in a test', 'export let count: number = 0;', { file: '*.test.ts', left: CHECKS_A_TYPE }],
  ['an unused import of a value in a test', `«import { greet } from './users';\n\n→»${END}`, { file: '*.test.ts' }],
  ["a runner's pragma above an unused constant", `${END}\n\n// @jsxImportSource preact\nconst RETRIES = 3;`, { left: /^unsafe-edit: The edit drops the comment/ }],
  ['a reference above an unused type', `/// <reference lib="es2023.array" />\ntype Old = string;\n\n${END}`, { left: /^unsafe-edit/ }],
  ['a type argument in a doc comment', `import { greet } from './users.ts';\n/** @param {Map<string, ?greet>} all */\nexport const size = (all) => all.size;`, { file: '*.js', left: STILL_NAMED }],
  ['the import that brings a global', `import type { Tracker } from 'tracker';\n${END}`, { left: /^adds-type-error: The project would lose the global types that tracker declares/ }],
  ['the import that makes a declaration file a module', "import type { User } from './users';\ndeclare module 'pure' { export const a: 1; }", { file: '*.d.ts', left: /^changes-behaviour: .*into a script/ }],
  ['a constant that a Vue style uses', `
    <script setup lang="ts">
    const unit = '%';
    </script>
    <template><b /></template>
    <style>b { width: v-bind('Math.round(0.5 * 100) + unit'); }</style>`, { file: '*.vue', left: STILL_NAMED }],
  ['a static block runs', `class Old { static { Math.random(); } }\n${END}`, { left: RUNS_CODE }],
  ['the last use of a module with an effect', `import { started } from './effect';\nconst old = () => started;\n${END}`, { left: MAY_HAVE_EFFECT }],
  ['a name of a script is global', 'function onLoad() {}', { left: /^no-evidence: .*global/ }],
  ['a type of a script is global', 'interface Window { shop: string }', { left: /^no-evidence: .*global/ }],
  ['a complex function is not removed', `function knot(n: number) { ${BRANCHES} return n; }\n${END}`, { left: /^too-complex/ }],

  ['consistent-type-imports', "import «→type »{ User } from './users';\nexport type Users = User[];"],
  ['consistent-type-imports must not unload a module', "import { Started } from '../effect';\nexport type All = Started[];", { file: 'verbatim/*.ts', left: MAY_HAVE_EFFECT }],
  ['array-type', 'export function size(list: «Array<string>→string[]») { return list.length; }', { kind: 'types' }],
  ['array-type beside an any that stays', 'export function size(list: «Array<any>→any[]») { return list.length; }'],
  ['no-inferrable-types', 'export let count«: number→» = 0;', { kind: 'types' }],
  ['order of modules without effects', "«import { greet } from '../users';\nimport { two } from '../numbers';→import { two } from '../numbers';\nimport { greet } from '../users';»\nexport const all = [greet, two];", { file: 'sorted/*.ts', kind: 'imports' }],
  ['order of names', "import {\n«  greet,\n  findUser,→  findUser,\n  greet,»\n} from '../users';\nexport const all = [greet, findUser];", { file: 'sorted/*.ts' }],
  ['order of a module that copies what another sets', "import { isSetUp } from '../setup';\nimport { client } from '../client';\nexport const all = [isSetUp, client];", { file: 'sorted/*.ts', left: MAY_HAVE_EFFECT }],
  ['order of a package that may read a global', "import { started } from '../effect';\nimport { h } from 'vue';\nexport const all = [started, h];", { file: 'sorted/*.ts', left: MAY_HAVE_EFFECT }],
  ['order of a cycle', "import { Square } from '../square';\nimport { Shape } from '../shape';\nexport const all = [Square, Shape];", { file: 'sorted/*.ts', left: MAY_HAVE_EFFECT }],
  ['order of an effect and a module that cannot see it', "«import { two } from '../numbers';\nimport { started } from '../effect';→import { started } from '../effect';\nimport { two } from '../numbers';»\nexport const all = [two, started];", { file: 'sorted/*.ts' }],
  ['a header stays on top', "/** @jsxImportSource preact */\nimport { two } from '../numbers';\nimport { greet } from '../users';\nexport const all = [two, greet];", { file: 'swapped/*.ts', left: /^unsafe-edit: .* at the top of the file/ }],
  ['an import above the line that prepares for it', "export const before = Date.now();\nimport { seen } from '../reader';\nexport const all = seen;", { file: 'swapped/*.ts', left: MAY_HAVE_EFFECT }],
  ['an import above a constant', "«export const unit = 'kg';\nimport { two } from '../numbers';→import { two } from '../numbers';\nexport const unit = 'kg';»\nexport const all = two;", { file: 'swapped/*.ts', kind: 'imports' }],
  ['order of modules with effects', "import { other } from '../other-effect';\nimport { started } from '../effect';\nexport const all = [other, started];", { file: 'sorted/*.ts', left: MAY_HAVE_EFFECT }],
  ['order of a module that reads what an effect sets', "import { seen } from '../reader';\nimport { started } from '../effect';\nexport const all = [seen, started];", { file: 'sorted/*.ts', left: MAY_HAVE_EFFECT }],
], {
  eslint: typedEslintConfig(['ts/no-unused-vars', 'ts/array-type', 'ts/no-inferrable-types'], {
    vue: true,
    more: `{ files: ['**/*.ts'], rules: { 'ts/consistent-type-imports': 'error' } },
      { files: ['*.jsx'], rules: { 'ts/no-unused-vars': 'off', 'no-unused-vars': 'error' } },
      { files: ['*.vue'], languageOptions: { parserOptions: { vueFeatures: { styleCSSVariableInjection: false } } } },
      { files: ['swapped/*.ts'], plugins: { house: { rules: { swap: ${SWAP} } } }, rules: { 'house/swap': 'error' } },
      { files: ['sorted/*.ts'], plugins: { sort: (await import('eslint-plugin-simple-import-sort')).default }, rules: { 'sort/imports': 'error' } },`,
  }),
  packages: ['vue', 'vue-eslint-parser', 'eslint-plugin-simple-import-sort'],
  files: {
    'tsconfig.json': tsconfig({}, { exclude: ['verbatim'] }),
    'verbatim/tsconfig.json': tsconfig({ verbatimModuleSyntax: true }),
    'users.ts': USERS,
    'numbers.ts': 'export const two = 2;\n',
    'effect.ts': 'export class Started {}\nexport const started: number[] = [];\nstarted.push(Date.now());\n',
    'other-effect.ts': 'export const other = Date.now();\n',
    'reader.ts': 'export const seen = globalThis.Date;\n',
    'declares.ts': "export enum Colour { Red = 'red' }\nexport const ALL = Object.freeze([Colour.Red]);\n",
'url.ts': "export let url = 'dev';\nexport function setUrl(next: string) { url = next; }\n",
'setup.ts': "import { setUrl } from './url';\nsetUrl('live');\nexport const isSetUp = true;\n",
'client.ts': "import { url } from './url';\nexport const client = { url };\n",
'shape.ts': "import { Square } from './square';\nexport class Shape {}\nexport const usual = () => new Square();\n",
'square.ts': "import { Shape } from './shape';\nexport class Square extends Shape {}\n",
'node_modules/tracker/index.d.ts': 'export interface Tracker { send(): void }\ndeclare global { var tracker: Tracker }\n',
'barrel.ts': "export * from './effect';\n",
    'node_modules/plugin/package.json': { name: 'plugin' },
    'node_modules/pure/package.json': { name: 'pure', sideEffects: false },
  },
});

test.for([
  [false, 'module-level'],
  [true, 'fixed'],
])('with moduleLevel: %s, an unused import is %s', async ([moduleLevel, fate]) => {
  const { findings } = await fix(['several.ts'], { moduleLevel });
  expect(findings.map(({ status, reason }) => reason ?? status)).toEqual([fate]);
});
