import { describe, expect, test } from 'vitest';
import { useWorkspaces } from '../support/workspace.js';

const RULES = ['curly', 'no-else-return', 'no-var', 'object-shorthand', 'prefer-const', 'prefer-template'];
const inFunction = (body) => `function f(a, b) {\n${body.replace(/^/gm, '  ')}\n}`;

describe('without Prettier, edited lines follow the file', () => {
  const open = useWorkspaces();

  test.for([
    [
      'if (a) return 1;\nelse if (b) b();\nelse a();',
      'if (a) {\n  return 1;\n} else if (b) {\n  b();\n} else {\n  a();\n}',
    ],
    ['if (a)\n  b(1,\n    2);', 'if (a) {\n  b(1,\n    2);\n}'],
    ['if (a) b({\n  c: 1,\n});', 'if (a) {\n  b({\n    c: 1,\n  });\n}'],
    ['if (a) b(); // why', 'if (a) {\n  b(); // why\n}'],
    ['if (a)\n  // why\n  b();', 'if (a) {\n  // why\n  b();\n}'],
    ['for (const c of a) if (c) b(c);', 'for (const c of a) {\n  if (c) {\n    b(c);\n  }\n}'],
    ['do a(); while (b());', 'do {\n  a();\n} while (b());'],
    [
      'if (a) {\n  return 1;\n} else {\n  // why\n  b();\n  return 2;\n}',
      'if (a) {\n  return 1;\n}\n// why\nb();\nreturn 2;',
    ],
    [
      'if (a) {\n  return 1;\n} else if (b) {\n  return 2;\n} else {\n  return 3;\n}',
      'if (a) {\n  return 1;\n} else if (b) {\n  return 2;\n}\nreturn 3;',
    ],
    ["return -a + ' and ' + (b + 1) + '.';", 'return `${-a} and ${b + 1}.`;'],
    ['return { g: function (c) { return !c; } };', 'return { g(c) { return !c; } };'],
    ['var c = a,\n    d = b;\nreturn c + d;', 'const c = a,\n      d = b;\nreturn c + d;'],
  ])('%j', async ([before, after]) => {
    expect(await (await open(inFunction(before), RULES)).autofix()).toBe(inFunction(after));
  });

  test('tabs, CRLF and braces on their own line', async () => {
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    const sample = await open(crlf('function f(a)\n{\n\tif (a) return 1\n\treturn 2\n}'), RULES);
    expect(await sample.autofix()).toBe(crlf('function f(a)\n{\n\tif (a)\n\t{\n\t\treturn 1\n\t}\n\treturn 2\n}'));
  });

  test('the lines of a template are never indented', async () => {
    expect(await (await open('function f(a) {\n  if (a) return `x\n  y`;\n}', RULES)).autofix()).toBe(
      'function f(a) {\n  if (a) {\n    return `x\n  y`;\n  }\n}',
    );
  });
});

describe("with the repo's Prettier", () => {
  const open = useWorkspaces({ prettier: true });
  const long = `if (a) return "${'x'.repeat(40)}" + b.${'y'.repeat(19)};`;

  test('a clean file stays clean', async () => {
    const sample = await open(inFunction(`var c = b(a.${'x'.repeat(30)}, a.${'y'.repeat(30)});\nreturn c;`), RULES);
    expect(await sample.autofix()).toContain('const c = b(\n');
    const whole = sample.workspace.contents().get(sample.file);
    expect(await sample.tools.formatter.format(sample.file, whole)).toBe(whole);
    expect(sample.workspace.stateOf(sample.file).prettierClean).toBe(true);
  });

  test('nothing else is reformatted in a file that was not clean', async () => {
    const text = await (await open(`const  odd = 1;\n${inFunction(`b(  a  );\n${long}`)}`, RULES)).autofix();
    expect(text).toMatch(/^const {2}odd[^]*b\( {2}a {2}\);\n {2}if \(a\) \{/);
  });
});
