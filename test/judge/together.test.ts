import { describe, expect, test } from 'vitest';
import { Source } from '../../src/syntax/source.js';
import { assignmentsInTemplate } from '../../src/frameworks/vue-blocks.js';
import { useWorkspaces } from '../support/workspace.js';

const fn = (body, head = 'function f(a, b)') => `${head} {\n${body.replace(/^(?=.)/gm, '  ')}\n}`;
const open = useWorkspaces({ prettier: true });

describe('findings of one rule in one statement', () => {
  test('are fixed together, by a fixer and a recipe if need be', async () => {
    const sample = await open(fn("return typeof a == 'string' && b == null;"), ['eqeqeq']);
    expect(await sample.fixWithoutModel()).toBe(fn("return typeof a === 'string' && (b === null || b === undefined);"));
    expect(sample.workspace.fixes).toHaveLength(1);
  });

  test('or not at all', async () => {
    const code = fn("return typeof a == 'string' && b == 'yes';");
    const sample = await open(code, ['eqeqeq']);
    expect([await sample.fixWithoutModel(), sample.reasons()]).toEqual([code, Array(2).fill('changes-behaviour')]);
    expect((await sample.rewrite(code.replace('==', '==='))).detail).toMatch(/same rule in its statement/);
  });
});

describe('many fixes in one function', () => {
  const lines = (keyword) => Array.from({ length: 40 }, (_, index) => `${keyword} v${index} = a();\nb(v${index});`);

  test('are judged as one', async () => {
    const sample = await open(fn(lines('var').join('\n')), ['no-var', 'prefer-const']);
    expect(await sample.autofix()).toBe(fn(lines('const').join('\n')));
    expect(sample.workspace.fixes).toHaveLength(1);
  });

  test('are split to find the one that is refused', async () => {
    const body = (good) => [...Array(5).fill(good), "b('' + a);", ...Array(6).fill(good)].join('\n');
    const sample = await open(fn(body("b('n' + -b.length);")), ['prefer-template']);
    expect(await sample.autofix()).toBe(fn(body('b(`n${-b.length}`);')));
    expect(sample.refusals().map(({ detail }) => detail)).toEqual([expect.stringContaining('valueOf')]);
  });
});

test.for([
  ['no-var', 'if (a) {\n  b( );\n}\n\nvar c = 1;\n\nb(c);', 'if (a) {\n  b( );\n}\n\nlet c = 1;\n\nb(c);'],
  ['no-else-return', 'if (a) {\n  return 1;\n} else {\n  b( );\n}\n\na();', 'if (a) {\n  return 1;\n}\nb( );\n\na();'],
])('%s keeps the empty lines around it', async ([rule, before, after]) => {
  expect(await (await open(fn(before), [rule])).autofix()).toBe(fn(after));
});

test('an unused result goes with its pure call, or both stay', async () => {
  const code = (type) => `export ${fn('const clean = a.trim();\nreturn a;', `function f(a${type})`)}`;
  const [typed, untyped] = await Promise.all(
    [': string', ''].map((type) => open(code(type), ['@typescript-eslint/no-unused-vars'], { extension: 'ts' })),
  );
  expect(await typed.fixWithoutModel()).toBe(`export ${fn('return a;', 'function f(a: string)')}`);
  expect([await untyped.fixWithoutModel(), untyped.reasons()]).toEqual([code(''), ['changes-behaviour']]);
});

test('Prettier may wrap the statement around a callback anew', async () => {
  const name = 'x'.repeat(42);
  const sample = await open(fn(`return a.map((c) => {\n  return c.${name}.${'y'.repeat(20)};\n});`), [
    'arrow-body-style',
  ]);
  expect(await sample.autofix(), JSON.stringify(sample.refusals())).toBe(
    fn(`return a.map(\n  (c) => c.${name}.${'y'.repeat(20)},\n);`),
  );
});

test.for([
  ['<b @click="n++" />', true],
  ['<b v-on:click="() => { [n] = [1] }" />', true],
  ['<input v-model.trim="n">', true],
  ['<Child :done="() => (n = 2)" />', true],
  ['<b ref="n" />', true],
  ['<b @click="go(n)" :n="n">{{ n === 1 }}</b>', false],
  ['<input v-model="n.text">', false],
])('whether %s assigns to n', ([template, expected]) => {
  const source = new Source('a.vue', `<script setup>\nlet n = 0;\n</script>\n<template>${template}</template>`);
  expect(assignmentsInTemplate(source)('n')).toBe(expected);
});

test('decorators parse in JavaScript too', () => {
  const source = new Source('a.js', 'class A { @logged total(a) { return a; } }');
  expect([source.functions[0].id, source.isTyped]).toEqual(['A.total', false]);
});
