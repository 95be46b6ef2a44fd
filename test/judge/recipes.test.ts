import { describe, expect, test } from 'vitest';
import { BODY } from '../../src/kinds/body/kind.js';
import { copyParameter } from '../../src/recipes/naming/copy-parameter.js';
import { nameIdeas } from '../../src/recipes/naming/name-ideas.js';
import { problemWithName } from '../../src/recipes/naming/names.js';
import { namingFor } from '../../src/recipes/naming/naming.js';
import { Source } from '../../src/syntax/source.js';
import { useWorkspaces } from '../support/workspace.js';

const open = useWorkspaces();
const fn = (body, head = 'function f(a, b)') => `${head} {\n${body.replace(/^(?=.)/gm, '  ')}\n}`;

test.for([
  ['eqeqeq', 'return a == null;', 'return a === null || a === undefined;'],
  ['eqeqeq', 'return b && a.id == null;', 'return b && (a.id === null || a.id === undefined);'],
  ['eqeqeq', 'return b && null != a ? void 0 : 1;', 'return b && a !== null && a !== void 0 ? void 0 : 1;'],
  ['eqeqeq', 'return a == null ? b?.id : a;', 'return a ?? b?.id;'],
  ['no-unused-expressions', 'a && b();', 'if (a) {\n  b();\n}'],
  ['no-unused-expressions', 'a === 1 || b();', 'if (a !== 1) {\n  b();\n}'],
  ['no-unused-expressions', 'a < 1 || b();', 'if (!(a < 1)) {\n  b();\n}'],
  ['no-unused-expressions', 'a ? b(1) : b(2);', 'if (a) {\n  b(1);\n} else {\n  b(2);\n}'],
  ['no-sequences', 'a(), b();', 'a();\nb();'],
  ['no-nested-ternary', 'return a ? 1 : b ? 2 : 3;', 'if (a) {\n  return 1;\n}\nif (b) {\n  return 2;\n}\nreturn 3;'],
  [
    'no-nested-ternary',
    'const c = a ? 1 : b ? 2 : 3;\nreturn c;',
    'let c;\nif (a) {\n  c = 1;\n} else if (b) {\n  c = 2;\n} else {\n  c = 3;\n}\nreturn c;',
  ],
  [
    'no-nested-ternary',
    'return a.map((c) => (c ? 1 : b ? 2 : 3));',
    'return a.map((c) => {\n  if (c) {\n    return 1;\n  }\n  if (b) {\n    return 2;\n  }\n  return 3;\n});',
  ],
  [
    'no-case-declarations',
    'switch (a) {\n  case 1: // One.\n    const c = b();\n    return c; // Done.\n  default: const d = 2; return d;\n}',
    'switch (a) {\n  case 1: { // One.\n    const c = b();\n    return c; // Done.\n  }\n  default: { const d = 2; return d; }\n}',
  ],
  ['no-implicit-coercion', 'return [+Infinity, + a * b, +b];', 'return [Infinity, a * b, Number(b)];'],
  ['radix', 'if ( a ) g( parseInt( a / b ), b );', 'if ( a ) g( parseInt( a / b, 10 ), b );'],
  [
    'no-prototype-builtins',
    'if ( a ) return [].hasOwnProperty( b );',
    'if ( a ) return Object.prototype.hasOwnProperty.call( [], b );',
  ],
  ['no-negated-condition', 'return a !== 1 ? b : 2;', 'return a === 1 ? 2 : b;'],
  ['no-plusplus', 'for (let i = 0; i < 3; i++) a(i);', 'for (let i = 0; i < 3; i += 1) a(i);'],
  ['no-useless-assignment', 'let c = 0;\nc = a();\nreturn c;', 'let c;\nc = a();\nreturn c;'],
  [
    'no-var',
    'for (var i = 0; i < 2; i++) a(i);\nfor (var i = 0; i < 3; i++) b(i);',
    'for (let i = 0; i < 2; i++) a(i);\nfor (let i = 0; i < 3; i++) b(i);',
  ],
  ['no-var', 'if (a) {\n  var c = 1;\n}\nreturn c;', 'let c;\nif (a) {\n  c = 1;\n}\nreturn c;'],
  ['no-var prefer-const', 'var c = a(), d = 0;\nd += c;\nreturn d;', 'const c = a();\nlet d = 0;\nd += c;\nreturn d;'],
  ['prefer-spread', 'const c = [a];\nreturn b.push.apply(b, c);', 'const c = [a];\nreturn b.push(...c);'],
  ['no-implicit-coercion', 'return +a;', 'return Number(a);'],
  ['no-useless-escape', 'return a + "\\d";', 'return a + "d";'],
])('%s: %j', async ([rules, before, after]) => {
  const sample = await open(fn(before), rules.split(' '));
  expect(await sample.fixWithoutModel(), JSON.stringify(sample.refusals())).toBe(fn(after));
});

