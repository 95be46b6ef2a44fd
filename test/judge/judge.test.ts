import { describe, expect, test } from 'vitest';
import { LineBudget } from '../../src/workspace/budget.js';
import { useWorkspaces } from '../support/workspace.js';
import rewrites from './rewrites.json';

const open = useWorkspaces();

// Where a case's finding comes from a plugin or from an older ESLint, a restricted syntax stands in for it.
const STAND_INS = { copy: 'CallExpression', hasRoom: 'LogicalExpression', inherit: 'Property[shorthand=false]' };

test.for(rewrites)('$expect: $name ($rule)', async ({ name, rule, before, after, expect: expected, witness }) => {
  const setting = rule === 'no-unused-vars' ? [1, { vars: 'local', varsIgnorePattern: name }] : 1;
  const sample = await open(
    before,
    name in STAND_INS ? { 'no-restricted-syntax': [1, STAND_INS[name]] } : { [rule]: setting },
  );
  const verdict = await sample.rewrite(after);
  expect(verdict.kind, verdict.detail).toBe(expected === 'accept' ? 'accepted' : 'refused');
  expect(sample.text()).toBe(expected === 'accept' ? after : before);
  if (witness)
    expect(`${verdict.reason} ${verdict.detail}`).toMatch(/changes-behaviour|number of parameters|did not use before/);
});

describe('static refusals', () => {
  const before =
    'function f(a: string | null, b = 1): boolean {\n  const n: number = b; // why\n  return a == null && n > 0;\n}\nconst other = 1;';
  const good = before.replace('a == null', '(a === null || a === undefined)');

  test.for([
    ['nothing wrong', good, undefined],
    ['no change', before, /unchanged/],
    ['the finding stays', before.replace('n > 0', '0 < n'), /still there/],
    ['it does not parse', good.replace('return', 'return return'), /does not parse/],
    ['it leaves its function', good.replace('other = 1', 'other = 2'), /outside any function/],
    ['it adds a second function', good.replace(';\n}', ';\n}\nfunction g() {\n}'), /outside its function/],
    ['it adds a finding', good.replace('  return', '  debugger;\n  return'), /adds a finding. no-debugger/],
    ['@ts-ignore', good.replace('  return', '  // @ts-ignore\n  return'), /silences a tool/],
    ['a cast', good.replace('n > 0', '(n as number) > 0'), /a cast/],
    ['any', good.replace('  return', '  type T = any;\n  return'), /`any`/],
    ['a non-null assertion', good.replace('n > 0', 'n! > 0'), /`!`/],
    ['a dropped comment', good.replace(' // why', ''), /drops the comment "why"/],
    ['another name', good.replace('function f', 'function g'), /name/],
    ['another arity', good.replace('b = 1', 'b'), /number of parameters/],
    ['another parameter type', good.replace('string | null', 'unknown'), /declared types/],
    ['another inner type', good.replace('n: number', 'n'), /declared type/],
    ['async', good.replace('function', 'async function'), /async/],
    ['a generator', good.replace('function', 'function*'), /\*/],
    ['an outer variable', good.replace('n > 0', 'n >= other'), /uses other/],
    ['an import', good.replace('  return', "  import('node:fs');\n  return"), /uses import/],
    ['a secret', good.replace('  return', `  void 'ghp_${'aB3dE6'.repeat(6)}';\n  return`), /secret/],
    ['complexity of 10', good.replace('n > 0', `n > 0${' && n > 0'.repeat(6)}`), /complexity of f to 10/],
  ])('%s', async ([, after, refusal]) => {
    const sample = await open(before, ['eqeqeq', 'no-debugger'], { extension: 'ts' });
    const verdict = await sample.rewrite(after);
    expect(verdict.detail ?? 'accepted').toMatch(refusal ?? 'accepted');
    expect(sample.text()).toBe(refusal ? before : after);
  });

  test("ESLint's fix of a declared type is not made as a change to a body", async () => {
    const code = 'function f(a: Array<string>) {\n  return a;\n}';
    const rules = ['@typescript-eslint/array-type'];
    expect(await (await open(code, rules, { extension: 'ts' })).autofix()).toBe(code);
  });

  test('a var that a hoisted function can read early stays a var, however rare the path', async () => {
    const code =
      'function f(key) {\n  if (hash(key) * 3 === hash(key) + 8462) peek();\n  var n = 5;\n  function peek() { return n; }\n  return peek();\n}';
    const verdict = await (await open(code, ['no-var'])).rewrite(code.replace('var', 'const'));
    expect(verdict.detail).toMatch(/n could be used before its declaration/);
  });
});

