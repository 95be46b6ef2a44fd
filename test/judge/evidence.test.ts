import { afterAll, expect, test } from 'vitest';
import { Grader } from '../../src/evidence/grader.js';
import { Source } from '../../src/syntax/source.js';
import { useWorkspaces } from '../support/workspace.js';

const grader = new Grader();
afterAll(() => grader.close());

function grade(code, from, to, file = 'a.ts', thorough = false) {
  expect(code).toContain(from);
  const [before, after] = [code, code.replace(from, () => to)]
    .map((text) => new Source(file, text))
    .map((source) => ({ source, fn: source.functions[0] }));
  return grader.grade({ before, after }, { thorough });
}

test.for([
  ['braces', 'function f(a) { if (a) return 1; }', 'return 1;', '{ return 1; }', 'identical'],
  ['a type', 'function f(a) { const b: Array<T> = a; return b; }', 'Array<T>', 'T[]', 'identical'],
  ['a template', 'function f(a) { return "<" + a.name + ">"; }', '"<" + a.name + ">"', '`<${a.name}>`', 'compared'],
  ['apply and spread', 'function f(...a) { return o.g.apply(o, a); }', 'o.g.apply(o, a)', 'o.g(...a)', 'compared'],
  [
    'a private field and super',
    'class A extends B { #n; m(a) { return super.m("x" + this.#n, a); } }',
    '"x" + this.#n',
    '`x${this.#n}`',
    'compared',
  ],
  [
    'a constructor',
    'class A extends B { constructor(private a = "x" + id()) { super(a); } }',
    '"x" + id()',
    '`x${id()}`',
    'compared',
  ],
  [
    'a branch behind a literal',
    'function f(a) { if (a.kind === "rare" && a.size > 4096) return "x" + a.size; }',
    '"x" + a.size',
    '`x${a.size}`',
    'compared',
  ],
  [
    'an input as a length',
    'function f(a, b) { return ["x" + b, new Array(a).fill(0), new Uint8Array(a)]; }',
    '"x" + b',
    '`x${b}`',
    'compared',
  ],
  ['a generator', 'function* f(a) { for (const b of a) yield "x" + b; }', '"x" + b', '`x${b}`', 'compared'],
  [
    'a branch that no input reaches',
    'function f(a) { if (new RegExp(`^${"q".repeat(7)}$`).test(a)) return a + 1; }',
    'a + 1',
    'a - 1',
    'unknown',
  ],
  [
    'a branch behind a pattern',
    'function f(a) { if (/^q{7}z$/.test(a)) return "x" + a; }',
    '"x" + a',
    '`x${a}`',
    'compared',
  ],
  ['a needless escape', 'function f(a) { return a.replace(/\\:[\\.a]/g, ""); }', '\\:[\\.a]', ':[.a]', 'compared'],
  ['another pattern', 'function f(a) { return String(a).replace(/[α-ω]/g, ""); }', 'α-ω', 'α-λν-ω', 'unknown'],
  [
    'a read moved before a callback',
    'function f(a) { let n = 0; each(a, () => { n += 1; }); return n; }',
    'each(a, () => { n += 1; }); return n;',
    'const m = n; each(a, () => { n += 1; }); return m;',
    'differs',
  ],
  ['a class spelt another way', 'function f(a) { return /^[0-9]  x$/.test(a); }', '[0-9]  ', '\\d {2}', 'compared'],
  [
    'a pattern from a string',
    'function f(a) { return new RegExp("^a+$").test(a); }',
    'new RegExp("^a+$")',
    '/^a+$/',
    'compared',
  ],
  ['a lost anchor', 'function f(a) { return /^\\d{4}$/.test(a); }', '$', '', 'differs'],
  ["a parameter property's default", 'class A { constructor(public a = 1) {} }', '1', '2', 'differs'],
  ['a character code', 'function f(a) { return a.charCodeAt(0) > 126; }', '126', '127', 'differs'],
  ['a high bit', 'function f(a) { return (a >>> 16) & 255; }', '16', '17', 'differs'],
  ['the arguments of toString', 'function f(a) { return a.buffer.toString("utf8", 1); }', '1', '2', 'differs'],
  ['a type test', 'function f(a) { return typeof a === "bigint"; }', 'typeof a === "bigint"', 'false', 'differs'],
  ['eval', 'function f(a) { return eval("a"); }', 'f(a)', 'f(b)', 'unknown'],
  [
    'a boundary that no input meets',
    'function f(a, b) { return (a % 5) * 7 + 0.5 <= (b % 3) * 11 + 0.25; }',
    '<=',
    '<',
    'unknown',
  ],
  [
    'a comparison turned round',
    'function f(a, b) { return a.length <= 3; }',
    'a.length <= 3',
    '3 >= a.length',
    'compared',
  ],
  ['a boundary', 'function f(a) { return a > 1024 ? 1 : 2; }', '>', '>=', 'differs'],
  ['loose equality', 'function f(a, b) { return a.id == b.id; }', '==', '===', 'differs'],
  ['the order of calls', 'function f() { open(); close(); }', 'open(); close();', 'close(); open();', 'differs'],
  ['a lost receiver', 'function f(a) { return o.g(a); }', 'return o.g(a);', 'const { g } = o; return g(a);', 'differs'],
  [
    'a read moved across a call',
    'function f(a) { const n = a.size; a.grow(); return n; }',
    'const n = a.size; a.grow();',
    'a.grow(); const n = a.size;',
    'differs',
  ],
  ['a write', 'function f(a) { a.seen = true; count += 1; }', 'count += 1;', '', 'differs'],
  [
    'a copy for the same object',
    'function f() { const a = []; keep(a); return a; }',
    'return a',
    'return []',
    'differs',
  ],
  ["an error's message", 'function f(a) { if (!a) throw new Error("no a"); }', 'no a', 'missing', 'differs'],
  ['a lost await', 'async function f() { try { return await g(); } catch { return 0; } }', 'await ', '', 'differs'],
  [
    'a catch that only throws again',
    'function f(a) { try { return JSON.parse(a); } catch (e) { throw e; } }',
    'try { return JSON.parse(a); } catch (e) { throw e; }',
    'return JSON.parse(a);',
    'compared',
  ],
  [
    'an error that is no longer thrown again',
    'function f(a) { try { return JSON.parse(a); } catch (e) { throw e; } }',
    'throw e;',
    '',
    'differs',
  ],
  ['a returned closure', 'function f() { let n = 0; return () => n++; }', 'n++', 'n', 'differs'],
  [
    'var in a loop with closures',
    'function f(a) { for (var i = 0; i < 2; i++) later(() => i); }',
    'var',
    'let',
    'differs',
  ],
  ["an arrow's this", 'later(function () { return this.a; });', 'function () {', '() => {', 'differs'],
  [
    'a loop that never ends',
    'function f() { let n = 3; while (n > 0) n -= 1; return n; }',
    'n -= 1',
    'n += 1',
    'differs',
  ],
])('grades %s', async ([, code, from, to, expected]) => {
  const result = await grade(code, from, to);
  expect(result.kind, JSON.stringify(result)).toBe(expected);
});

