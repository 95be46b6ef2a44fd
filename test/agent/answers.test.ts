import { Linter } from 'eslint';
import { describe, expect, test } from 'vitest';
import { whyNoRewrite } from '../../src/agent/rewrite-rules.js';
import { callIn } from '../../src/agent/read-answer.js';
import { TaskQueue } from '../../src/agent/task-order.js';
import { WORKED_EXAMPLES, workedExampleFor } from '../../src/agent/worked-examples.js';
import { identifyFindings } from '../../src/sources/findings.js';
import { RULES } from '../../src/recipes/all-rules.js';
import { nameIdeas } from '../../src/recipes/naming/name-ideas.js';
import { isVague, problemWithTypeName } from '../../src/recipes/naming/names.js';
import { namingFor } from '../../src/recipes/naming/naming.js';
import { onlyFunction } from '../../src/recipes/only-function.js';
import { Source } from '../../src/syntax/source.js';

describe('code in a reply', () => {
  const CODE = "function greet(name) {\n  return 'Hello, ' + name.split('\\n');\n}";
  const settled = { id: 'a.js#greet', hash: 'abc' };
  const briefing = { tool: 'replace_function', open: 'code', settled };
  const written = (code, rest = '') =>
    `<tool_call>\n{"name": "replace_function", "arguments": {"id": "a.js#greet", "code": ${code}${rest}}}\n</tool_call>`;
  const escaped = JSON.stringify(CODE).slice(1, -1);

  test.for([
    ['JSON', written(JSON.stringify(CODE))],
    ['backticks', written(`\`${CODE}\``)],
    ['single quotes, with its own not escaped', written(`'${escaped}'`)],
    ['double quotes, with real line breaks', written(`"${CODE}"`)],
    ['backticks, before another argument', written(`\`${CODE}\``, ', "hash": "miscopied"')],
    ['single quotes, before another argument', written(`'${escaped}'`, ", hash: 'abc'")],
    ['a fence inside JSON', written(JSON.stringify(`\`\`\`js\n${CODE}\n\`\`\``))],
    [
      'the second of two fences',
      `It was:\n\`\`\`js\nfunction greet() {}\n\`\`\`\nNow:\n\`\`\`js\n${CODE}\n\`\`\`\n\`\`\`\ngreet('a');\n\`\`\``,
    ],
    ['no fence', CODE],
    ['no fence, before an essay', `${CODE}\n\nOr, if you insist:\n\nfunction greet() {\n}`],
  ])('in %s is read whole', ([, content]) => {
    expect(callIn({ content, calls: [] }, briefing, ['replace_function']).arguments).toEqual({
      ...settled,
      code: CODE,
    });
  });

  const FILE =
    'export function f(a) {\n  // Why.\n  return a;\n}\nconst g = (b) => b;\nclass C {\n  m(c) {\n    return c;\n  }\n}\n';
  const F = 'function f(a) {\n  // Why.\n  return +a;\n}';
  test.for([
    ['f', `// Fixed.\n/**\n * Docs.\n */\nexport ${F}`, F],
    [
      'f',
      'function f(a) { // Here.\n  // Why.\n  // New.\n  // Newer.\n  return /* now */ +a; // Fixed.\n} // Done.',
      F,
    ],
    ['f', `${F}\n\nconsole.log([1].map((one) => f(one)));`, F],
    ['f', "function f(a) {\n  // Why.\n  return '// text' + a;\n}", undefined],
    ['f', 'function f(a) {\n  // Why.\n  return', undefined],
    ['g', 'const g = (b) => +b; // Fixed.', '(b) => +b'],
    ['g', 'once((b) => +b)', undefined],
    ['C.m', 'm(c) {\n  // Fixed.\n  return +c;\n}', 'm(c) {\n  return +c;\n}'],
  ])('of %s, %j keeps only the function and its own comments', ([id, answer, expected]) => {
    const source = new Source('a.js', FILE);
    expect(onlyFunction(source, source.functionById(id), answer)).toBe(expected ?? answer);
  });
});

test.for([
  ['UseLPS2Result', 'UseLSPS2Result'],
  ['FeeOffer', 'FeeOffer'],
  ['Sizes', 'Sizes'],
])('the type name %s is taken as %s', ([typeName, expected]) => {
  const briefing = { tool: 'name_type', open: 'typeName', settled: {}, ideas: ['Size', 'UseLSPS2Result'] };
  const reply = { content: '', calls: [{ name: 'name_type', arguments: { typeName } }] };
  expect(callIn(reply, briefing, ['name_type']).arguments).toEqual({ typeName: expected });
});