test.for([
  ['const c = 1;\nreturn a(b);', 'return a(b);'],
  ['const c = a();\nreturn b;', 'a();\nreturn b;'],
  ['const [c, d] = a;\nreturn d + b;', 'const [, d] = a;\nreturn d + b;'],
  ['let c = 0;\nif (a) {\n  c = b();\n}', 'if (a) {\n  b();\n}'],
  ['const c = Date.now();\nreturn a(b);', 'return a(b);'],
  ['const c = () => a();\nreturn a(b);', 'return a(b);'],
  ['const c = 1, d = 2, e = 3;\nreturn a(b, c);', 'const c = 1;\nreturn a(b, c);'],
  ['try {\n  a();\n} catch (error) {\n  b();\n}', 'try {\n  a();\n} catch {\n  b();\n}'],
])('an unused binding goes: %j', async ([before, after]) => {
  expect(await (await open(`${fn(before)}\nf();`, ['no-unused-vars'])).fixWithoutModel()).toBe(`${fn(after)}\nf();`);
});

test('an unused parameter gets an underscore where the config allows one, and else is left to a person', async () => {
  const code = `${fn('return a;')}\nf();`;
  expect(await (await open(code, { 'no-unused-vars': [1, { argsIgnorePattern: '^_' }] })).fixWithoutModel()).toContain(
    'f(a, _b)',
  );
  const strict = await open(code, ['no-unused-vars']);
  expect([await strict.fixWithoutModel(), strict.reasons()]).toEqual([code, ['needs-decision']]);
});

test.for([
  [fn('return g.apply(this, arguments);', 'function f()'), fn('return g.apply(this, args);', 'function f(...args)')],
  [fn('const list = arguments;\nreturn list[0];', 'function f()'), fn('return list[0];', 'function f(...list)')],
  [
    fn('return a(Array.prototype.slice.call(arguments, 1));', 'function f(a)'),
    fn('return a(args);', 'function f(a, ...args)'),
  ],
])('`arguments` becomes a rest parameter: %j', async ([before, after]) => {
  expect(await (await open(before, ['prefer-rest-params'])).fixWithoutModel()).toBe(after);
});

test('a `this` alias goes, and the functions that used it become arrows', async () => {
  const before = fn(
    'const self = this;\n\na.forEach(function (c) {\n  self.add(c);\n});\nreturn { next() { return self; } };',
  );
  const sample = await open(before, ['@typescript-eslint/no-this-alias'], { extension: 'ts' });
  expect(await sample.fixWithoutModel(), sample.refusals()[0]?.detail).toBe(
    fn('a.forEach((c) => {\n  this.add(c);\n});\nreturn { next: () => { return this; } };'),
  );
  expect(sample.workspace.fixes).toMatchObject([{ by: 'recipe' }]);
});

test.for([
  ['radix', 'return parseInt(a);', 'changes-behaviour'],
  ['radix', 'for (const key in a) b(parseInt(key));', 'no-evidence'],
  ['eqeqeq', 'return a() == null;', 'changes-behaviour'],
  ['eqeqeq', 'return a == "yes";', 'changes-behaviour'],
  ['prefer-spread', 'return a.apply(null, b);', 'changes-behaviour'],
  ['no-plusplus', 'a.count++;', 'changes-behaviour'],
  ['no-empty-function', 'a(() => {});', 'unsafe-edit'],
  ['eqeqeq', `${'if (b) b();\n'.repeat(8)}return a == null;`, 'needs-decision'],
])('%s leaves %j', async ([rule, body, reason]) => {
  const sample = await open(fn(body), [rule]);
  expect([await sample.fixWithoutModel(), sample.reasons()]).toEqual([fn(body), [reason]]);
});

test("a recipe writes in the file's own style", async () => {
  const styled = (body) => `function f( a, b ) {\r\n\r\n\tif ( b ) return\r\n\r\n\t${body}\r\n\r\n}`;
  expect(await (await open(styled('a || b()'), ['no-unused-expressions'])).fixWithoutModel()).toBe(
    styled('if ( ! a ) {\r\n\r\n\t\tb()\r\n\r\n\t}'),
  );
});

