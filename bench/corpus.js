// Sweeps the corpus without a model and with the limits lifted, and counts how many of ESLint's autofixes are made.
//   node bench/corpus.js FOLDER [NAME...]     (FOLDER keeps the repos for the next run)
import { Source } from '../dist/src/syntax/source.js';
import { sortedCounts } from '../test/support/eslint-counts.js';
import { checkPatch, isInsideFence, keyOf, packageIn, smallPackages, surplus, lintPackage, sweep } from './packages.js';

const [folder, ...given] = process.argv.slice(2);
if (!folder) throw new Error('usage: node bench/corpus.js FOLDER [NAME...]');

function measure(name) {
  const dir = packageIn(folder, name);
  const { findings, patch } = sweep(folder, name, {}, '--no-model');
  const before = lintPackage(dir);
  const fixed = new Map(
    findings.filter(({ status }) => status === 'fixed').map((finding) => [keyOf(finding), finding]),
  );
  const fixable = before.flatMap((source) =>
    source.messages
      .filter((message) => message.fix && isInsideFence(source, message))
      .map((message) => keyOf({ ...message, file: source.file })),
  );
  return {
    functions: before.flatMap(({ counts }) => counts).length,
    miscounted: before.reduce(
      (sum, { file, text, counts }) =>
        sum + surplus(sortedCounts(counts), sortedCounts(new Source(file, text).measured)),
      0,
    ),
    autofixable: fixable.length,
    fixed: fixable.filter((key) => fixed.has(key)).length,
    identicalOrCompared: fixable.filter((key) => fixed.has(key) && fixed.get(key).evidence !== 'checked').length,
    ...checkPatch(name, dir, before, patch),
  };
}

const rows = Object.fromEntries((given.length > 0 ? given : smallPackages).map((name) => [name, measure(name)]));
console.table(rows);
const holds = (row) =>
  row.fixed >= 0.9 * row.autofixable &&
  row.tests !== 'FAIL' &&
  row.miscounted + row.complexChanged + row.findingsAdded + row.typeErrorsAdded === 0;
process.exitCode = Object.values(rows).every(holds) ? 0 : 1;