/** The finding is on the text between the guillemets. */
function flagged(marked, ruleId, message = 'Not so.') {
  const text = marked.replace(/[«»]/g, '');
  const source = new Source('a.tsx', text);
  const place = { line: 1, column: marked.indexOf('«') + 1, endColumn: marked.indexOf('»') };
  return [source, identifyFindings('a.tsx', text, source, [{ ruleId, message, suggestions: [], ...place }])[0]];
}

test.for([
  ['ts/no-unused-vars', 'function f() { type «Same» = Expect<true>; }', /a check of types/],
  ['ts/prefer-nullish-coalescing', 'function f(a) { return a «||» 1; }', /only the edit/],
  ['no-continue', `function f(a) { for (;;) «continue»; ${'g();'.repeat(2000)} }`, /too long/],
  ['radix', 'function f(a) { return «parseInt(a)»; }', undefined],
])('no model is asked about %s where no rewrite could pass', ([ruleId, marked, why]) => {
  expect(whyNoRewrite(...flagged(marked, ruleId))).toEqual(why && expect.stringMatching(why));
});

test.for([
  ['const range = 1; function f(token) { const range = token.range; g(range); }', 'tokenRange'],
  ['const range = 1; function f(token) { const { range } = token; g(range); }', 'tokenRange'],
  ['const range = 1; function f(node) { const range = getRange(node); g(range); }', 'nodeRange'],
  ['function f(fn, handlers) { for (const fn of handlers) fn(); }', 'handler'],
  ['function f(user, users) { return users.find((user) => user.ok); }', 'candidateUser'],
  ['function f(node) { const visit = (node) => g(node); }', 'nodeToVisit'],
  ['function f(error) { try { JSON.parse(g); } catch (error) { g(error); } }', 'parseError'],
])('in %s, a name that says what the value is: %s', ([code, idea]) => {
  const source = new Source('a.js', code);
  const [finding] = identifyFindings('a.js', code, source, new Linter().verify(code, { rules: { 'no-shadow': 1 } }));
  const ideas = nameIdeas(source, namingFor(source, finding));
  expect([ideas[0], ideas.filter((name) => /^(inner|current)/.test(name))]).toEqual([idea, []]);
});

test('names that say nothing are told from those that do', () => {
  const names = ['innerRange', 'currentRange', 'localRangeVar', 'tokenRange', 'currentLine'];
  expect(names.filter((name) => isVague('range', name))).toEqual(names.slice(0, 3));
  const types = ['Address', 'TKey', 'T', 'MyType', 'ShipInterface', 'address', 'Adrs', 'A { }'];
  expect(types.filter((name) => !problemWithTypeName(new Source('a.ts', ''), name))).toEqual(['Address', 'TKey']);
});

test('the likeliest tasks come first, and a rule that keeps failing waits', () => {
  const task = (ruleId, complexity) => ({ ruleId, complexity });
  const failing = [1, 2, 3, 4].map((complexity) => task('no-continue', complexity));
  const tasks = [
    task('acme/new', 1),
    task('acme/seen', 5),
    ...failing,
    task('ts/no-explicit-any', 2),
    task('no-shadow', 9),
  ];
  const queue = new TaskQueue(tasks, new Set(['acme/seen']));
  const order = [];
  for (const next of queue) {
    order.push(`${next.ruleId} ${next.complexity}`);
    queue.note(next, false);
  }
  expect(order.join()).toBe(
    'no-shadow 9,ts/no-explicit-any 2,no-continue 1,no-continue 2,no-continue 3,acme/seen 5,acme/new 1,no-continue 4',
  );
});

test.for(Object.keys(WORKED_EXAMPLES))('the worked example of %s fixes it', (ruleId) => {
  const { before, after } = workedExampleFor(`acme/${ruleId}`);
  const lint = (code) => new Linter().verify(code, { rules: { [ruleId]: 1 } }).map((message) => message.ruleId);
  expect([lint(before), lint(after)]).toEqual([[ruleId], []]);
});

test('no rule has two entries, of which one would hide the other', () => {
  const names = RULES.flatMap((rule) => rule.names);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
