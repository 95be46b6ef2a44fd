import { Linter } from 'eslint';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identifyFindings } from '../../src/sources/findings.js';
import { Source } from '../../src/syntax/source.js';

function idsIn(text, rules = { curly: 1, eqeqeq: 1, 'no-var': 1 }) {
  return identifyFindings('a.js', text, new Source('a.js', text), new Linter().verify(text, { rules })).map(
    ({ id }) => id,
  );
}

const code =
  "function f(a, b) {\n  var c = 'x' + a;\n  if (a == b) return c;\n  return [a == b, a.map(() => b == 1)];\n}\n";

test('ids are distinct, and stay what users have stored', () => {
  expect(new Set(idsIn(code)).size).toBe(5);
  expect(idsIn(code)).toMatchInlineSnapshot(`
    [
      "58b3e3021667",
      "97314470a9a4",
      "17117146210e",
      "60d2ea8f93bf",
      "f60b42d14375",
    ]
  `);
});

test('ids survive line shifts and edits elsewhere in the file', () => {
  const other = fc
    .array(
      fc.constantFrom(
        '\n',
        '// note\n',
        'var top = 1;\n',
        'run(() => { if (a == b) return c; });\n',
        '{ function g(a) { var c = a == 1; } }\n',
      ),
    )
    .map((lines) => lines.join(''));
  fc.assert(
    fc.property(other, other, fc.boolean(), (above, below, crlf) => {
      const text = above + code.replace('{\n', '{\n  log(a, b);\n') + below;
      expect(idsIn(crlf ? text.replaceAll('\n', '\r\n') : text)).toEqual(expect.arrayContaining(idsIn(code)));
    }),
    { seed: 5, numRuns: 40 },
  );
});

test('an id survives other fixes to the flagged code, but not another meaning', () => {
  const idOf = (text) => idsIn(text, { 'no-var': 1 });
  expect(idOf(code.replace("'x' + a", '`x${a}`'))).toEqual(idOf(code));
  expect(idOf(code.replace("'x' + a", "'x' + b"))).not.toEqual(idOf(code));
});