test("a model's change must also reach the branches that it feeds", async () => {
  const code = 'function f(a) { const size = 10; const half = size / 2; if (a * 7 === 86419) return half; return 0; }';
  expect((await grade(code, '10', '12')).kind).toBe('compared');
  expect((await grade(code, '10', '12', 'a.js', true)).kind).not.toMatch(/compared|identical/);
});

test.for([
  ['a text', 'function f() { return "x".repeat(5000) + 1; }'],
  ['a typed array', 'function f() { const a = new Float32Array(5000); a[4999] = 1; return a; }'],
  ['a buffer', 'function f() { const a = new DataView(new ArrayBuffer(5000)); a.setUint8(4999, 1); return a; }'],
])('a difference at the far end of %s shows', async ([, code]) => {
  const result = await grade(code, ' 1', ' 2');
  expect(result.kind).toBe('differs');
  expect(result.counterexample.length).toBeLessThan(400);
});

test('JSX is compared by what it creates', async () => {
  const code = 'const F = ({ a }) => <p title={"x" + a}>{a}</p>;';
  expect((await grade(code, '"x" + a', '`x${a}`', 'a.jsx')).kind).toBe('compared');
  expect((await grade(code, '"x" + a', '`y${a}`', 'a.jsx')).kind).toBe('differs');
});

test('a counterexample is short and readable', async () => {
  const result = await grade('function label(value) { return value == null ? "none" : String(value); }', '==', '===');
  expect(result.counterexample).toBe('label(undefined): "none" before, "undefined" after');
});

const open = useWorkspaces();

test('without evidence, only a trusted fixer gets through', async () => {
  const code = 'function f(a) {\n  var b = a;\n  if (a) return eval("b");\n}';
  const sample = await open(code, ['curly', 'no-var']);
  expect(await sample.autofix()).toMatch(/var b[^]*if \(a\) \{/);
  expect([sample.workspace.fixes[0].evidence, sample.reasons()]).toEqual(['checked', ['no-evidence']]);

  expect(await (await open(code, ['no-var'], { trustedRules: ['no-var'] })).autofix()).toContain('let b');
  const byModel = await (
    await open(code, ['curly'])
  ).rewrite(code.replace('return eval("b");', '{ return eval("b"); }'));
  expect(byModel.reason).toBe('no-evidence');
});
