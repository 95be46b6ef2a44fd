import { expect, test } from 'vitest';
import { dropOffenders } from '../../src/engine/bisect.js';
import { remake } from '../../src/engine/remake.js';
import { withDependents } from '../../src/judge/dependents.js';
import { Deadline } from '../../src/system/deadline.js';
import { useWorkspaces } from '../support/workspace.js';

const open = useWorkspaces();
const deadline = new Deadline(Infinity);
const fn = (name, body) => `function ${name}(a) {\n  ${body}\n}\n`;
const RULES = ['curly', 'no-var', 'prefer-const', 'no-return-assign'];

/** The fixes of one sample, as another file would have them. */
const movedTo = ({ file }, fixes) =>
  fixes.map((fix) => ({ ...fix, file, findings: [], edits: { [file]: Object.values(fix.edits)[0] } }));

test.for([
  ['beside a later edit', 'g(a);\n  return a.done = true;', 'g(a);\n  a.done = true; return true;'],
  ['not where its own words have changed', 'return a.done = false;', 'return a.done = false;'],
])("a model's fix is remade from its edits, %s", async ([, later, expected]) => {
  const first = await open(fn('f', 'return a.done = true;'), RULES);
  await first.rewrite(fn('f', 'a.done = true; return true;'));
  const second = await open(fn('f', later), RULES);
  const remade = await remake(second.workspace, movedTo(second, first.workspace.fixes), { deadline });
  expect([second.text(), remade.size]).toEqual([fn('f', expected), Number(later !== expected)]);
});

test.for([[[]], [['b']], [['a', 'd']], [['a', 'b', 'c', 'd']]])(
  'bisection drops just the fixes that fail a check: %j',
  async ([failing]) => {
    const code = (keyword) =>
      [...'abcd'].map((name) => fn(name, `${keyword(name)} ${name}1 = a;\n  return ${name}1;`)).join('');
    const sample = await open(
      code(() => 'var'),
      RULES,
    );
    await sample.fixWithoutModel();
    const checks = {
      commands: ['test'],
      baseline: async () => ({}),
      newFailure: async (contents) =>
        failing.some((name) => contents.get(sample.file)?.includes(`const ${name}1`))
          ? { command: 'test', summary: 'red' }
          : undefined,
    };
    await dropOffenders({ workspace: sample.workspace, checks, deadline, announce: () => {} });
    expect([sample.text(), sample.reasons()]).toEqual([
      code((name) => (failing.includes(name) ? 'var' : 'const')),
      failing.map(() => 'fails-checks'),
    ]);
  },
);

test("an offender's later fix of the same function is remade without it", async () => {
  const sample = await open(fn('f', 'var b = a;\n  if (b) return 1;'), RULES);
  await sample.fixWithoutModel();
  const newFailure = async (contents) =>
    contents.get(sample.file)?.includes('(b) {') ? { command: 'test', summary: 'red' } : undefined;
  await dropOffenders({
    workspace: sample.workspace,
    checks: { commands: ['test'], baseline: async () => ({}), newFailure },
    deadline,
    announce: () => {},
  });
  expect(sample.text()).toBe(fn('f', 'const b = a;\n  if (b) return 1;'));
});

const body = (file, name, evidence = 'compared') => ({ kind: 'body', files: [file], function: name, evidence });
const types = (file, changesExports) => ({ kind: 'types', files: [file], function: 'f', changesExports });

test.for([
  ['an inner function', body('a.js', 'f'), body('a.js', 'f/map()'), true],
  ['another function', body('a.js', 'f'), body('a.js', 'g'), false],
  ['a function in a file whose types changed', types('a.ts'), body('a.ts', 'g'), true],
  ['types in another file', types('a.ts'), types('b.ts'), false],
  ['types that may come from an export', types('a.ts', true), types('b.ts'), true],
  ['an identical fix that no type can matter to', types('a.ts', true), body('b.ts', 'g', 'identical'), false],
])('whether a later fix has to be remade: %s', ([, gone, later, expected]) => {
  expect(withDependents([gone, later], [gone], () => true).includes(later)).toBe(expected);
});
