// Sweeps the corpus with a real model and the limits lifted, and counts what becomes of the findings inside the fence
// that ESLint's fixers cannot fix. Each patch is then checked with the package's own ESLint, tsc and tests.
//   node bench/yield.js FOLDER MODEL_URL [NAME...]     (the patches stay in FOLDER/.nightmend, for reading)
import fs from 'node:fs';
import path from 'node:path';
import { FLAG_ONLY_RULES } from '../dist/src/recipes/all-rules.js';
import { checkPatch, isInsideFence, keyOf, packageIn, smallPackages, lintPackage, sweep } from './packages.js';

const [folder, baseUrl, ...given] = process.argv.slice(2);
if (!baseUrl) throw new Error('usage: node bench/yield.js FOLDER MODEL_URL [NAME...]');
const KIND_OF_TOOL = { autofix: 'recipes', recipe: 'recipes', suggestion: 'suggestions', replace_function: 'rewrites' };

function measure(name) {
  const dir = packageIn(folder, name);
  // What the model failed on before would cost nothing this time.
  fs.rmSync(path.resolve(folder, '.nightmend/cache'), { recursive: true, force: true });
  const { findings, model, patch, seconds } = sweep(folder, name, { model: { baseUrl } });
  const before = lintPackage(dir);
  const wanted = new Set(
    before.flatMap((source) =>
      source.messages
        .filter(
          (message) => !message.fix && !FLAG_ONLY_RULES.includes(message.ruleId) && isInsideFence(source, message),
        )
        .map((message) => keyOf({ ...message, file: source.file })),
    ),
  );
  const counted = findings.filter((finding) => wanted.has(keyOf(finding)));
  const row = { findings: counted.length, recipes: 0, suggestions: 0, named: 0, rewrites: 0 };
  for (const { status, tool, reason } of counted) {
    if (status === 'fixed') row[KIND_OF_TOOL[tool] ?? 'named'] += 1;
    else flagged[reason] = (flagged[reason] ?? 0) + 1;
  }
  console.error(name, row);
  return {
    ...row,
    tokens: model.promptTokens + model.completionTokens,
    seconds,
    ...checkPatch(name, dir, before, patch),
  };
}

const flagged = {};
const rows = Object.fromEntries((given.length > 0 ? given : smallPackages).map((name) => [name, measure(name)]));
const sum = (key) => Object.values(rows).reduce((total, row) => total + row[key], 0);
const fixed = sum('recipes') + sum('suggestions') + sum('named') + sum('rewrites');
console.table(rows);
console.log('flagged:', flagged);
console.log(
  `${fixed} of ${sum('findings')} fixed; ${Math.round(sum('tokens') / fixed)} tokens and ${(sum('seconds') / fixed).toFixed(1)} s a fix`,
);
const harm =
  sum('complexChanged') +
  sum('findingsAdded') +
  sum('typeErrorsAdded') +
  Object.values(rows).filter(({ tests }) => tests === 'FAIL').length;
process.exitCode = fixed >= 0.7 * sum('findings') && sum('tokens') < 1000 * fixed && harm === 0 ? 0 : 1;
