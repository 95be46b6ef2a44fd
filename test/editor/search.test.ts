import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutIntoPieces } from '../../src/search/chunks.js';
import { writeFiles } from '../support/git.js';
import { connectEditor } from '../support/mcp.js';
import { startModel } from '../support/model.js';
import { createCheckout, fixable } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const FILES = {
  'cart.js': 'export function totalPrice(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n',
  'time.js': 'export function sleep(ms) {\n  return new Promise((resolve) => setTimeout(resolve, ms));\n}\n',
  'mail.js': "export function isEmail(text) {\n  return text.includes('@');\n}\n",
};
const ids = ({ results }) => results.map(({ id }) => id);

test('text search needs no set-up, follows edits, and pages', async () => {
  const repo = createCheckout(FILES);
  const { call } = await connectEditor(repo);
  expect(ids(await call('search_codebase', { query: 'the total of prices' }))).toEqual(['cart.js#totalPrice']);
  writeFiles(repo.dir, {
    'cart.js': null,
    'many.js': Array.from({ length: 20 }, (_, index) => fixable(`totalPrice${index}`)).join(''),
  });
  const pages = [
    await call('search_codebase', { query: 'totalPrice' }),
    await call('search_codebase', { query: 'totalPrice', offset: 12 }),
  ];
  expect([pages[0].next, new Set(pages.flatMap(ids)).size]).toEqual([expect.stringContaining('offset 12'), 20]);
});

slowTest(
  'only what changed is embedded again, after a restart too, and a failing model leaves text search',
  async () => {
    const embedded = [];
    const embed = (text) => (embedded.push(text), [Number(/sleep|pause/.test(text)), 0.1]);
    const { baseUrl } = await startModel(undefined, { embed });
    const repo = createCheckout(FILES, { model: { embedding: { baseUrl, name: 'scripted' } } });
    const search = async () => (await connectEditor(repo)).call('search_codebase', { query: 'pause a while' });
    expect(ids(await search())[0]).toBe('time.js#sleep');

    embedded.length = 0;
    writeFiles(repo.dir, { 'time.js': fixable('later') + FILES['time.js'] });
    expect((await search()).how).toBe('semantic');
    expect(embedded).toEqual(['probe', expect.stringMatching(/^later /), 'pause a while']);

    repo.config.model.embedding.baseUrl = (await startModel(undefined)).baseUrl;
    expect(await search()).toMatchObject({ how: 'text', note: expect.stringContaining('The embedding model failed') });
  },
);

test.runIf(process.env.OLLAMA_URL)('a real embedding model finds a function by what it does', async () => {
  const repo = createCheckout(FILES, { model: { embedding: { baseUrl: process.env.OLLAMA_URL, name: 'all-minilm' } } });
  const found = await (await connectEditor(repo)).call('search_codebase', { query: 'wait for some seconds' });
  expect([found.how, ids(found)[0]]).toEqual(['semantic', 'time.js#sleep']);
});

test('every line with a word lies in exactly one piece', () => {
  const part = fc.constantFrom(
    '// note\n',
    '\n',
    'run();\n',
    'f(() => 1); g(() => {\n2;\n});\n',
    '{ function a() {} function b() {} }\n',
    `(() => {\n${'f(() => 1);\n'.repeat(130)}})();\n`,
  );
  const covers = (parts) => {
    const pieces = cutIntoPieces('a.js', parts.join(''));
    const lines = parts.join('').split('\n');
    return lines.every(
      (text, line) => !/\w/.test(text) || pieces.filter(({ from, to }) => from <= line && line < to).length === 1,
    );
  };
  expect(fc.check(fc.property(fc.array(part), covers), { seed: 1, numRuns: 60 }).counterexample).toBeNull();
});
