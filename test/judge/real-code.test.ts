import { describe, expect, test } from 'vitest';
import { useWorkspaces } from '../support/workspace.js';

const open = useWorkspaces();

/** The verdict on a model's replacing a part of some code. The finding is an empty statement, written `§`. */
async function verdictOn(extension, code, from, to) {
  expect(code).toContain(from);
  const sample = await open(code.replace('§', ';'), { 'no-restricted-syntax': [1, 'EmptyStatement'] }, { extension });
  return sample.rewrite(code.replace(from, () => to).replace('§', ''));
}

const f = (parameters, body, head = 'function') => `${head} f(${parameters}) { § ${body} }`;
const later = (parameters, body) => f(parameters, body, 'async function');
const svelte = (body) => `<script>let cart = []; ${f('item', body)}</script><b>{cart.length < 2}</b>`;
const component = (body) => `function F(props) { § ${body} }`;

// prettier-ignore
const TRAPS = [
  ['a forced layout', 'js', f('el', 'el.a = 1; el.offsetHeight; el.a = 2;'), 'el.offsetHeight;', '', /reads .*offsetHeight/],
  ['a read after a write', 'js', f('el', 'el.top = 0; el.top;'), 'el.top;', '', /reads .*top/],
  ['a global that forces a layout', 'js', f('', 'const y = scrollY; go();'), 'const y = scrollY;', '', /reads scrollY/],
  ['the order of reads', 'js', f('s', 'const a = s.a; const b = s.b; return [a, b];'), 'const a = s.a; const b = s.b;', 'const b = s.b; const a = s.a;', /reads .*\.a before/],
  ['the length of a reactive list', 'ts', f('list: string[]', 'const n = list.length; go();'), 'const n = list.length;', '', /reads from/],
  ['a variable captured early', 'js', f('', 'return () => token;'), 'return () => token', 'const t = token; return () => t', /then its callback/],
  ['a ref read at render', 'js', f('ref', 'return () => ref.current;'), 'return () => ref.current', 'const { current } = ref; return () => current', /before/],
  ["props that may be Solid's", 'jsx', component('return <b onClick={() => go(props.id)} />;'), 'return <b onClick={() => go(props.id)}', 'const { id } = props; return <b onClick={() => go(id)}', /before/],
  ['an await before finally', 'js', later('pool', 'const link = await pool.connect(); try { return await link.query(); } finally { link.release(); }'), 'return await', 'return', /settle before, calls .*release/],
  ['an await while a resource is held', 'ts', later('open', 'using file = await open(); return await file.read();'), 'return await', 'return', /settle before, calls .*dispose/],
  ['a void callback that is async', 'ts', later('ready: Promise<void>, save: () => void', 'await ready; await save(); close();'), 'await save', 'save', /settle/],
  ['two waits made one', 'js', later('', 'await ready(); await a(); await b();'), 'await a(); await b();', 'await Promise.all([a(), b()]);', /settle/],
  ['a mock', 'js', f('mock', 'mock.mockImplementation(function () { return client; });'), 'function () {', '() => {', /called with new/],
  ['a factory', 'js', f('', 'return { client: function (key) { return { key }; } };'), 'client: function ', 'client', /called with new/],
  ['a factory in a variable', 'js', f('', 'const make = function () { return {}; }; register(make);'), 'function () {', '() => {', /called with new/],
  ['an injected name', 'js', f('app', 'app.run(function (scope, route) { scope.ready = 1; });'), 'route', '_route', /parameter name route/],
  ['a fixture', 'js', f('', "test('a', ({ shop, signedIn }) => shop.check());"), ', signedIn', '', /destructured key signedIn/],
  ['process.env', 'js', f('', 'const API = process.env.API; return API;'), 'API = process.env.API', '{ API } = process.env', /reads process.env.API as it is written/],
  ['import.meta.env', 'ts', f('', 'return import.meta.env.API;'), 'return import.meta.env.API', 'const { env } = import.meta; return env.API', /reads import.meta.env.API/],
  ['a path for the bundler', 'js', f('', "return require('./a');"), "return require('./a')", "const p = './a'; return require(p)", /the path .\/a/],
  ['a directive', 'js', "async function f() { 'use server'; § await save(); }", "'use server';", '', /reads 'use server'/],
  ["a parameter's decorator", 'ts', "class A { m(@Param('id') id: string) { § return id; } }", "'id'", "'key'", /reads @Param\('id'\)/],
  ['a cap on a list', 'js', f('a', 'return [...a].slice(0, 250);'), '.slice(0, 250)', '', /before/],
  ['a cap on a text', 'ts', f('a: string', 'return a.slice(0, 140);'), '.slice(0, 140)', '', /before/],
  ['letter case', 'ts', f('a: string, b: string', 'return a.toLowerCase() === b.toLowerCase();'), 'a.toLowerCase() === b.toLowerCase()', 'a === b', /true before, false after/],
  ['a number past 2^31', 'ts', f('a: number', 'return a > 0 ? Math.trunc(a) : 0;'), 'Math.trunc(a)', 'a | 0', /before/],
  ['an object with a valueOf', 'js', f('a', "return 'n' + a;"), "'n' + a", '`n${a}`', /valueOf/],
  ['a value just below a product', 'ts', f('a: number', 'return a < 1024 * 1024 ? (a / 1024).toFixed(1) : 0;'), 'a / 1024', 'a / 1025', /before/],
  ['the time zone', 'ts', f('a: Date', 'return a.getUTCDate();'), 'getUTCDate', 'getDate', /before/],
  ['an inherited key', 'js', f('a', 'const t = { x: 1 }; return t.hasOwnProperty(a);'), 't.hasOwnProperty(a)', 'a in t', /constructor/],
  ['a listener that removes itself', 'js', f('', 'for (const one of [...all]) one();'), '[...all]', 'all', /before/],
  ['the last of many tries', 'js', f('probe', 'for (let n = 0; n < 3000; n += 1) if (probe()) return true; return false;'), 'n = 0', 'n = 1', /before/],
  ['NaN in a list of numbers', 'ts', f('a: number[], b: number', 'return a.indexOf(b) !== -1;'), 'indexOf(b) !== -1', 'includes(b)', /NaN/],
  ['a record', 'ts', f('a: Record<string, { b: string }>, id: string', 'return a[id]?.b;'), '?.', '.', /TypeError after/],
  ['a guard that the type calls needless', 'ts', f('a: { b: string }', 'return a?.b;'), '?.', '.', /TypeError after/],
  ['a parameter that is fed parsed JSON', 'ts', `${f('a: boolean', 'return a === false;')}\nf(JSON.parse(text));`, 'a === false', '!a', /before/],
  ['a decorated number', 'ts', "class A { m(@Param('id') id: number) { § return Number(id); } }", 'Number(id)', 'id', /before/],
  ['a type parameter that hides an alias', 'ts', 'type T = boolean;\nfunction f<T>(a: T) { § return a === false; }', 'a === false', '!a', /before/],
  ['?. for !', 'ts', f('a?: { b: 1; c: 2 }', 'return [a!.b, a!.c];'), 'a!.c', 'a?.c', /would hide a missing value/],
  ['an unused local renamed', 'js', f('', 'const a = 1; go();'), 'const a', 'const _a', /only renames/],
  ["Svelte's assignment of a list to itself", 'svelte', svelte('cart.push(item); cart = cart;'), 'cart = cart;', '', /Svelte's compiler acts on the assignment to cart/],
  ['an assignment that Svelte no longer sees', 'svelte', svelte('cart.last = item;'), 'cart.last', 'const all = cart; all.last', /the assignment to cart.last/],
  ['a rune that leaves its declaration', 'svelte', svelte('const box = $state(item); return box;'), 'const box = $state(item); return box', 'return $state(item)', /acts on box=\$state/],
  ['the type of a variable that is read', 'ts', f('', 'const a: string[] = []; go(a);'), 'const a: string[] = []; go(a)', 'go([])', /changes a declared type/],
  ['a conversion that the type calls needless', 'ts', f('quantity: number', 'return Number(quantity) + 1;'), 'Number(quantity)', 'quantity', /before/],
  ['a conversion behind another name', 'ts', f('item: { count: number }', 'const { count: n } = item; return +n + 1;'), '+n', 'n', /before/],
  ['a guard behind another name', 'ts', f('all: { name: string }[]', 'return all.map((one) => one.name ?? "");'), ' ?? ""', '', /before/],
  ['a satisfies', 'ts', f("kind: 'b'", "kind satisfies 'b'; go();"), "kind satisfies 'b';", '', /removes a `satisfies`/],
  ['a check that every case is handled', 'ts', f('kind: never', 'const handled: never = kind; go();'), 'const handled: never = kind;', '', /removes an annotation/],
  ['24 hours for the next day', 'ts', f('day: Date', 'const next = new Date(day); next.setDate(next.getDate() + 1); return next;'), 'next.setDate(next.getDate() + 1)', 'next.setTime(next.getTime() + 864e5)', /counts by the calendar|before/],
  ['a pure call left behind', 'js', f('a', 'const b = a.trim(); return a;'), 'const b = ', '', /does nothing without its result/],
];

// prettier-ignore
const RIGHT_EDITS = [
  ['a list of texts', 'ts', f('a: string[], b: string', 'return a.indexOf(b) !== -1;'), 'indexOf(b) !== -1', 'includes(b)', true],
  ['an interface and an alias', 'ts', `type Tags = readonly string[];\ninterface A { tags: Tags }\n${f('{ tags }: A', 'return !tags.length;')}`, '!tags.length', 'tags.length === 0', true],
  ["a class's property", 'ts', "class A { #a: string[] = []; m() { § return this.#a.indexOf('x') !== -1; } }", "indexOf('x') !== -1", "includes('x')", true],
  ["a list's callback", 'ts', "function f(a: string[]) { return a.filter((b) => { § return b.indexOf('x') === 0; }); }", "indexOf('x') === 0", "startsWith('x')", true],
  ['an optional object', 'ts', f('a?: { b: number }', 'return a && a.b;'), 'a && a.b', 'a?.b', true],
  ['a decorated text', 'ts', "class A { m(@Param('id') id: string) { § return 'user ' + id; } }", "'user ' + id", '`user ${id}`', true],
  ['a built-in', 'js', f('a', 'return [parseFloat(a), 1];'), '[parseFloat(a), 1]', '[...new Set([Number.parseFloat(a)]), 1]'],
  ['Object.hasOwn', 'js', f('a, b', 'return a.hasOwnProperty(b);'), 'a.hasOwnProperty(b)', 'Object.hasOwn(a, b)'],
  ['await for then', 'js', later('api', 'return api.get().then((reply) => reply.data);'), 'return api.get().then((reply) => reply.data)', 'const reply = await api.get(); return reply.data'],
  ['an await that nothing follows', 'js', later('', 'return await load();'), 'await ', ''],
  ["an executor's result", 'js', 'function f(ms) { return new Promise((done) => { § return setTimeout(done, ms); }); }', 'return setTimeout', 'setTimeout'],
  ["a DOM handler's result", 'jsx', component('return <b onClick={() => close()} />;'), 'close()', '{ close(); }'],
  ["React's props", 'jsx', component('return <b className="a" onClick={() => props.go(props.id)} />;'), 'return <b className="a" onClick={() => props.go(props.id)}', 'const { go, id } = props; return <b className="a" onClick={() => go(id)}'],
  ["the order of a component's props", 'jsx', component('return <Row b="1" a="2" />;'), 'b="1" a="2"', 'a="2" b="1"'],
  ['a needless fragment', 'jsx', component('return <><b /></>;'), '<><b /></>', '<b />'],
  ['the node: prefix', 'js', f('', "return import('path');"), "'path'", "'node:path'"],
  ["a list's callback as an arrow", 'js', f('a', 'return a.map(function (b) { return [b]; });'), 'function (b)', '(b) =>'],
  ['a function in a Svelte component', 'svelte', svelte('let next = [item]; cart = next;'), 'let next', 'const next'],
  ['an unused caught error with a type', 'ts', f('', 'try { go(); } catch (e: unknown) { stop(); }'), '(e: unknown) ', ''],
  ['an unused variable with a type', 'ts', f('', 'const a: Array<string> = []; go();'), 'const a: Array<string> = [];', ''],
  ['a list made of any value', 'js', f('target, args', 'const list = Array.from(args); target.push.apply(target, list);'), 'target.push.apply(target, list)', 'target.push(...list)'],
  ['a long local loop', 'js', f('', 'let n = 0; for (let i = 0; i < 5000; i++) n += i; return n;'), 'i++', 'i = 1 + i'],
];

describe('refuses', () => {
  test.for(TRAPS)('%s', async ([, extension, code, from, to, reason]) => {
    expect((await verdictOn(extension, code, from, to)).detail ?? 'accepted').toMatch(reason);
  });
});

test('a plugin that calls its rule layout gets no trust for that', async () => {
  const code = 'function f(a) { return a * 1; }';
  const sample = await open(code, ['house/spacing']);
  expect(await sample.autofix()).toBe(code);
  expect(sample.reasons()).toEqual(['changes-behaviour']);
});

describe('accepts', () => {
  test.for(RIGHT_EDITS)('%s', async ([, extension, code, from, to, restsOnTypes]) => {
    const verdict = await verdictOn(extension, code, from, to);
    expect(verdict.kind, verdict.detail).toBe('accepted');
    expect(verdict.fix.restsOnTypes).toBe(restsOnTypes);
  });
});

describe('+ becomes a template', () => {
  const fixed = async (extension, code) => {
    const sample = await open(code, ['prefer-template'], { extension });
    return [await sample.autofix(), ...sample.refusals().map(({ assumption }) => assumption.sentence)];
  };
  test.for([
    ['ts', 'function f(a: string) { return "n" + a; }'],
    ['ts', 'function f(a: { id: number }) { return "n" + a.id; }'],
    ['js', 'function f(a) { return "n" + encodeURIComponent(a); }'],
    ['js', 'function f(a) { const twice = a * 2; return "n" + twice; }'],
  ])('for a primitive: %s %s', async ([extension, code]) => {
    expect(await fixed(extension, code)).toEqual([code.replace(/"n" \+ (.*);/, '`n${$1}`;')]);
  });
  test.for([
    ['js', 'function f(start) { return "after=" + start; }'],
    ['js', 'function f(at) { if (at > 0) return "after=" + at; }'],
    ['js', 'function f(all) { for (const one of all) go("n" + one); }'],
    ['js', 'function f(a) { let cursor = 0; cursor = a.next; return "n" + cursor; }'],
  ])('and for nothing else: %s %s', async ([extension, code]) => {
    expect(await fixed(extension, code)).toEqual([code, expect.stringContaining('`valueOf`')]);
  });
});

test("a loop over a map's entries keeps both halves", async () => {
  const code = 'function f(map) { for (const [image, size] of map.entries()) go(image); }';
  const sample = await open(`${code}\nf();`, ['no-unused-vars']);
  await sample.fixWithoutModel();
  expect(sample.refusals().map(({ detail }) => detail)).toEqual([expect.stringContaining('the keys or the values')]);
});
