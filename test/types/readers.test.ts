import { testSamples, tsconfig, typedEslintConfig } from '../support/typed-project.js';

const NARROWED = "export function size(value: any) { return typeof value === 'string' ? value.length : 0; }";
const unread = (file, why) => new RegExp(`^no-evidence: ${file} can see this type.* because ${why}`);
const runs = (reader) => new RegExp(`^no-evidence: .*${reader} may turn this type into running code`);
const PUBLISHED = /^needs-decision: The type is part of what the package exports/;
const inLibrary = { file: 'library/*.ts' };
const vue = (script, template = '<template><b /></template>') =>
  `<script setup lang="ts">\n${script}\n</script>\n${template}`;

// prettier-ignore
testSamples([
  ['a Svelte component imports it', NARROWED, { file: 'for-svelte.ts', left: unread('Card.svelte', 'it is a component. No check runs svelte-check') }],
  ['an Astro page imports it through a barrel', NARROWED, { file: 'for-astro.ts', left: unread('page.astro', 'it is a component') }],
  ["an MDX page imports it by a bundler's alias", NARROWED, { file: 'for-mdx.ts', left: unread('page.mdx', 'no tsconfig includes it') }],
  ['a test outside the projects imports it', NARROWED, { file: 'for-stray.ts', left: unread('stray/a.test.ts', 'no tsconfig includes it') }],
  ['a Pug template imports it', NARROWED, { file: 'for-pug.ts', left: unread('Pug.vue', 'its template or script is in another language') }],
  ["an Angular component imports it", NARROWED, { file: 'for-angular.ts', left: unread('card.component.ts', 'templates use its class') }],
  ['unchecked JavaScript may assign another value', "export const state: { mode: any } = { mode: 'dark' };", { file: 'for-script.ts', left: /stray.old.js can see this type.* no value of another type comes from there/ }],
  ['what the component imports stays the same', 'export function all(list: «Array<string>→string[]»): number { const copy«: any→» = [...list]; return copy.length; }', { file: 'same-for-svelte.ts' }],
  ['no unread file imports it', NARROWED.replace('any', '«any→unknown»')],
  ['a Pug template', vue("import { ref } from 'vue';\nconst book = ref<any>();", '<template lang="pug">\np {{ book.title }}\n</template>'), { file: '*.vue', left: /^no-evidence: .*in another language/ }],
  ['a component of Vue 2', vue('const names: any = [1];\nnames.pop();'), { file: 'old/*.vue', left: /^no-evidence: .*a component of Vue 2/ }],

  ['a class that is injected', "import { Clock } from './clock';\nimport { Service } from './decorators';\n@Service() export class Time { constructor(readonly clock: Clock) {} }", { left: runs('a decorator') }],
  ['a field of a decorated class', "import { Service } from './decorators';\n@Service() export class Tabs { private tab: any = 'home'; show(): string { return this.tab; } }", { left: runs('a decorator') }],
  ['a body in a decorated class', "import { Service } from './decorators';\n@Service() export class Tabs { size(): number { const all«: any→» = [1]; return all.length; } }"],
  ["an alias that a decorated class names", 'export type Ids = Array<string>;', { file: 'ids.ts', left: runs('a decorator') }],
  ["a mapped type in Vue's macro", vue("defineProps<{ [side in 'top' | 'left']: number }>();"), { file: '*.vue', left: runs('defineProps') }],
  ["a type that a package's function reads", "import { is } from 'validators';\ntype Row = { id: number };\nexport const isRow = (value: unknown) => is<Row>(value);", { left: runs('validators') }],
  ['a type that a known package ignores', "import { ref } from 'vue';\n«type Row = →interface Row »{ id: number }«;→»\nexport const row = ref<Row>();"],
  ['a type where a dependency generates code', 'export type Row = { id: number };', { file: 'api/*.ts', left: runs('tsoa') }],

  ['a published boolean', 'export const isPreview: boolean = false;', { ...inLibrary, left: PUBLISHED }],
  ['a published alias', 'export type Query = { page: string };', { ...inLibrary, left: PUBLISHED }],
  ['a private alias that a published function returns', "type Query = { page: string };\nexport const first = (): Query => ({ page: '1' });", { ...inLibrary, left: PUBLISHED }],
  ['a published method', 'export interface Listener { handle(event: string): void }', { ...inLibrary, left: PUBLISHED }],
  ['another spelling of a published type', 'export function size<T>(list: «Array<T>→T[]»): number { return list.length; }', inLibrary],
  ['a private type of a package', "«type Row = →interface Row »{ id: number }«;→»\nexport function id(): number { const row: Row = { id: 1 }; return row.id; }", inLibrary],
  ['a private package that another depends on', 'export type Query = { page: string };', { file: 'shared/*.ts', left: PUBLISHED }],
  ['a method of an app', 'export interface Listener { handle«(event: string): →: (event: string) => »void }'],
], {
  eslint: typedEslintConfig(
    ['no-explicit-any', 'array-type', 'no-inferrable-types', 'consistent-type-definitions', 'consistent-indexed-object-style', 'method-signature-style'].map((rule) => `ts/${rule}`),
    { vue: true, more: "{ files: ['a-class-that*'], rules: { 'ts/consistent-type-imports': 'error' } }" },
  ),
  packages: ['vue', 'vue-eslint-parser'],
  files: {
    'package.json': { private: true, dependencies: { shared: '*' } },
    'tsconfig.json': tsconfig({}, { exclude: ['stray'] }),
    'Card.svelte': "<script lang=\"ts\">\nimport { size } from './for-svelte';\nimport { all } from './same-for-svelte.js';\n</script>\n",
    'barrel.ts': "export * from './for-astro';\n",
    'page.astro': "---\nimport { size } from './barrel';\n---\n",
    'page.mdx': "import { size } from '@site/for-mdx';\n",
    'stray/a.test.ts': "import { size } from '../for-stray';\n",
    'stray/old.js': "import { state } from '../for-script';\nstate.mode = 1;\n",
    'Pug.vue': vue("import { size } from './for-pug';", '<template lang="pug">\np {{ size(1) }}\n</template>'),
    'card.component.ts': "import { Service as Component } from './decorators';\nimport { size } from './for-angular';\n@Component({ templateUrl: './card.html' })\nexport class Card { size = size(1); }\n",
    'old/node_modules/vue/package.json': { name: 'vue', version: '2.7.16' },
    'old/node_modules/vue/index.d.ts': 'export {};\n',
    'decorators.ts': 'export declare function Service(options?: object): (target: unknown, context: unknown) => void;\n',
    'clock.ts': 'export class Clock {}\n',
    'uses-ids.ts': "import { Service } from './decorators';\nimport type { Ids } from './ids';\n@Service() export class Finder { constructor(readonly ids: Ids) {} }\n",
    'node_modules/validators/index.d.ts': 'export function is<T>(input: unknown): input is T;\n',
    'api/package.json': { private: true, dependencies: { tsoa: '*' } },
    'library/package.json': { name: 'library', exports: './index.js' },
    'shared/package.json': { name: 'shared', private: true, main: 'dist/index.js' },
  },
});
