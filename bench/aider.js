// Gives nightmend and `aider --lint` the same 20 seeded findings and the same model. Each finding gets a repo of its
// own, with its one file and its one rule. It takes about an hour, so an interrupted run goes on where it stopped.
//   node bench/aider.js FOLDER MODEL_URL MODEL AIDER     (AIDER: the command from `pip install aider-chat`)
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { text as readBody } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { ESLint } from 'eslint';
import { FLAG_ONLY_RULES } from '../dist/src/recipes/all-rules.js';
import { Grader } from '../dist/src/evidence/grader.js';
import { Random } from '../dist/src/evidence/random.js';
import { Source, tryParse } from '../dist/src/syntax/source.js';
import { CLI, isInsideFence, packageIn, smallPackages, lintPackage } from './packages.js';

const FINDINGS = 20;
/** 1,500 tokens, at 3.5 characters a token. */
const MAX_FILE_LENGTH = 5250;
const TIMEOUT_MS = 150_000;
const [folder, modelUrl, model, aider] = process.argv.slice(2);
if (!aider) throw new Error('usage: node bench/aider.js FOLDER MODEL_URL MODEL AIDER');

// Both tools talk to the model through this, so that their tokens are counted alike.
let tokens = 0;
const meter = http.createServer(async (request, response) => {
  const stop = new AbortController();
  response.on('close', () => stop.abort());
  try {
    const body = request.method === 'POST' ? await readBody(request) : undefined;
    const reply = await fetch(new URL(request.url, modelUrl), { method: request.method, body, signal: stop.signal });
    const text = await reply.text();
    tokens += Number(/"total_tokens":(\d+)/.exec(text)?.[1] ?? 0);
    response.writeHead(reply.status, { 'content-type': 'application/json' }).end(text);
  } catch {
    response.destroy();
  }
});
await new Promise((resolve) => meter.listen(0, '127.0.0.1', resolve));
const baseUrl = `http://127.0.0.1:${meter.address().port}/v1`;

const pool = smallPackages.flatMap((name) =>
  lintPackage(packageIn(folder, name))
    .filter(({ text }) => text.length < MAX_FILE_LENGTH)
    .flatMap((source) =>
      source.messages
        .filter(
          (message) => !message.fix && !FLAG_ONLY_RULES.includes(message.ruleId) && isInsideFence(source, message),
        )
        .map(({ ruleId }) => ({ ...source, name, ruleId })),
    ),
);
const random = new Random(1);
const chosen = new Map();
while (chosen.size < FINDINGS) {
  const finding = random.pick(pool);
  chosen.set(`${finding.name}/${finding.file} ${finding.ruleId}`, finding);
}

const own = (file) => path.join(import.meta.dirname, '../node_modules', file);
const run = (cwd, command, args, env) =>
  promisify(execFile)(command, args, {
    cwd,
    env: { ...process.env, ...env },
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
const TOOLS = {
  async nightmend(dir) {
    fs.writeFileSync(`${dir}/.git/settings.json`, JSON.stringify({ checks: [], model: { baseUrl, name: model } }));
    await run(dir, process.execPath, [CLI, 'run', '--dry-run', '--config=.git/settings.json', '--patch=.git/patch'], {
      NIGHTMEND_HOME: `${dir}.home`,
    });
    execFileSync('git', ['apply', '--allow-empty', '.git/patch'], { cwd: dir });
  },
  aider(dir, file) {
    // With these, aider asks no site about the model or about updates.
    fs.writeFileSync(
      `${dir}/.git/models.json`,
      JSON.stringify({
        [`openai/${model}`]: {
          max_input_tokens: 4096,
          max_output_tokens: 2048,
          litellm_provider: 'openai',
          mode: 'chat',
        },
      }),
    );
    const quiet = [
      '--no-check-update',
      '--no-analytics',
      '--no-show-release-notes',
      '--no-detect-urls',
      '--model-metadata-file=.git/models.json',
    ];
    const flags = [
      '--yes-always',
      '--no-stream',
      '--no-auto-commits',
      '--no-dirty-commits',
      '--no-gitignore',
      '--map-tokens=0',
      '--no-suggest-shell-commands',
    ];
    const env = {
      HOME: `${dir}.home`,
      OPENAI_API_BASE: baseUrl,
      OPENAI_API_KEY: 'none',
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    };
    return run(
      dir,
      aider,
      [`--model=openai/${model}`, ...quiet, ...flags, '--lint', `--lint-cmd=${own('.bin/eslint')}`, file],
      env,
    );
  },
};

const grader = new Grader();
/** By the judge's comparison of each outermost function. A file that lost one, or does not parse, has changed too. */
async function changesBehaviour(file, was, is) {
  const [before, after] = [new Source(file, was), tryParse(file, is)];
  if (!(after instanceof Source)) return true;
  for (const fn of before.functions.filter(({ parent }) => !parent)) {
    const other = after.functionById(fn.id);
    if (
      !other ||
      (await grader.grade({ before: { source: before, fn }, after: { source: after, fn: other } }, { thorough: true }))
        .kind === 'differs'
    )
      return true;
  }
  return false;
}

const progress = path.join(folder, 'aider-progress.json');
const { rows, done } = fs.existsSync(progress) ? JSON.parse(fs.readFileSync(progress, 'utf8')) : { rows: {}, done: [] };
for (const [label, { file: original, text, ruleId }] of chosen) {
  if (done.includes(label)) continue;
  for (const [tool, fix] of Object.entries(TOOLS)) {
    const row = (rows[tool] ??= { fixed: 0, changedBehaviour: 0, timedOut: 0, tokens: 0, seconds: 0 });
    const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-bench-')));
    const file = path.basename(original);
    const typed = file.endsWith('.ts')
      ? 'languageOptions: { parser: ts.parser }, plugins: { "@typescript-eslint": ts.plugin },'
      : '';
    const config = `${typed && `import ts from '${own('typescript-eslint/dist/index.js')}';`} export default [{ files: ['${file}'], ${typed} linterOptions: { reportUnusedDisableDirectives: 'off' }, rules: { '${ruleId}': 'error' } }];`;
    fs.mkdirSync(`${dir}.home`);
    fs.writeFileSync(`${dir}/eslint.config.mjs`, config);
    fs.writeFileSync(`${dir}/${file}`, text);
    execFileSync(
      'sh',
      [
        '-c',
        'git init -q -b main && git config user.name Bench && git config user.email bench@example.invalid && git add -A && git commit -qm Start',
      ],
      { cwd: dir },
    );

    const began = Date.now();
    tokens = 0;
    await fix(dir, file).catch((error) => (error.killed ? (row.timedOut += 1) : console.error(error.message)));
    row.seconds += Math.round((Date.now() - began) / 1000);
    row.tokens += tokens;
    const after = fs.readFileSync(`${dir}/${file}`, 'utf8');
    const [was, is] = await Promise.all(
      [text, after].map(async (code) => (await new ESLint({ cwd: dir }).lintText(code, { filePath: file }))[0]),
    );
    const changed = after !== text && (await changesBehaviour(file, text, after));
    row.changedBehaviour += Number(changed);
    row.fixed += Number(!changed && is.errorCount < was.errorCount);
    console.error(tool, label, JSON.stringify(row));
    for (const place of [dir, `${dir}.home`]) fs.rmSync(place, { recursive: true, force: true });
  }
  done.push(label);
  fs.writeFileSync(progress, JSON.stringify({ rows, done }));
}
fs.rmSync(progress);
await grader.close();
meter.close();
console.table(rows);
