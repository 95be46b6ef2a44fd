// A repo may load a plugin under any prefix. ESLint's own `no-unsafe-finally` and the like have none.
const GROUPS = {
  'unused imports': ({ rule, inImport }) =>
    /(^|\/)no-unused-imports/.test(rule) || (inImport && /(^|\/)no-unused-vars$/.test(rule)),
  'explicit any': ({ rule }) => rule.endsWith('/no-explicit-any'),
  'no-unsafe-*': ({ rule }) => rule.includes('/no-unsafe-'),
  all: () => true,
};

/** The items that are left when each of `others` has cancelled one with the same key. */
function surplus(items, others, keyOf) {
  const counts = new Map();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

const listOf = ({ files }, key) =>
  files.flatMap((source) => source[key].map((item) => ({ file: source.file, ...item })));
const percent = (part, whole) => (whole === 0 ? null : Math.round((1000 * part) / whole) / 10);

function rowOf(matches, { findings, fixed, added }) {
  const count = (list) => list.filter(matches).length;
  const outside = (list) => count(list.filter(({ inComplex }) => !inComplex));
  return {
    findings: count(findings),
    fixed: count(fixed),
    percent: percent(count(fixed), count(findings)),
    outsideComplex: outside(findings),
    fixedOutside: outside(fixed),
    percentOutside: percent(outside(fixed), outside(findings)),
    added: count(added),
  };
}

function* worseFiles(before, after) {
  const earlier = new Map(before.files.map((source) => [source.file, source]));
  const linted = new Set(after.files.map(({ file }) => file));
  for (const file of earlier.keys()) if (!linted.has(file)) yield `${file} is no longer linted`;
  for (const { file, parses, disabled } of after.files) {
    const was = earlier.get(file) ?? { parses: true, disabled: 0 };
    if (was.parses && !parses) yield `${file} no longer parses`;
    if (disabled > was.disabled) yield `${file}: comments disable ${disabled - was.disabled} more findings`;
  }
}

function* worseLint(before, after) {
  for (const now of after.lint) {
    const was = before.lint.find(({ folder }) => folder === now.folder) ?? { exitCode: 0, errors: 0, warnings: 0 };
    for (const key of ['errors', 'warnings'])
      if (now[key] > was[key]) yield `lint in ${now.folder}: ${was[key]} ${key} before, ${now[key]} after`;
    // With results written, 2 means that the suppressions file counts findings which are gone.
    const hint = now.exitCode === 2 ? ' (unused suppressions)' : '';
    if (now.exitCode > was.exitCode) yield `lint in ${now.folder} now exits with ${now.exitCode}${hint}`;
  }
}

function* worseChecks(checks) {
  for (const { before, after } of checks) {
    if (before.exitCode === 0 && after.exitCode !== 0) yield `${after.command} now fails:\n${after.tail}`;
    else if (after.typeErrors > before.typeErrors)
      yield `${after.command}: ${before.typeErrors} type errors before, ${after.typeErrors} after`;
  }
}

function lintTotals({ lint }) {
  const all = (key) => lint.map((outcome) => outcome[key]);
  const sum = (key) => all(key).reduce((total, value) => total + value, 0);
  return {
    exitCode: Math.max(...all('exitCode')),
    errors: sum('errors'),
    warnings: sum('warnings'),
    seconds: Number(sum('seconds').toFixed(1)),
    megabytes: Math.max(...all('megabytes')),
  };
}

/** Findings are matched by file and rule, as in a suppressions file, so one that only moves in its file is not fixed. */
export function compare(before, after) {
  const [findings, left] = [before, after].map((side) => listOf(side, 'findings'));
  const fixed = surplus(findings, left, (finding) => JSON.stringify(finding));
  const added = surplus(left, findings, (finding) => JSON.stringify(finding));
  const lists = { findings, fixed, added };
  const rules = [...new Set([...findings, ...added].map(({ rule }) => rule))]
    .map((name) => [name, rowOf(({ rule }) => rule === name, lists)])
    .sort(([, a], [, b]) => b.findings - a.findings);
  const complex = listOf(before, 'complex');
  const changed = surplus(complex, listOf(after, 'complex'), ({ file, text }) => `${file}\0${text}`);
  const checks = before.checks.map((check, index) => ({ before: check, after: after.checks[index] }));
  return {
    rules: Object.fromEntries(rules),
    groups: Object.fromEntries(Object.entries(GROUPS).map(([name, matches]) => [name, rowOf(matches, lists)])),
    complexFunctions: { count: complex.length, changed: changed.length },
    lint: { before: lintTotals(before), after: lintTotals(after) },
    checks,
    worse: [
      ...changed.map(({ file, line }) => `${file}:${line}: a complex function changed`),
      ...added.map(({ file, rule }) => `${file}: a finding of ${rule} was added`),
      ...worseFiles(before, after),
      ...worseLint(before, after),
      ...worseChecks(checks),
    ],
  };
}