async function namingIn(code, rule) {
  const sample = await open(code, [rule]);
  const state = sample.workspace.stateOf(sample.file);
  return { ...sample, state, naming: namingFor(state.source, state.findings[0]) };
}

test.for([
  ['a = a || [];\nreturn a;', 'const list = a || [];\nreturn list;'],
  ['if (!a) {\n  a = [];\n}\nreturn a;', 'const list = a || [];\nreturn list;'],
  ['if (b) a = b();\nreturn { a };', 'const list = b ? b() : a;\nreturn { a: list };'],
  ['a *= 1 + b;\nreturn a;', 'const list = a * (1 + b);\nreturn list;'],
  [
    'if (b) {\n  a = b(a);\n  b(a);\n} else {\n  a();\n}',
    'if (b) {\n  const list = b(a);\n  b(list);\n} else {\n  a();\n}',
  ],
  [
    'b(a);\n// Climb.\nwhile (a.up) a = a.up;\nreturn a;',
    'b(a);\nlet list = a;\n// Climb.\nwhile (list.up) list = list.up;\nreturn list;',
  ],
  ['b(() => a);\na = 1;', 'let list = a;\nb(() => list);\nlist = 1;'],
])('a reassigned parameter: %j', async ([before, after]) => {
  const { workspace, file, state, naming, text } = await namingIn(fn(before), 'no-param-reassign');
  const [edits] = copyParameter(state, naming.variable, 'list');
  await workspace.submit([
    { kind: BODY, edits: new Map([[file, edits]]), by: 'model', tool: 'copy_parameter', isMechanical: true },
  ]);
  expect(text()).toBe(fn(after));
});

describe('names', () => {
  test.for([
    ['no-param-reassign', fn('text = text.trim();', 'function f(text)'), 'trimmedText'],
    ['no-param-reassign', fn('while (times) times -= 1;', 'function f(times)'), 'remainingTimes'],
    ['no-param-reassign', fn('while (the_node) the_node = the_node.up;', 'function f(the_node)'), 'current_the_node'],
    ['no-shadow', fn('return data.then((data) => data);', 'function f(data)'), 'resolvedData'],
    ['no-shadow', fn('return entries.map((x) => x);', 'function f(x, entries)'), 'entry'],
    ['no-shadow', fn('const pairs = [];\nreturn pairs;', 'function pairs()'), 'result'],
    ['no-shadow', fn('try { e(); } catch (e) { return e; }', 'function run(e)'), 'caughtError'],
    ['id-length', fn('return task.catch((e) => task.log(e));', 'function run(task)'), 'error'],
    ['id-length', fn('try { error(); } catch (e) { error(e); }', 'function run(error)'), 'caughtError'],
    ['id-length', fn('for (let i = 0; i < 3; i += 1) log(i);', 'function run(log)'), 'index'],
    ['id-length', fn('return users.map((u) => u.name);', 'function run(users)'), 'user'],
    ['id-length', fn('const p = node.parentNode;\nreturn p;', 'function run(node)'), 'parentNode'],
    ['id-length', fn('return x * 2;', 'function run(x)'), undefined],
  ])('%s: the code of %j suggests %s', async ([rule, code, idea]) => {
    const { state, naming } = await namingIn(code, rule);
    expect(nameIdeas(state.source, naming)[0]).toBe(idea);
  });

  test.for([
    ['otherId', undefined],
    ['zorbId', undefined],
    ['othrId', /"othr", which is not a word/],
    ['other_id', /camelCase/],
    ['outer', /in use/],
    ['Map', /in use/],
    ['id2', /says nothing/],
    ['unusedId', /says nothing/],
    ['_other', /underscore/],
    ['class', /not a valid/],
  ])('%s', ([name, problem]) => {
    const source = new Source('a.js', 'let outer;\nfunction f(id) { return id.zorb; }');
    expect(problemWithName(source, source.functions[0], 'id', name)).toEqual(problem && expect.stringMatching(problem));
  });

  test('only what may be a function is named like one', () => {
    const source = new Source('a.js', 'function f() { const keys = []; const ids = () => keys; }');
    expect(problemWithName(source, source.functions[0], 'keys', 'getKeys')).toMatch(/sounds like a function/);
    expect(problemWithName(source, source.functions[0], 'ids', 'getIds')).toBeUndefined();
  });
});
