// Sweeps published packages with ESLint's fixers alone and the limits lifted, then checks each patch
// with the package's own ESLint, tsc and tests, which share no code with the judge.
//   node bench/corpus.js FOLDER [NAME...]     (FOLDER keeps the repos for the next run)
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Source } from '../dist/src/lint/source.js';
import { eslintCounts, sortedCounts } from '../test/support/eslint-counts.js';

const THRESHOLD = 10;
const corpus = JSON.parse(fs.readFileSync(new URL('corpus.json', import.meta.url), 'utf8'));
const [folder, ...given] = process.argv.slice(2);
if (!folder) throw new Error('usage: node bench/corpus.js FOLDER [NAME...]');
const own = (file) => path.join(import.meta.dirname, file);
const run = (cwd, command, ...args) => spawnSync(command, args, { cwd, encoding: 'utf8', maxBuffer: 1e9 });

/** Every linted file with its text, ESLint's messages and ESLint's own complexity counts. */
function survey(dir) {
  return JSON.parse(run(dir, 'npx', 'eslint', '--format=json', '.').stdout).map(({ filePath, messages }) => {
    const text = fs.readFileSync(filePath, 'utf8');
    return {
      file: path.relative(dir, filePath),
      text,
      messages: messages.filter(({ ruleId }) => ruleId),
      counts: eslintCounts(filePath, text),
    };
  });
}

function isInsideFence({ text, counts }, { line, column }) {
  const offset = text.split('\n', line - 1).reduce((sum, row) => sum + row.length + 1, 0) + column - 1;
  const around = counts.filter(({ start, end }) => start <= offset && offset < end);
  return around.length > 0 && around.every(({ complexity }) => complexity < THRESHOLD);
}

function surplus(items, others) {
  const left = [...others];
  return items.filter((item) => !left.includes(item) || !left.splice(left.indexOf(item), 1)).length;
}

const typeErrors = (dir) =>
  fs.existsSync(`${dir}/tsconfig.json`) ? (run(dir, 'npx', 'tsc').stdout.match(/error TS/g) ?? []).length : 0;
const rulesOf = (files) => files.flatMap(({ file, messages }) => messages.map(({ ruleId }) => `${file} ${ruleId}`));
const complexOf = (files) =>
  files.flatMap(({ text, counts }) =>
    counts.filter(({ complexity }) => complexity >= THRESHOLD).map(({ start, end }) => text.slice(start, end)),
  );

function measure(name) {
  const dir = path.resolve(folder, name);
  if (!fs.existsSync(dir)) execFileSync(process.execPath, [own('make-repo.js'), name, dir], { stdio: 'inherit' });
  const home = path.resolve(folder, '.nightmend');
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(
    `${home}/config.json`,
    JSON.stringify({ limits: { changedLinesPerNight: null, changedLinesPerDraft: null, minutes: null } }),
  );
  const flags = ['--all', '--dry-run', '--no-model', '--json', '--patch', `${home}/${name}.patch`];
  const options = { env: { ...process.env, NIGHTMEND_HOME: home }, maxBuffer: 1e9, stdio: 'pipe' };
  const { findings } = JSON.parse(
    execFileSync(process.execPath, [own('../dist/src/cli/main.js'), 'run', dir, ...flags], options),
  );

  const [before, errorsBefore] = [survey(dir), typeErrors(dir)];
  const fixed = new Set(
    findings
      .filter(({ status }) => status === 'fixed')
      .map(({ file, line, column, ruleId }) => `${file}:${line}:${column} ${ruleId}`),
  );
  const fixable = before.flatMap((source) =>
    source.messages
      .filter((message) => message.fix && isInsideFence(source, message))
      .map(({ line, column, ruleId }) => `${source.file}:${line}:${column} ${ruleId}`),
  );
  execFileSync('git', ['apply', `${home}/${name}.patch`], { cwd: dir });
  try {
    const after = survey(dir);
    return {
      functions: before.flatMap(({ counts }) => counts).length,
      miscounted: before.reduce(
        (sum, { file, text, counts }) =>
          sum + surplus(sortedCounts(counts), sortedCounts(new Source(file, text).measured)),
        0,
      ),
      autofixable: fixable.length,
      fixed: fixable.filter((key) => fixed.has(key)).length,
      complexChanged: surplus(complexOf(before), complexOf(after)),
      findingsAdded: surplus(rulesOf(after), rulesOf(before)),
      typeErrorsAdded: Math.max(typeErrors(dir) - errorsBefore, 0),
      tests: corpus[name].test ? (run(dir, 'npm', 'test').status === 0 ? 'pass' : 'FAIL') : 'none',
    };
  } finally {
    execFileSync('git', ['checkout', '--quiet', '.'], { cwd: dir });
  }
}

const names = given.length > 0 ? given : Object.keys(corpus).filter((name) => name !== 'three');
const rows = Object.fromEntries(names.map((name) => [name, measure(name)]));
console.table(rows);
const holds = (row) =>
  row.fixed >= 0.9 * row.autofixable &&
  row.tests !== 'FAIL' &&
  row.miscounted + row.complexChanged + row.findingsAdded + row.typeErrorsAdded === 0;
process.exitCode = Object.values(rows).every(holds) ? 0 : 1;
