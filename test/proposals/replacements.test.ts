import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRepoFile } from '../../src/config/settings.js';
import { generalise } from '../../src/proposals/replacements/generalise.js';
import { editsOfReplacement } from '../../src/proposals/replacements/match.js';
import { applyEdits } from '../../src/syntax/edits.js';
import { detectStyle } from '../../src/syntax/file-style.js';
import { Source } from '../../src/syntax/source.js';
import { testUnderProposals } from '../support/proposals.js';
import { BRANCHES, typedEslintConfig } from '../support/typed-project.js';

/** The flagged code stands between ‹ and ›. */
function siteIn(marked) {
  const source = new Source('src/a.tsx', marked.replace(/[‹›]/g, ''));
  return { source, site: { start: marked.indexOf('‹'), end: marked.indexOf('›') - 1, ruleId: 'ban' } };
}

function replaced(marked, replacement) {
  const { source, site } = siteIn(marked);
  return applyEdits(source.text, editsOfReplacement({ source, style: detectStyle(source) }, site, replacement));
}

function learn(marked, after) {
  const { source, site } = siteIn(marked);
  return generalise(source, new Source(source.file, after), site);
}

// prettier-ignore
test.for([
  ['an operand gets its parentheses', '!‹len(a ?? b)›;', 'len($A)', '$A.length > 0', '!((a ?? b).length > 0);'],
  ['comments within a hole stay', '‹log›(a, /* why */ b);', 'log($$$A)', "info('x', $$$A)", "info('x', a, /* why */ b);"],
  ['an empty list takes its comma', '‹log›(); "a";', 'log($$$A)', "info('x', $$$A)", 'info("x"); "a";'],
  ['quotes do not matter', '‹note({ type: "error", text })›;', "note({ type: 'error', $A })", 'fail($A)', 'fail(text);'],
  ['another operator does not match', '‹a + b›;', '$A in $B', 'has($B, $A)', 'a + b;'],
  ['code with more than the pattern does not match', '‹if (a) b(); else c();›', 'if ($A) $B', 'when($A)', 'if (a) b(); else c();'],
  ['only the flagged code changes', 'log(1); ‹log›(2);', 'log($A)', 'info($A)', 'log(1); info(2);'],
])('%s', ([, marked, pattern, rewrite, expected]) => {
  expect(replaced(marked, { pattern, rewrite })).toBe(expected);
});

// prettier-ignore
test.for([
  ['an operator', "f(‹'k' in v›);", "f(has(v, 'k'));", 'if (‹key in a.b›) {}', 'if (has(a.b, key)) {}'],
  ['a callee', '‹console.log›(a);', 'logger.info(a);', '‹console.log›(1, 2);', 'logger.info(1, 2);'],
  ['an options object', "‹notify›({ type: 'error', text: why });", 'toast.error(why);', "‹notify›({ type: 'error', text: `a${b}` });", 'toast.error(`a${b}`);'],
  ['a class name', '<a className=‹"p-1 text-[10px]"› />;', '<a className="p-1 text-xs" />;', 'x = ‹`text-[10px] ${y}`›;', 'x = `text-xs ${y}`;'],
  ['a method', 'a.‹trimLeft›();', 'a.trimStart();', 'b?.‹trimLeft›();', 'b?.trimStart();'],
  ['an element', '<p>‹<button className="btn" onClick={a}>›Go</button></p>;', '<p><Button onClick={a}>Go</Button></p>;', '‹<button id="x" className="btn">›\n  A <b />\n</button>;', '<Button id="x">\n  A <b />\n</Button>;'],
  ['a renamed attribute', '<A ‹label="Hi"› b />;', '<A text="Hi" b />;', '<A c={1} ‹label="Yo"› />;', '<A c={1} text="Yo" />;'],
  ['beside other edits', 'function f() {\n  one();\n  ‹old›(1);\n  two();\n}', "import { now } from './now';\nfunction f() {\n  uno();\n  now(1, true);\n  two();\n}", '‹old›(2);', 'now(2, true);'],
])('one example teaches %s', ([, example, fixed, other, expected]) => {
  expect(replaced(other, learn(example, fixed)[0])).toBe(expected);
});

test.for([
  ['a deletion', 'one();\n‹old(1)›;\ntwo();', 'one();\ntwo();'],
  ['a disable comment', 'one();\n‹old(1)›;', 'one();\n// eslint-disable-next-line\nold(1);'],
  ['an edit that takes two statements', 'one();\n‹old(1)›;', 'one();\nopen(1);\nclose();'],
])('%s teaches nothing', ([, example, fixed]) => expect(learn(example, fixed)).toEqual([]));

