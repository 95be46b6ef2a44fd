import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maintainabilityOf } from '../../src/syntax/maintainability.js';
import { Source } from '../../src/syntax/source.js';
import { eslintCounts, sortedCounts } from '../support/eslint-counts.js';

const EXPRESSIONS = [
  'E ? E : E',
  'E && E',
  'E ?? E',
  'a ||= E',
  'a += E',
  'a?.[E]',
  'a?.(E)',
  '(b = E) => E',
  'function ({ c = E }) { S }',
  '{ m() { S }, get g() { S }, [E]: E }',
  'class { f = E; g = () => E; [E] = E; static { S } #p(d = E) { S } }',
];
const STATEMENTS = [
  '(E);',
  'if (E) { S } else { S }',
  'for (;E;) { S }',
  'for (const k in E) { S }',
  'for (const [v = E] of E) { S }',
  'while (E) { S }',
  'do { S } while (E);',
  'switch (E) { case 1: S case 2: default: S }',
  'try { S } catch { S } finally { S }',
  'S S',
];

function grow(template, picks, depth) {
  return template.replace(/[ES]/g, (hole) => {
    const pick = picks.next().value;
    if (depth === 0) return hole === 'E' ? 'a' : ';';
    return hole === 'E'
      ? `(${grow(EXPRESSIONS[pick % EXPRESSIONS.length], picks, depth - 1)})`
      : grow(STATEMENTS[pick % STATEMENTS.length], picks, depth - 1);
  });
}

test.for(['a.js', 'a.ts'])("every count in a generated %s equals ESLint's", (file) => {
  fc.assert(
    fc.property(fc.infiniteStream(fc.nat()), (picks) => {
      const text = grow('function f(a) { S }', picks, 4);
      expect(sortedCounts(new Source(file, text).measured)).toEqual(sortedCounts(eslintCounts(file, text)));
    }),
    { seed: 3, numRuns: 60 },
  );
});

test("TypeScript's own forms count as ESLint counts them", () => {
  const text =
    'declare function d(): void;\nabstract class A { abstract m(): void; accessor x = a ?? 1; constructor(private p = 1, @dec(a || b) q?: T) { p!?.x; } }\nfunction f() { enum E { a = b ? 1 : 2 } type C = T extends U ? 1 : 2; }';
  expect(sortedCounts(new Source('a.ts', text).measured)).toEqual(sortedCounts(eslintCounts('a.ts', text)));
});

test('maintainability falls as a function grows, and a crash costs only that figure', () => {
  const source = new Source(
    'a.js',
    `class A { #n; small(a) { return this.#n + a; } large(a) { ${'if (a > 1) a = a * g(a);'.repeat(20)} } odd(a) { return #n in a; } }`,
  );
  const [small, large, odd] = source.functions.map((fn) => maintainabilityOf(source, fn));
  expect(small.index).toBeGreaterThan(large.index);
  expect(odd).toBeUndefined();
});
