import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommitlint } from '../../src/draft/commit/commitlint.js';
import { findConvention, subjectFor, textFor } from '../../src/draft/commit/convention.js';
import { readTrailers, withTrailers } from '../../src/draft/records/trailers.js';

const SUMMARIES = ['Fix curly in src/Shop.js', 'Fix curly'];
const conventional = (rules) => JSON.stringify({ extends: ['@commitlint/config-conventional'], rules });

test.for([
  [[], 'Fix curly in src/Shop.js'],
  [['Add a cart', 'fix: one', 'Drop the cart'], 'Fix curly in src/Shop.js'],
  [['add a cart', 'drop the cart'], 'fix curly in src/Shop.js'],
  [['feat(cart)!: add it', 'Initial commit', 'v1.2.0'], 'chore(lint): fix curly in src/Shop.js'],
  [['Fix: The cart', 'Docs: The shop'], 'Chore(lint): Fix curly in src/Shop.js'],
  [['cart: add it', 'net/http: retry'], 'lint: fix curly in src/Shop.js'],
  [['✨ Add a cart', '♻️ Tidy it'], '🚨 Fix curly in src/Shop.js'],
  [[':bug: fix: the cart'], ':rotating_light: chore(lint): fix curly in src/Shop.js'],
])('after %j comes %j', ([history, subject]) => {
  expect(subjectFor(findConvention(undefined, undefined, history), SUMMARIES)).toBe(subject);
});

test.for([
  ['.commitlintrc.json', `\uFEFF${conventional({})}`, 'chore(lint): fix curly in src/Shop.js'],
  ['.commitlintrc', conventional({ 'header-max-length': [2, 'always', 30] }), 'chore(lint): fix curly'],
  ['.commitlintrc', conventional({ 'subject-case': [2, 'always', 'lower-case'] }), 'chore(lint): fix curly'],
  ['.commitlintrc', conventional({ 'scope-enum': [2, 'always', ['api']] }), 'chore: fix curly in src/Shop.js'],
  [
    '.commitlintrc',
    conventional({ 'scope-case': [2, 'always', 'upper-case'] }),
    'chore(LINT): fix curly in src/Shop.js',
  ],
  ['.commitlintrc.yml', "extends: '@commitlint/config-angular'\r\n", 'refactor(lint): fix curly in src/Shop.js'],
  ['package.json', '{ "commitlint": { "extends": ["@acme"] } }', 'chore: fix curly in src/Shop.js'],
  ['package.json', '{}', 'Fix curly in src/Shop.js'],
  ['commitlint.config.js', 'module.exports = {', 'Fix curly in src/Shop.js'],
  [
    'commitlint.config.cjs',
    "const types = ['feat', 'fix']; module.exports = { rules: { 'type-enum': [2, 'always', [...types]], 'subject-case': () => [2, 'always', 'sentence-case'] } };",
    'fix(lint): Fix curly in src/Shop.js',
  ],
  [
    'commitlint.config.ts',
    "const config: UserConfig = { extends: ['@commitlint/config-conventional'], rules: { 'scope-enum': [Severity.Error, 'always', readScopes()], 'scope-empty': [2, 'never'], 'subject-full-stop': [Severity.Disabled, 'always'] } }; export default config;",
    'chore(web): fix curly in src/Shop.js',
  ],
])('%s with %s gives %j', async ([file, text, subject]) => {
  const history = ['Add a cart', 'Drop it', 'fix(web): a page'];
  expect(subjectFor(findConvention(undefined, await parseCommitlint(file, text), history), SUMMARIES)).toBe(subject);
});

test.for([
  ['style: {summary} [skip ci]', 'style: fix curly in src/Shop.js [skip ci]'],
  ['SHOP-12 {summary}', 'SHOP-12 Fix curly in src/Shop.js'],
])('the template %j gives %j', ([template, subject]) => {
  expect(subjectFor(findConvention(template, undefined, ['Add a cart']), SUMMARIES)).toBe(subject);
});

test('a message keeps to any line length, reads back whole, and is ours only with its own sign-off', () => {
  const change = { tree: 't', parents: ['p'], blobs: ['1', '2', '3'].map((n) => ({ path: n, before: n.repeat(40) })) };
  const property = (file, lineLength, count) => {
    const place = { file, files: [file], line: 1, ruleId: 'curly', function: 'f', ids: ['a'.repeat(12)] };
    const fix = { ...place, kind: 'body', by: 'eslint', tool: 'eslint', evidence: 'identical' };
    const trailers = { base: 'b'.repeat(40), round: 1, fixes: [fix], withdrawn: Array(count).fill('c'.repeat(12)) };
    const convention = { ...findConvention(undefined, undefined, []), headerLength: 50, lineLength };
    const text = textFor(convention, [`Fix ${'x'.repeat(count * 9)}`, 'Fix'], 'A fix. '.repeat(count));
    const message = withTrailers(change, text, trailers, { convention, signOff: 'A <a@b>' });

    expect(message.split('\n').filter((line) => line.length > lineLength || line.endsWith(' '))).toEqual([]);
    expect(readTrailers({ ...change, message })).toMatchObject({ ...trailers, isOurs: true });
    for (const changed of [message.replace('A <a@b>', 'B <b@b>'), `${message}Signed-off-by: B <b@b>\n`])
      expect(readTrailers({ ...change, message: changed }).isOurs).toBe(false);
  };
  const inputs = [fc.string({ unit: 'grapheme' }), fc.integer({ min: 60, max: 120 }), fc.integer({ min: 1, max: 20 })];
  fc.assert(fc.property(...inputs, property), { seed: 1 });
});