test.for(['ts', 'mts', 'tsx', 'js', 'cjs'])('an example in a .%s file teaches the same', (extension) => {
  const [before, after] = ['one();\nold(a);', 'one();\nnow(a, 1);'].map((text) => new Source(`a.${extension}`, text));
  expect(generalise(before, after, { ruleId: 'ban', start: 7, end: 13 })).toMatchObject([{ rewrite: 'now($A, 1)' }]);
});

test('an example gives its imports from the root, and never its own words', () => {
  expect(
    learn('‹<img src={a} />›;', 'import { Image } from "../ui/image";\n<Image src={a} alt="Our logo" />;'),
  ).toEqual([
    {
      rule: 'ban',
      pattern: '<img $$$PROPS1 />',
      rewrite: '<Image $$$PROPS1 alt="$WORDS" />',
      import: "import { Image } from './ui/image'",
    },
  ]);
});

test('what is learned from an example makes that very edit', () => {
  const value = fc.constantFrom('a', 'b.c', "'text'", '1', 'f(x)', 'a + 1', '[a]', '() => 1');
  const call = (name) => fc.array(value, { maxLength: 3 }).map((values) => `${name}(${values.join(', ')})`);
  const property = fc.property(call('old'), call('api.now'), (was, is) => {
    expect(replaced(`use(‹${was}›);`, learn(`use(‹${was}›);`, `use(${is});`)[0])).toBe(`use(${is});`);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.for([
  [{ pattern: 'log(', rewrite: 'a' }, 'The pattern "log(" does not parse'],
  [{ pattern: 'a; b', rewrite: 'a' }, 'is not one expression or statement'],
  [{ pattern: 'log($A)', rewrite: 'info($B)' }, 'has no $B'],
  [{ pattern: 'a', text: 'a', rewrite: 'b' }, 'either "pattern" or "text"'],
  [{ text: 'a', rewrite: 'b', import: './b' }, 'is not an import statement'],
  [{ patern: 'a', rewrite: 'b' }, 'Did you mean "pattern"?'],
])('the config refuses %j', ([entry, message]) => {
  expect(() => parseRepoFile(JSON.stringify({ replacements: [{ rule: 'ban', ...entry }] }), 'a.json')).toThrow(message);
});

const BANS = ["BinaryExpression[operator='in']", "CallExpression[callee.name='old']", 'Literal[value=/10px/]'];
const changes = { effect: 'changes' };

// prettier-ignore
const night = testUnderProposals([
  ['a relative import is added once', `«→import { has } from '../lib/has';\n\n»export const f = (v: object) => [«'a' in v→has(v, 'a')», «'b' in v→has(v, 'b')»];`, { ...changes, file: 'deep/*.ts' }],
  ['an import that is left unused goes', `import { «old→now» } from "./lib/has";\nexport const f = () => [«old→now»(1), «old→now»(2)];`, changes],
  ['a site that does not compile', "export const f = (v: { a: 1 } | { b: 1 }) => ('a' in v ? v.a : 0);", { left: /^adds-type-error: .*'a' does not exist/ }],
  ['a name that the file has for something else', "export const f = (has: object) => 'a' in has;", { left: /uses the name has for something else/ }],
  ['a comment that would be lost', "export const f = (v: object) => 'a' /* why */ in v;", { left: /drops the comment/ }],
  ['a piece of text', "export const f = () => 'a «text-[10px]→text-xs» b';", changes],
  ['outside functions', "export const size = 'text-[10px]';", { left: /^module-level/ }],
  ['a complex function', `export function f(n: number) { ${BRANCHES} return 'text-[10px]'; }`, { left: /^too-complex/ }],
], {
  files: {
    'eslint.config.mjs': typedEslintConfig({ 'no-restricted-syntax': ['error', ...BANS] }, { more: "{ ignores: ['*.mjs'] }" }),
    'lib/has.ts': 'export const has = (v: object, key: string) => Object.hasOwn(v, key);\nexport const old = String;\nexport const now = String;\n',
    'nightmend.config.json': {
      replacements: [
        { rule: 'no-restricted-syntax', pattern: '$K in $V', rewrite: 'has($V, $K)', import: "import { has } from './lib/has'" },
        { rule: 'no-restricted-syntax', pattern: 'old($A)', rewrite: 'now($A)', import: "import { now } from './lib/has'" },
        { rule: 'no-restricted-syntax', text: 'text-[10px]', rewrite: 'text-xs' },
        { rule: 'no-restricted-syntax', pattern: 'never($A)', rewrite: '$A' },
      ],
    },
  },
});

test('a replacement that matches nothing gets a note', async () => {
  expect((await night()).notes.filter((note) => note.includes('matched nothing'))).toEqual([
    expect.stringContaining('"never($A)"'),
  ]);
});