describe('the fence', () => {
  const branches = (count) => '  a = a ?? 1;\n'.repeat(count);

  test('complexity 9 is fixed and 10 is not, whatever a comment says', async () => {
    const code = (count) =>
      `/* eslint complexity: 0 */\nfunction f(a) {\n  var b = a;\n${branches(count)}  return b;\n}`;
    expect(await (await open(code(8), ['no-var'])).autofix()).toContain('let b');
    expect(await (await open(code(9), ['no-var'])).autofix()).toBe(code(9));
  });

  test('a simple callback inside a complex function, and code outside any function, stay', async () => {
    const code = `var top = 1;\nfunction f(a) {\n${branches(9)}  return () => {\n    var b = a;\n    return b;\n  };\n}`;
    expect(await (await open(code, ['no-var'])).autofix()).toBe(code);
  });

  test('a complex function inside a simple one keeps every byte, its indentation too', async () => {
    const knot = `function (a) {\n${branches(9)}  }`;
    const sample = await open(
      `function f(a) {\n  var g = ${knot};\n  if (a) return ${knot};\n  return { g, h: ${knot} };\n}`,
      ['no-var', 'curly', 'object-shorthand'],
    );
    expect(await sample.autofix()).toBe(
      `function f(a) {\n  let g = ${knot};\n  if (a) return ${knot};\n  return { g, h: ${knot} };\n}`,
    );
    expect(sample.reasons()).toEqual(['too-complex', 'too-complex']);
  });

  test('it goes by the text as it is now, after earlier fixes moved it', async () => {
    const knot = `function knot(a) {\n  var b = a;\n${branches(9)}  return b;\n}`;
    const text = await (
      await open(
        `function f(a) {\n${'  if (a) a();\n'.repeat(8)}}\n${knot}\nfunction g() {\n  var c = 1;\n  return c;\n}`,
        ['curly', 'no-var'],
      )
    ).autofix();
    expect(text).toContain(knot);
    expect(text).toContain('let c');
  });
});

describe('fixes judged together', () => {
  const code =
    'function f() {\n  var a = 1, b = 2;\n  b += a;\n  return b;\n}\nfunction g() {\n  var c = 1;\n  return c;\n}';

  test('one that is refused does not take the others with it', async () => {
    const sample = await open(code, ['no-var', 'prefer-const']);
    expect(await sample.autofix()).toBe(code.replace('var c', 'const c'));
    expect(sample.reasons()).toEqual(['adds-finding']);
  });

  test('they stop at the limit on lines', async () => {
    const sample = await open(code, ['no-var'], {
      budget: new LineBudget({ changedLinesPerNight: 3, changedLinesPerDraft: 9 }),
    });
    expect((await sample.autofix()).match(/\b(let|var)\b/g).sort()).toEqual(['let', 'var']);
    expect(sample.reasons()).toEqual(['over-limit']);
  });

  test('dropping one keeps the others, and hands back those made on top of it', async () => {
    const two = "function f(a) {\n  if (a) return 'x' + -a;\n}\nfunction g(a) {\n  if (a) return 1;\n}";
    const sample = await open(two, ['curly', 'prefer-template']);
    await sample.autofix();
    const later = await sample.workspace.drop([sample.workspace.fixes.find((fix) => fix.function === 'f')]);
    expect(later.map(({ ruleId }) => ruleId)).toEqual(['prefer-template']);
    expect(sample.text()).toBe(two.replace('if (a) return 1;', 'if (a) {\n    return 1;\n  }'));
  });

  test.for([0, 1])('of two findings that are alike, only the declined one stays: %i', async (declined) => {
    const sample = await open('function f(a) {\n  if (a) a();\n  if (a) a();\n}', ['curly']);
    const { id } = sample.workspace.file(sample.file).initial[declined];
    sample.workspace.isDeclined = (finding) => finding.id === id;
    const statements = (await sample.autofix()).split('if (a) ').slice(1);
    expect(statements.map((text) => text.startsWith('{'))).toEqual([declined !== 0, declined !== 1]);
  });
});
