import { describe, expect, onTestFinished, test } from 'vitest';
import { ToolClient } from '../../src/agent/tool-client.js';
import { Checks } from '../../src/project/checks.js';
import { TOOLS } from '../../src/mcp/tools/all.js';
import { writeFiles } from '../support/git.js';
import { toolboxOn, useWorkspaces } from '../support/workspace.js';

const open = useWorkspaces();
const RULES = ['curly', 'eqeqeq', 'no-param-reassign', 'no-shadow'];

async function connect(code, { extension = 'js', commands = [] } = {}) {
  const sample = await open(code, RULES, { extension });
  const { workspace, file } = sample;
  writeFiles(workspace.root, { '.env': 'SECRET=1', 'long.md': 'a line\n'.repeat(2000) });
  const checks = new Checks({
    root: workspace.root,
    commands,
    timeoutMs: 20_000,
    cacheFile: `${workspace.root}/${file}.json`,
    restore: async () => {},
  });
  const audit = [];
  const client = await ToolClient.connect(toolboxOn(sample, { checks, others: ['.env', 'long.md'] }), (entry) =>
    audit.push(entry),
  );
  onTestFinished(() => client.close());
  const call = (name, args) => client.call({ name, arguments: args }, 'model');
  const handle = async (fn) =>
    (({ id, hash }) => ({ id, hash }))((await call('read_function', { id: `${file}#${fn}` })).data);
  return { ...sample, client, call, handle, audit };
}

test('every result names a next step, and every refusal its remedy', async () => {
  const code = `function a(x) {\n  if (x) return 1;\n}\nfunction b(x) {\n  x = x || 1;\n  return [x].map((x) => x);\n}\nfunction c(x) {\n  return x == null;\n}\nfunction knot(x) {\n  return x == 1${' || x'.repeat(9)};\n}`;
  const { call, handle, file, audit, client } = await connect(code, { commands: ['true'] });
  const stale = await handle('c');
  const steps = [
    ['answered', 'read_file', { path: file }],
    ['answered', 'read_file', { path: 'long.md' }],
    ['refused', 'read_file', { path: '.env' }],
    ['refused', 'read_file', { path: '../outside.js' }],
    ['answered', 'lint_file', { path: `./${file}` }],
    ['refused', 'lint_file', { path: 'long.md' }],
    ['answered', 'read_function', { id: `${file}#knot` }],
    ['refused', 'read_function', { id: `${file}#nobody` }],
    ['refused', 'autofix', 'b'],
    ['written', 'autofix', 'a'],
    ['refused', 'rename_variable', 'b', { name: 'nothing', newName: 'item' }],
    ['refused', 'rename_variable', 'b/map()', { name: 'x', newName: 'b' }],
    ['written', 'rename_variable', 'b/map()', { name: 'x', newName: 'item' }],
    ['refused', 'copy_parameter', 'b', { name: 'item', newName: 'size' }],
    ['written', 'copy_parameter', 'b', { name: 'x', newName: 'size' }],
    ['refused', 'replace_function', 'knot', { code: 'function knot(x) {}' }],
    ['refused', 'replace_function', 'c', { code: 'function c(x) {\n  return x === null;\n}' }],
    ['written', 'replace_function', { ...stale, code: 'function c(x) {\n  return x === null || x === undefined;\n}' }],
    ['refused', 'replace_function', { ...stale, code: 'function c(x) {\n  return x === null || x === undefined;\n}' }],
    ['refused', 'replace_function', { id: 7 }],
    ['answered', 'run_tests', {}],
    ['refused', 'run_tests', { filter: '--config=other.js' }],
    ['answered', 'check_policy', { paths: ['.'] }],
    ['refused', 'check_policy', { paths: ['.env'] }],
    ['answered', 'search_codebase', { query: 'knot' }],
    ['answered', 'search_codebase', { query: 'nowhere' }],
    ['refused', 'search_codebase', { query: ' ' }],
    ['refused', 'shell', { command: 'ls' }],
  ];
  for (const [outcome, name, target, more] of steps) {
    const { text } = await call(name, typeof target === 'string' ? { ...(await handle(target)), ...more } : target);
    expect(text, name).toMatch(
      outcome === 'refused' ? /^REFUSED, nothing was written\. \S[^]*\nRemedy: \S.{10,}$/ : /\nNext: \S.{10,}$/,
    );
    expect(audit.at(-1), text).toMatchObject({ tool: name, outcome, caller: 'model' });
  }
  const names = client.tools.map(({ name }) => name);
  expect(names).toEqual([...TOOLS.map(({ name }) => name), 'name_type']);
  for (const refused of [true, false])
    expect(steps.filter(([outcome]) => (outcome === 'refused') === refused).map(([, name]) => name)).toEqual(
      expect.arrayContaining(TOOLS.map(({ name }) => name)),
    );
});

