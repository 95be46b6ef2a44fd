import { testSamples, tsconfig, typedEslintConfig, USERS } from '../support/typed-project.js';

const inferred = { label: 'inferred', kind: 'types' };
const CALLBACK = /^needs-decision: `unknown` for a callback's parameter/;
const NOTHING_FITS = /^needs-decision: No type in the project fits/;

// prettier-ignore
testSamples([
  ['a cast goes with its parentheses', "import { findUser } from './users';\nexport const name = () => «(findUser(1) as any)→findUser(1)».name;", inferred],
  ['a callback has its context', "import { findUser } from './users';\nexport const ids = () => [findUser(1)].map((user«: any→») => user.id);", inferred],
  ['a variable has its value', "import { findUser } from './users';\nexport function id() { const user«: any→» = findUser(1); return user.id; }", inferred],
  ['a type argument has its argument', "import { findUser } from './users';\nexport const later = () => Promise.resolve«<any>→»(findUser(1));", inferred],
  ['a return type', "import { findUser, type User } from './users';\nexport function same(user: User): «any→User» { return findUser(user.id); }", inferred],
  ['the parameter of the callee', "import { greet } from './users';\n«→import type { User } from './users';\n»export function hello(user: «any→User») { return greet(user); }", inferred],
  ['the one type that every caller passes', `
    import { findUser } from './users';
    «→import type { User } from './users';
    »function idOf(user: «any→User») { return user.id; }
    export const ids = [idOf(findUser(1)), idOf(findUser(2))];`, inferred],
  ['the event that a handler is given', `
    import { on } from './events';
    «→import type { Click } from './events';
    »const handle = (event: «any→Click») => event.x;
    on(handle);`, inferred],
  ['a copy that loses a key', `
    import { User } from './users';
    export function send(user: User) { const body: «any→Partial<User>» = { ...user }; delete body.id; return JSON.stringify(body); }`, inferred],
  ['a list has what is pushed', `
    export function squares(n: number) {
      const list: «any→number»[] = [];
      list.push(n * n);
      return list;
    }`, inferred],
  ['a test for an array, which the types rule out', `
    import { User } from './users';
    export function count(page: { rows: User[] }) { const list: «any→User»[] = Array.isArray(page) ? page : page.rows; return list.map((row) => row.id); }`, inferred],
  ['a test for an array, which the types allow', 'export function first<T>(value: T) { const list: any[] = Array.isArray(value) ? value : [value]; return list[0].id; }', { left: /^(needs-decision|adds-type-error)/ }],
  ['sites that feed each other', `
    import { loadUsers } from './users';
    «→import type { User } from './users';
    »export async function names() {
      let rows: «any→User»[] = [];
      const page«: { rows: any[] }→» = { rows: await loadUsers() };
      rows = page.rows;
      return rows.map((row«: any→») => row.name);
    }`, inferred],
  ['sites in two files, the source', "import { loadUsers, type User } from './users';\nexport function rows(_by?: User): Promise<«any→User»[]> { return loadUsers(); }", { file: 'rows.ts' }],
  ['sites in two files, the use', "import { rows } from './rows';\nexport const names = async () => (await rows()).map((row«: any→») => row.name);", inferred],
  ['a value that passes through', 'export function first«→<T>»(list: «any→T»[]): «any→T» { return list[0]; }', inferred],
  ['a value that is only tested for being there', 'export function isSet(value: any) { return value !== undefined; }', { left: /^needs-decision: No code narrows the value.* only if the value may be anything/ }],
  ['a value that goes to something that takes anything', 'export function show(value: «any→unknown») { return JSON.stringify(value); }', { label: 'unknown' }],
  ['a value that goes there and elsewhere', 'export function keep(value: any) { JSON.stringify(value); return { kept: [value].length }; }', { left: /^needs-decision: No code narrows/ }],
  ["a callback's parameter in a type", 'export interface FormProps { onSubmit: (data: any) => void }', { left: CALLBACK }],
  ["a callback's own parameter", 'export const handlers = [(data: any) => JSON.stringify(data)];', { left: CALLBACK }],
  ['a named function that is handed out', "import { subscribe } from 'kit';\nconst log = (data: any) => JSON.stringify(data);\nsubscribe(log);", { left: CALLBACK }],
  ['an any whose source stays', "import { makeOptions } from './untyped';\nexport function show() { const options: any = makeOptions(); return JSON.stringify(options); }", { left: /^needs-decision: `unknown` would only hide the `any` that comes from makeOptions/ }],
  ['parsed data that is narrowed', "export function size(text: string) { const data: «any→unknown» = JSON.parse(text); return typeof data === 'string' ? data.length : 0; }", { label: 'unknown' }],
  ['a type of the project is named after the value', 'export interface SearchQuery { text: string }\nexport function search(query: any) { return JSON.stringify(query); }', { left: /^needs-decision: The project's SearchQuery may be the right type/ }],
  ['a type parameter would hide the keys that are added', 'export function withId(user: any): any { return { ...user, id: 1 }; }', { left: /^(needs-decision|adds-type-error)/ }],
  ['a cast leaves a shorthand property', 'export function wrap(operator: string): { operator: string } { return { operator«: operator as any→» }; }', inferred],
  ['an import in a file without semicolons', `
    import { findUser } from './users'
    «→import type { User } from './users'
    »;(() => 1)()
    function idOf(user: «any→User») { return user.id }
    export const id = idOf(findUser(1))`, inferred],
  ['a value that is narrowed already', "export function size(value: «any→unknown») { return typeof value === 'string' ? value.length : 0; }", { label: 'unknown' }],
  ['a caught error that is guarded', "export function run(job: () => string) { try { return job(); } catch (error«: any→») { return error instanceof Error ? error.message : ''; } }", { label: 'unknown' }],
  ['a caught error that is read', 'export function run(job: () => string) { try { return job(); } catch (error«: any→») { return «error→(error as Error)».message; } }', { label: 'claimed' }],
  ['a caught error of the project', `
    import { greet } from './users';
    «→import type { HttpError } from './events';
    »export function run() { try { return greet; } catch (error«: any→») { return «error→(error as HttpError)».status; } }`, { label: 'claimed' }],
  ['CRLF and a byte order mark', '\uFEFFexport function size() {\r\n  const list«: any→» = [1];\r\n  return list.length;\r\n}\r\n', inferred],
  ['TSX', 'export const List = ({ names }: { names: string[] }) => names.map((name«: any→») => name.trim());', { file: '*.tsx' }],
  ['a default of a type parameter, which the annotation hid', "import { mutate } from 'kit';\nexport const save = () => mutate({ onError: (error«: any→») => error.message });", inferred],
  ['the other types of an annotation stay', `
    import { Star } from 'kit';«→\nimport type { Icon } from 'kit';»
    type Step = 'one' | 'two';
    export function steps() { const all: { key: Step; icon: «any→Icon» }[] = [{ key: 'one', icon: Star }]; return all.length; }`, inferred],
  ['a key of each entry of a record', "export function size() { const all: Record<string, { size: «any→number» }> = { a: { size: 1 }, b: { size: 2 } }; return all.a?.size; }", inferred],
  ['an import of one name a line', `
    import {
      findUser,
      type Role,«→
      type User,»
    } from './roles';
    function idOf(user: «any→User», _role?: Role) { return user.id; }
    export const id = idOf(findUser(1));`, inferred],
  ['what a callback is called with', `
    import { findUser, type User } from './users';
    interface Options { onPick?: (user: «any→User») => void; first?: User }
    export function pick({ onPick }: Options) { onPick?.(findUser(1)); }`, inferred],
  ['a prop has what JSX gives it', `
    import { findUser, type User } from './users';
    interface Props { user: «any→User»; other?: User }
    const Name = ({ user }: Props) => <b>{user.name}</b>;
    const Id = ({ user }: { user: «any→User» }) => <b>{user.id}</b>;
    export const Page = () => <b><Name user={findUser(1)} /><Id user={findUser(1)} /></b>;`, { file: '*.tsx', ...inferred }],
  ['a prop of a general component is not narrowed to its one use', `
    export const Table = ({ rows }: { rows: any[] }) => <b>{rows.map((row) => row[rows.length])}</b>;`, { file: 'table.tsx', left: /^needs-decision: The function is exported/ }],
  ['the one use of that component', "import { Table } from './table';\nimport { findUser } from './users';\nexport const Page = () => <Table rows={[findUser(1)]} />;", { file: '*.tsx' }],
  ['unknown is not handed to an untyped prop', `
    const Name = ({ user }: { user: any | null }) => <b>{user.name}</b>;
    export function Page({ text }: { text: string }) { const user: any = JSON.parse(text); return <Name user={user} />; }`, { file: '*.tsx', left: NOTHING_FITS }],
  ['unknown is not handed to an untyped callback', 'export function ids(text: string) { const rows: any[] = JSON.parse(text); return rows.map((row: any) => row.id); }', { left: /^needs-decision/ }],
  ['without strict, unknown is not passed as an object', "import { update } from 'kit';\nexport function save(text: string) { const row: any = JSON.parse(text); update(row); }", { file: 'loose/*.ts', left: /without `strict`/ }],
  
  ['without strict, a null is still written', 'export function label(n: number) { let text: «any→string | null»; if (n) text = String(n); else text = null; return text; }', { file: 'loose/*.ts', ...inferred }],
  ['a test casts one read', 'declare function get(): unknown;\nexport const count = () => (get() as «any→{ count: number }»).count« as number→»;', { file: '*.test.ts', label: 'claimed' }],
  ['a test casts a list', "declare function all(): unknown[];\nexport function isDone() { const rows = all() as «any→{ state: string }»[]; return rows.every((row) => row.state === 'done'); }", { file: '*.test.ts', label: 'claimed' }],
  ['a Vue script', `
    <script setup lang="ts">
    const upper = ['a'].map((name«: any→») => name.toUpperCase());
    </script>
    <template><b>{{ upper }}</b></template>`, { file: '*.vue', ...inferred }],

  ["a ref to an element", `
    <script setup lang="ts">
    import { ref } from 'vue';
    const field = ref<«any→HTMLInputElement | null»>(null);
    </script>
    <template><input ref="field" @click="field?.focus()" /></template>`, { file: '*.vue', ...inferred }],
  ["a ref to a component", `
    <script setup lang="ts">
    import { ref } from 'vue';
    import NameField from './a-ref-to-an-element.vue';
    const field = ref<«any→InstanceType<typeof NameField> | null»>(null);
    </script>
    <template><name-field ref="field" /></template>`, { file: '*.vue', ...inferred }],
  ['a ref to a component that the project registers', `
    <script setup lang="ts">
    import { ref } from 'vue';«→\nimport type { KitInput } from 'kit';»
    const field = ref<«any→InstanceType<typeof KitInput> | null»>(null);
    </script>
    <template><kit-input ref="field" @click="field?.focus()" /></template>`, { file: '*.vue', ...inferred }],
  ["a ref in a loop is a list", `
    <script setup lang="ts">
    import { ref } from 'vue';
    const field = ref<any>(null);
    </script>
    <template><p v-for="n in 2"><input ref="field" /></p></template>`, { file: '*.vue', left: NOTHING_FITS }],
  ['a value that arrives untyped', 'export function name(text: string) { const user: any = JSON.parse(text); return user.name; }', { left: NOTHING_FITS }],
  ['an untyped value that is only passed on', "import { greet } from './users';\nexport function hello(text: string) { const user: any = JSON.parse(text); return greet(user); }", { left: /^needs-decision: The value arrives untyped/ }],
  ['a cast that hides a missing property', "import { findUser } from './users';\nexport const mail = () => (findUser(1) as any).email;", { left: NOTHING_FITS }],
  ['an export is not narrowed to its caller', "export function idOf(row: any) { return row.id; }\nidOf({ id: 1 });", { left: NOTHING_FITS }],
  ['callers that disagree', "function idOf(row: any) { return row.id; }\nexport const ids = [idOf({ id: 1 }), idOf(JSON.parse('1'))];", { left: NOTHING_FITS }],
  ['an alias', 'export type Json = any;', { left: NOTHING_FITS }],
  ['a published type', 'export function isSet(value: any) { return value !== undefined; }', { file: 'library/*.ts', left: /^needs-decision: The type is part of what the package exports/ }],
  ['the inside of a published function', 'export function size(): number { const list«: any→» = [1]; return list.length; }', { file: 'library/*.ts' }],
  ['a type in defineProps is running code', `
    <script setup lang="ts">
    const props = defineProps<{ value: any }>();
    const isSet = typeof props.value === 'string';
    </script>
    <template><b>{{ isSet }}</b></template>`, { file: '*.vue', left: /^no-evidence: .*defineProps/ }],
  ['a type that defineProps names is too', `
    <script setup lang="ts">
    interface Props { value: any }
    const props = defineProps<Props>();
    </script>
    <template><b>{{ typeof props.value === 'string' }}</b></template>`, { file: '*.vue', left: /^no-evidence: .*defineProps/ }],
], {
  eslint: typedEslintConfig(['ts/no-explicit-any'], { vue: true }),
  packages: ['vue', 'vue-eslint-parser'],
  files: {
    'tsconfig.json': tsconfig({ jsx: 'preserve' }, { exclude: ['loose'] }),
    'loose/tsconfig.json': tsconfig({ strict: false }),
    'roles.ts': "export * from './users';\nexport type Role = 'admin';\n",
    'jsx.d.ts': 'declare namespace JSX { interface Element { tag?: string } interface IntrinsicAttributes { key?: string } interface IntrinsicElements { b: unknown } }\n',
    'users.ts': USERS,
'untyped.ts': "export const makeOptions = () => JSON.parse('{}');\n",
'dom.d.ts': '/// <reference lib="dom" />\n',
    'events.ts': `export interface Click { x: number }
export function on(handler: (event: Click) => void) { handler({ x: 1 }); }
export class HttpError extends Error { status = 500; }\n`,
    'node_modules/kit/index.d.ts': `export const KitInput: new () => { focus(): void };
export function mutate<Failure = Error>(options: { onError(error: Failure): void }): void;
export function subscribe(handler: Function): void;
export function update<Row extends { id?: number }>(row: Row): void;
export interface Component<Props> { props: Props }
export type Icon = Component<{ size: number; colour: string; strokeWidth: number }>;
export const Star: Component<{ size: number; colour: string; strokeWidth: number }>;\n`,
    'components.d.ts': "export {};\ndeclare module 'vue' { interface GlobalComponents { KitInput: typeof import('kit')['KitInput'] } }\n",
    'library/package.json': { name: 'library', types: 'index.d.ts' },
  },
});
