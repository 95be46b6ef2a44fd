// The corpus as repos, and checks of a patch by each package's own ESLint, tsc and tests, which share no code with the judge.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { eslintCounts } from '../test/support/eslint-counts.js';

const THRESHOLD = 10;
export const corpus = JSON.parse(fs.readFileSync(new URL('corpus.json', import.meta.url), 'utf8'));
export const smallPackages = Object.keys(corpus).filter((name) => name !== 'three');
export const CLI = path.join(import.meta.dirname, '../dist/src/cli/main.js');
export const LIFTED = { changedLinesPerNight: null, changedLinesPerDraft: null, minutes: null };

const run = (cwd, command, ...args) => spawnSync(command, args, { cwd, encoding: 'utf8', maxBuffer: 1e9 });
export const keyOf = ({ file, line, column, ruleId }) => `${file}:${line}:${column} ${ruleId}`;

/** FOLDER keeps the repo for the next run. */
export function packageIn(folder, name) {
  const dir = path.resolve(folder, name);
  if (!fs.existsSync(dir))
    execFileSync(process.execPath, [path.join(import.meta.dirname, 'make-repo.js'), name, dir], { stdio: 'inherit' });
  return dir;
}

/** A dry run over every file, with the limits lifted. */
export function sweep(folder, name, config, ...more) {
  const home = path.resolve(folder, '.nightmend');
  const patch = path.join(home, `${name}.patch`);
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(`${home}/config.json`, JSON.stringify({ limits: LIFTED, ...config }));
  const flags = ['--all', '--dry-run', '--json', '--patch', patch, ...more];
  const options = { env: { ...process.env, NIGHTMEND_HOME: home }, maxBuffer: 1e9, stdio: 'pipe' };
  const began = Date.now();
  const result = JSON.parse(
    execFileSync(process.execPath, [CLI, 'run', path.resolve(folder, name), ...flags], options),
  );
  return { ...result, patch, seconds: Math.round((Date.now() - began) / 1000) };
}

/** Every linted file with its text, ESLint's messages and ESLint's own complexity counts. */
export function lintPackage(dir) {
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

export function isInsideFence({ text, counts }, { line, column }) {
  const offset = text.split('\n', line - 1).reduce((sum, row) => sum + row.length + 1, 0) + column - 1;
  const around = counts.filter(({ start, end }) => start <= offset && offset < end);
  return around.length > 0 && around.every(({ complexity }) => complexity < THRESHOLD);
}

export function surplus(items, others) {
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

export function checkPatch(name, dir, before, patch) {
  const errorsBefore = typeErrors(dir);
  execFileSync('git', ['apply', '--allow-empty', patch], { cwd: dir });
  try {
    const after = lintPackage(dir);
    return {
      complexChanged: surplus(complexOf(before), complexOf(after)),
      findingsAdded: surplus(rulesOf(after), rulesOf(before)),
      typeErrorsAdded: Math.max(typeErrors(dir) - errorsBefore, 0),
      tests: corpus[name].test ? (run(dir, 'npm', 'test').status === 0 ? 'pass' : 'FAIL') : 'none',
    };
  } finally {
    execFileSync('git', ['checkout', '--quiet', '.'], { cwd: dir });
  }
}