test('run_tests sees the edits, and reports a new failure in brief', async () => {
  const { call, handle } = await connect('function a(x) {\n  if (x) return "marked";\n}', {
    commands: ['! grep -h -B1 -A1 \'^    return "marked"\' *.js'],
  });
  expect((await call('run_tests', {})).data.passed).toBe(true);
  await call('autofix', await handle('a'));
  expect((await call('run_tests', {})).text).toMatch(/fails:[^]*marked/);
});

describe('recipes write what a careful person would', () => {
  test.for([
    [
      'copy_parameter',
      'f',
      'function f(a) {\n  a = a || [];\n  return { a };\n}',
      'function f(a) {\n  const items = a || [];\n  return { a: items };\n}',
    ],
    [
      'copy_parameter',
      'f',
      'function f(a) {\n  log(a)\n  // Why.\n  if (a) {\n    a += 1\n  }\n  return a\n}',
      'function f(a) {\n  log(a)\n  let items = a\n  // Why.\n  if (items) {\n    items += 1\n  }\n  return items\n}',
    ],
    [
      'copy_parameter',
      'f',
      'function f(a) {\n  const get = () => a;\n  a = 2;\n  return get();\n}',
      'function f(a) {\n  let items = a;\n  const get = () => items;\n  items = 2;\n  return get();\n}',
    ],
    [
      'rename_variable',
      'f/map()',
      'function f(a) {\n  return a.map(({ a = 1 }) => ({ a }));\n}',
      'function f(a) {\n  return a.map(({ a: items = 1 }) => ({ a: items }));\n}',
    ],
    [
      'rename_variable',
      'f',
      'function f(a: T) {\n  {\n    const a: number = g();\n    h(a);\n  }\n  return a;\n}',
      'function f(a: T) {\n  {\n    const items: number = g();\n    h(items);\n  }\n  return a;\n}',
    ],
  ])('%s in %s: %j', async ([tool, fn, before, after]) => {
    const { call, handle, text } = await connect(before, { extension: 'ts' });
    const result = await call(tool, { ...(await handle(fn)), name: 'a', newName: 'items' });
    expect(text(), result.text).toBe(after);
  });

  test.for(['class', '2a', 'a b', 'g', 'Array', 'newName', 'a2', 'Item', 'my_item'])(
    '%j is refused as a name',
    async (newName) => {
      const { call, handle } = await connect('function f(a) {\n  return a.map((a) => g(a));\n}');
      expect(
        (await call('rename_variable', { ...(await handle('f/map()')), name: 'a', newName })).refusal.remedy,
      ).toMatch(/Choose another name/);
    },
  );

  test('a documented parameter keeps its name', async () => {
    const { call, handle } = await connect(
      'const a = 1;\n/** @param {number} a How many. */\nfunction f(a) {\n  return a;\n}',
    );
    expect(
      (await call('rename_variable', { ...(await handle('f')), name: 'a', newName: 'amount' })).refusal.reason,
    ).toBe('needs-decision');
  });

  test("a method is replaced at its own indentation, with the file's line ends", async () => {
    const code = (test) => `class A {\r\n  static m(a) {\r\n    return ${test};\r\n  }\r\n}`;
    const { call, handle, text } = await connect(code('a == null'));
    await call('replace_function', {
      ...(await handle('A.m')),
      code: 'static m(a) {\n  return a === null || a === undefined;\n}',
    });
    expect(text()).toBe(code('a === null || a === undefined'));
  });
});
