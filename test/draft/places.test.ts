import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlaceTracker } from '../../src/draft/declines/places.js';
import { readCheckout } from '../../src/git/checkout.js';
import { Clone } from '../../src/git/clone.js';
import { counterpart, outlineOf, partAround, possiblePlaces } from '../../src/syntax/follow.js';
import { Source } from '../../src/syntax/source.js';
import { DiskCache } from '../../src/system/disk-cache.js';
import { commitFiles, git, scratch } from '../support/git.js';

// `»` marks the place in the first version, and where it is expected in the last.
const fn = (name, mark = '', result = 'next') =>
  `function ${name}(item) {\n  ${mark}let next = item + 1;\n  return ${result};\n}\n`;
const arrow = (mark = '', result = 'next') => `(item) => {\n  ${mark}let next = item + 1;\n  return ${result};\n}`;
const map = (...args) => `list.map(${arrow(...args)});\n`;
const other = 'export const settings = { colour: "red", size: 12, shape: "round" };\n';

const HISTORIES = {
  'a look-alike above that differs only at its end': [map('»'), map('', 'next * 2') + map('»')],
  'an equal callback above, told by its neighbours': [other + map('»'), map() + other + map('»')],
  'an equal callback above, told by its comment': [`// Old.\n${map('»')}`, `// New.\n${map()}// Old.\n${map('»')}`],
  'a longer call chain': [map('»'), `list.map(${arrow('»')}).map(${arrow()});\n`],
  'swapped look-alikes': [fn('one', '»') + fn('two'), fn('two') + fn('one', '»')],
  'a rename, then a new function under the old name': [fn('one', '»'), fn('uno'), fn('one') + fn('uno', '»')],
  'a function that becomes an arrow': [fn('one', '»'), `export const one = ${arrow('»')};\n`],
  'a new block around it': [fn('one', '»'), 'function one(item) {\n  try {\n»let next = item + 1;\n} finally {}\n}\n'],
  'other layout and line ends': [fn('one', '»'), `\uFEFF${fn('one', '»').replaceAll('\n  ', '\r\n\t')}`],
  'a version that does not parse': [fn('one', '»'), 'function (', other + fn('one', '»')],
  'a fix and its revert': ['const a = f(b as »any);\n', 'const a = f(b);\n', 'const a = f(b as »any);\n'],
  'a deletion and its revert': [other + fn('one', '»'), other, other + fn('one', '»')],
  'a deletion, and a look-alike later': [other + fn('one', '»'), other, other + fn('two')],
  'a deleted name, whose neighbour takes its offset': ["import { »a, b } from 'x';\n", "import { b } from 'x';\n"],
  'a move to another file, with a new name': [other + fn('one', '»'), { 'a.ts': other, 'b.ts': fn('uno', '»') }],
  'a move, while a look-alike takes its place': [fn('one', '»'), { 'a.ts': fn('two'), 'b.ts': fn('one', '»') }],
  'a copy': [fn('one', '»'), { 'a.ts': other + fn('one', '»'), 'b.ts': fn('one') }],
  'a moved file that is mostly new': [
    fn('one', '»'),
    { 'a.ts': null, 'ü b.ts': `${'run();\n'.repeat(30)}${fn('uno', '»')}` },
  ],
};

test.for(Object.entries(HISTORIES))('a place is followed past %s', async ([, history]) => {
  const dir = scratch();
  git(dir, 'init', '--quiet');
  const clone = await Clone.open(dir, await readCheckout(dir));
  const versions = history.map((version) =>
    Object.entries(typeof version === 'string' ? { 'a.ts': version } : version),
  );
  const commits = versions.map((files) =>
    commitFiles(dir, Object.fromEntries(files.map(([file, text]) => [file, text && text.replace('»', '')]))),
  );
  const [from, to] = [versions[0], versions.at(-1)].map((files) => {
    const [file, text] = files.find(([, marked]) => marked?.includes('»')) ?? [];
    return file && { file, offset: text.replace(/\r|\uFEFF/g, '').indexOf('»') };
  });

  const tracker = new PlaceTracker(clone, new DiskCache(), commits.at(-1), commits.at(-1));
  const found = await tracker.locate({ commit: commits[0], ...from });

  expect(found && { file: found.file, offset: found.start }).toEqual(to);
});

test('among equal callbacks, a statement keeps its position whichever of them are fixed', () => {
  const statementsOf = (fixes) => {
    const text = fixes.map((isFixed) => (isFixed ? map().replace('let', 'const') : map())).join('');
    const outline = outlineOf(new Source('a.js', text));
    const parts = [...text.matchAll(/let|const/g)].map(({ index }) =>
      partAround(outline, { start: index, end: index + 1 }),
    );
    return { outline, parts };
  };
  const property = fc.property(
    fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 1, maxLength: 6 }),
    (rows) => {
      const before = statementsOf(rows.map(([early]) => early));
      const after = statementsOf(rows.map(([early, late]) => early || late));
      const positions = before.parts.map((part) =>
        after.parts.indexOf(counterpart(part, before.outline, after.outline)),
      );
      expect(positions).toEqual(rows.map((_, index) => index));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a word may be in a new statement only once its own statement has changed', () => {
  const version = (text) => ({ text, outline: outlineOf(new Source('a.ts', text)) });
  const [first, second] = ['show(one().label);\n', 'show(two().label);\n'];
  const placesIn = (text) => possiblePlaces(version(first), first.indexOf('label'), version(text));
  expect([placesIn(first + second), placesIn(second)]).toEqual([[], [second.indexOf('label')]]);
});
