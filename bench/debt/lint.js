import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { filesIn, SUPPRESSIONS } from './checkout.js';
import { run } from './run.js';
import { readSyntax, startsIn } from './syntax.js';

const SOURCE = /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$/;
const CONFIG = /^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/;

/** Groups the source files by the folder that ESLint is run in: the nearest with a config or a suppressions file. */
function lintFolders({ dir, root }) {
  const holds = (folder, pattern) => fs.readdirSync(folder).some((name) => pattern.test(name));
  const nearest = (folder, ...patterns) => {
    if (patterns.some((pattern) => holds(folder, pattern))) return folder;
    return folder === root ? undefined : nearest(path.dirname(folder), ...patterns);
  };
  const groups = new Map();
  for (const file of filesIn(dir).filter((name) => SOURCE.test(name))) {
    if (!nearest(path.dirname(file), CONFIG)) continue;
    const folder = nearest(path.dirname(file), CONFIG, SUPPRESSIONS);
    if (!groups.has(folder)) groups.set(folder, []);
    groups.get(folder).push(`./${path.relative(folder, file)}`);
  }
  if (groups.size === 0) throw new Error(`No source file in ${dir} has an ESLint config file.`);
  return groups;
}

function eslintOf(folder) {
  try {
    return path.dirname(createRequire(path.join(folder, 'package.json')).resolve('eslint/package.json'));
  } catch {
    throw new Error(`ESLint is not installed for ${folder}. Install the repo's dependencies first.`);
  }
}

/** Runs a script that writes ESLint's JSON to the file that `argsFor` is given. */
async function lintIn(folder, argsFor) {
  console.error(`lint: ${folder}`);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-debt-lint-'));
  const output = path.join(scratch, 'results.json');
  try {
    const { exitCode, seconds, megabytes, stderr } = await run(process.execPath, argsFor(output), { cwd: folder });
    if (!fs.existsSync(output)) throw new Error(`ESLint failed in ${folder}.\n${stderr}`);
    const results = JSON.parse(fs.readFileSync(output, 'utf8')).filter(
      ({ messages }) => !messages[0]?.message.startsWith('File ignored'),
    );
    return { results, exitCode, seconds, megabytes };
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

function describeFile(root, { filePath, messages, suppressedMessages = [] }) {
  const { complex, imports } = readSyntax(filePath, fs.readFileSync(filePath, 'utf8'));
  // ESLint marks what a suppressions file hides as "file", and what a comment hides as "directive".
  const listed = suppressedMessages.filter(({ suppressions }) => suppressions.every(({ kind }) => kind === 'file'));
  return {
    file: path.relative(root, filePath),
    parses: !messages.some(({ fatal }) => fatal),
    disabled: suppressedMessages.length - listed.length,
    complex: complex.map(({ loc, text }) => ({ line: loc.start.line, text })),
    findings: [...messages, ...listed]
      .filter(({ ruleId }) => ruleId)
      .map((message) => ({
        rule: message.ruleId,
        inComplex: startsIn(complex, message),
        inImport: startsIn(imports, message),
      })),
  };
}

/** The repo's ESLint command with its suppressions. The same run tells which findings those hide. */
export async function lintAsRepoDoes(checkout) {
  const files = [];
  const runs = [];
  for (const [folder, names] of lintFolders(checkout)) {
    const suppressions = fs.readdirSync(folder).find((name) => SUPPRESSIONS.test(name));
    const moved = suppressions && suppressions !== 'eslint-suppressions.json';
    const { results, ...outcome } = await lintIn(folder, (output) => [
      path.join(eslintOf(folder), 'bin/eslint.js'),
      '--format=json',
      `--output-file=${output}`,
      ...(moved ? [`--suppressions-location=${suppressions}`] : []),
      ...names,
    ]);
    const sum = (key) => results.reduce((total, result) => total + result[key], 0);
    const name = path.relative(checkout.root, folder) || '.';
    runs.push({ folder: name, ...outcome, errors: sum('errorCount'), warnings: sum('warningCount') });
    files.push(...results.map((result) => describeFile(checkout.root, result)));
  }
  return { files, runs };
}

export async function lintWithRules(checkout, rules) {
  const script = path.join(import.meta.dirname, 'adopt-rules.js');
  const files = [];
  for (const [folder, names] of lintFolders(checkout)) {
    const { results } = await lintIn(folder, (output) => [
      script,
      eslintOf(folder),
      JSON.stringify(rules),
      output,
      ...names,
    ]);
    files.push(...results.map((result) => describeFile(checkout.root, result)));
  }
  return files;
}
