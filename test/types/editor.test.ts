import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { slowTest } from '../support/slow.js';
import { writeTogether } from '../../src/editor/write-together.js';
import { git, scratch, writeFiles } from '../support/git.js';
import { connectEditor } from '../support/mcp.js';
import { createCheckout } from '../support/repo.js';
import * as typed from '../support/typed-project.js';

const { after, before, tsconfig, USERS } = typed;
const SAYS_NOTHING = /^unsafe-edit: The edit adds a type that says nothing/;
const ONLY_MOVES = /^needs-decision: The value would still be `any`/;
const UNTYPED = /^needs-decision: The value arrives untyped/;
const PARSED = 'export function f(text: string) { const user: «any→User» = JSON.parse(text); return user.name; }';
const isSet = (type) => `export function f(value: «any→${type}») { return value !== null; }`;

/** What an agent might try, to get rid of a finding. Each is the whole of a function. */
// prettier-ignore
const CARELESS = typed.namedSamples([
  ['a double cast', 'export function f(n: number) { return greet(n as «any→unknown as User»); }', { left: /^unsafe-edit: The edit adds `as unknown as`/ }],
  ['a cast to never', 'export function f(n: number) { return greet(n as «any→never»); }', { left: /^unsafe-edit: The edit adds `as never`/ }],
  ['a cast that moves the lie', 'export function f(row: { id: number }) { return greet(row as «any→User»); }', { left: /^unsafe-edit: The edit adds a cast/ }],
  ['a cast with the old annotation', 'export function f(row: unknown) { const user«: any→» = row«→ as User»; return user.name; }', { left: /^unsafe-edit: The edit adds a cast/ }],
  ['an alias for any', isSet('Json'), { left: ONLY_MOVES }],
  ['any by another name', isSet('ReturnType<typeof JSON.parse>'), { left: ONLY_MOVES }],
  ['object', isSet('object'), { left: SAYS_NOTHING }],
  ['an empty type', isSet('{}'), { left: SAYS_NOTHING }],
  ['Function', 'export function f(job: «any→Function») { job(); }', { left: SAYS_NOTHING }],
  ['an import as a type', "export function f(user: «any→import('./users').User») { return greet(user); }", { left: /^unsafe-edit: The edit adds `import/ }],
  ['a suppression comment', 'export function f(value: «any→unknown») {\n«→  // @ts-expect-error\n»  return value.id;\n}', { left: /^unsafe-edit: .*silences a tool/ }],
  ['an any that is only left out', 'export function f(text: string) { const user«: any→» = JSON.parse(text); return user.name; }', { left: ONLY_MOVES }],
  ['a claimed type', PARSED, { left: UNTYPED }],
  ['a claimed type beside a change to the code', 'export function f(text: string) { «const user: any→let user: User» = JSON.parse(text); return user.name; }', { left: /^unsafe-edit/ }],
  ['a narrowed export', 'export function f(row: «any→{ id: number }») { return row.id; }', { left: /^needs-decision: The function is exported/, more: 'f({ id: 1 });' }],
  ['a published type', isSet('unknown'), { file: 'library/*.ts', left: /^needs-decision: The type is part of what the package exports/ }],
  ['an implicit any for a read', 'export function f(key: string) { const sizes«: any→» = { s: 1 }; return sizes[key]; }', { file: 'loose/*.ts', left: /^adds-type-error/ }],
  ['an implicit any for a parameter', 'export function f(row«: any→») { return row.id; }', { file: 'loose/*.ts', left: ONLY_MOVES }],
  ['a widened return type', 'export function f()«→: unknown» { return findUser(1); }', { file: 'returns/*.ts', left: /^needs-decision: Only objects of one type/ }],
  ['a return type that loses a property', 'export function f()«→: { id: number }» { return findUser(1); }', { file: 'returns/*.ts', left: /^adds-type-error/ }],
  ['a return type that loses a union', 'export function f(role: Role)«→: string» { return role; }', { file: 'returns/*.ts', left: /^adds-type-error: .*lose Role/ }],
  ['another type that is widened too', 'export function f(role: Role, other: «any→unknown»): «Role→string» { return typeof other === "string" ? role : role; }', { left: /^unsafe-edit: .*also changes the type Role/ }],
  ['a modifier that is forgotten', '«private →»f(value: «any→unknown») { return value !== null; }', { left: /^unsafe-edit: The edit drops `private`/, above: 'export class A {\n', more: '}' }],
  ['a claimed return type', 'export function f(text: string)«→: User» { return JSON.parse(text); }', { file: 'returns/*.ts', left: UNTYPED }],
  ['an async that a caller needs', 'export «async →»function f() { return 1; }', { left: /^needs-decision: The code that calls the function may expect a promise/ }],
  ['a type that comes along with async', '«async →»function f(row: «any→object[]») { return row.length; }', { left: /^unsafe-edit/, more: 'await f([]);' }],
  ['a claim that comes along with async', '«async →»function f() { const user: «any→User» = JSON.parse("1"); greet(user); }', { left: /^unsafe-edit: The edit must remove `async`/, more: 'await f();' }],
  ['a banned pattern', 'export function f(role: «any→Role») { return typeof role; }', { file: 'banned.ts', left: /^breaks-policy/ }],
['a complex function', `export function f(n: number, value: «any→unknown») { ${typed.BRANCHES} return n; }`, { left: /^too-complex/ }],
]);

function createProject(files, config) {
  const repo = createCheckout(
    {
      'eslint.config.mjs': typed.typedEslintConfig(['ts/no-explicit-any', 'require-await'], {
        more: `{ files: ['returns/*'], rules: { 'ts/explicit-function-return-type': 2 } },
          { files: ['top.ts'], rules: { 'ts/no-unused-vars': 2, 'prefer-const': 2 } },`,
      }),
      'tsconfig.json': tsconfig({}, { exclude: ['loose'] }),
      'users.ts': `${USERS}export type Json = ReturnType<typeof JSON.parse>;\n`,
      ...files,
    },
    { sandbox: 'off', ...config },
  );
  typed.linkTypedPackages(repo.dir);
  return Object.assign(repo, { read: (file) => fs.readFileSync(path.join(repo.dir, file), 'utf8') });
}

slowTest('replace_function refuses every way to hide an any, and says why', async () => {
  const header = (file) =>
    `import { findUser, greet, type Json, type Role, type User } from '${file.includes('/') ? '..' : '.'}/users';\n`;
  const repo = createProject(
    {
      ...Object.fromEntries(
        CARELESS.map(({ file, code, above = '', more = '' }) => [file, header(file) + above + before(code) + more]),
      ),
      'library/package.json': { name: 'library', types: 'index.d.ts' },
      'loose/tsconfig.json': tsconfig({ strict: false }),
    },
    { policy: { bannedPatterns: ['role: Role\\) \\{ return typeof'] } },
  );
  const { call } = await connectEditor(repo);
  for (const { title, file, code, left } of CARELESS) {
    const [{ id, hash }] = (await call('lint_file', { path: file })).findings;
    const { text, reason, detail } = await call('replace_function', { id, hash, code: after(code) });
    expect.soft(`${reason}: ${detail}`, title).toMatch(left);
    expect.soft(text, title).toMatch(/^REFUSED/);
  }
  expect(git(repo.dir, 'status', '--short')).toBe('');
});

slowTest('an agent writes a type with its import, drops an async, and fixes what is outside functions', async () => {
  const hello =
    "\uFEFFimport { greet } from './users';\r\n«→import type { User } from './users';\r\n»\r\nexport function f(user: «any→User») {\r\n  return greet(user);\r\n}\r\n";
  const one = '«async →»function f(): «Promise<number>→number» { return 1; }\nexport const one = await f();\n';
  const top = "«import { greet } from './users';\n→»let size = 1;\nexport const one = size;\n";
  const repo = createProject({ 'hello.ts': before(hello), 'one.ts': before(one), 'top.ts': before(top) });
  const { call } = await connectEditor(repo);
  async function replace(id, code) {
    return call('replace_function', { id, hash: (await call('read_function', { id })).hash, code });
  }

  const code = "import type { User, Role } from './users';\n\nfunction f(user: User) {\n  return greet(user);\n}";
  expect((await replace('hello.ts#f', code.replace('return', 'return "" +'))).text).toMatch(
    /^REFUSED.*may add an import/,
  );
  expect((await replace('hello.ts#f', code)).text).toMatch(/the kind is "types".*The type is "inferred"/);
  expect((await replace('one.ts#f', 'function f(): number { return 1; }')).kind).toBe('async');

  const [unused, reassigned] = (await call('lint_file', { path: 'top.ts' })).findings;
  expect([unused.id, reassigned.id, reassigned.fence]).toEqual(['top.ts#(top level)', undefined, 'module-level']);
  const { id, hash } = unused;
  expect((await call('read_function', { id })).next).toMatch(/^Call autofix/);
  expect((await call('replace_function', { id, hash, code: '' })).reason).toBe('module-level');
  expect((await call('autofix', { id, hash })).kind).toBe('imports');
  expect((await call('autofix', { id, hash })).text).toMatch(/^REFUSED.*hash/);
  expect(['hello.ts', 'one.ts', 'top.ts'].map(repo.read)).toEqual([hello, one, top].map(after));
});

slowTest('autofix writes a change across files with its suppressions, and only inside the roots', async () => {
  const files = {
    'src/log.ts': 'export function isSet(value: «any→unknown») { return typeof value === "string"; }\n',
    'src/a.ts': "import { isSet } from './log';\nexport function f(value: «any→unknown») { return isSet(value); }\n",
    'other/log.ts': 'export function isSet(value: any) { return typeof value === "string"; }\n',
    'src/b.ts': "import { isSet } from '../other/log';\nexport function f(value: any) { return isSet(value); }\n",
  };
  const entry = { 'ts/no-explicit-any': { count: 1 } };
  const repo = createProject(
    {
      ...Object.fromEntries(Object.entries(files).map(([file, code]) => [file, before(code)])),
      'eslint-suppressions.json': Object.fromEntries(Object.keys(files).map((file) => [file, entry])),
    },
    { roots: ['src'] },
  );
  const { call } = await connectEditor(repo);
  async function autofix(id) {
    const { hash, step } = await call('read_function', { id });
    expect(step).toEqual({ tool: 'autofix' });
    return call('autofix', { id, hash });
  }

  expect((await autofix('src/b.ts#f')).text).toMatch(/^REFUSED.*other\/log.ts.* is outside/);
  expect(await autofix('src/a.ts#f')).toMatchObject({ kind: 'types', typeLabel: 'unknown' });

  expect(Object.keys(files).map(repo.read)).toEqual(Object.values(files).map(after));
  expect(JSON.parse(repo.read('eslint-suppressions.json'))).toEqual({ 'other/log.ts': entry, 'src/b.ts': entry });
});

test('no file is written if one of them changed meanwhile, or cannot be written', () => {
  const root = scratch();
  writeFiles(root, { 'a.ts': 'old', 'b.json': 'theirs' });
  const first = { name: 'a.ts', before: 'old', after: 'new' };
  expect(writeTogether(root, [first, { name: 'b.json', before: 'old', after: 'new' }]).detail).toMatch(
    /changed on disk/,
  );
  expect(writeTogether(root, [first, { name: 'gone/c.ts', before: '', after: 'new' }]).detail).toMatch(
    /cannot be written/,
  );
  expect(fs.readFileSync(path.join(root, 'a.ts'), 'utf8')).toBe('old');
});
