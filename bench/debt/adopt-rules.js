// Lints with more rules on top of the repo's config, each where that config loads its plugin. ESLint's `--rule` would
// throw everywhere else.
//   node adopt-rules.js ESLINT_FOLDER RULES_JSON OUTPUT FILE...
import fs from 'node:fs';
import { createRequire } from 'node:module';

const [eslintFolder, rulesJson, output, ...files] = process.argv.slice(2);
const api = createRequire(import.meta.url)(eslintFolder);
const ESLint = (await api.loadESLint?.()) ?? api.ESLint;
const plain = new ESLint();

const filesByRules = new Map();
for (const file of files) {
  if (await plain.isPathIgnored(file)) continue;
  const { plugins = {} } = await plain.calculateConfigForFile(file);
  const prefixes = Array.isArray(plugins) ? plugins : Object.keys(plugins);
  const rules = Object.entries(JSON.parse(rulesJson)).filter(
    ([rule]) => !rule.includes('/') || prefixes.some((prefix) => rule.startsWith(`${prefix}/`)),
  );
  const key = JSON.stringify(Object.fromEntries(rules));
  filesByRules.set(key, [...(filesByRules.get(key) ?? []), file]);
}

const results = [];
for (const [rules, group] of filesByRules)
  results.push(...(await new ESLint({ overrideConfig: { rules: JSON.parse(rules) } }).lintFiles(group)));
fs.writeFileSync(output, JSON.stringify(results));
