// Counts what a patch fixes in any ready checkout, with that repo's own ESLint, and checks that nothing got worse.
// It shares no code with the judge. Exits 1 if something got worse, and 2 if it could not measure.
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { parse as parseJsonc } from 'jsonc-parser';
import { cacheFor } from './debt/cache.js';
import { openCheckout, requireClean, requireInside, withPatch } from './debt/checkout.js';
import { compare } from './debt/compare.js';
import { lintAsRepoDoes, lintWithRules } from './debt/lint.js';
import { runNight } from './debt/night.js';
import { printReport } from './debt/print.js';
import { run } from './debt/run.js';
import { sampleHunks } from './debt/sample.js';

const USAGE = `usage: node bench/debt.js DIR [options]
  --patch FILE   the patch to measure; without it, the built nightmend makes one with no model and the limits lifted
  --config FILE  nightmend's settings; their "rules" are adopted on top of the repo's ESLint config
  --check CMD    a shell command, run in DIR, that must get no worse; may be repeated
  --home FOLDER  nightmend's home, to time a repeated night; without it, each night starts from nothing
  --fresh        measure the unpatched checkout again instead of reading the cache, as after an install
  --sample N     print N hunks of the patch instead of measuring it
  --seed S       which hunks those are (default 1)
  --json         print one JSON object`;

const OPTIONS = {
  patch: { type: 'string' },
  config: { type: 'string' },
  check: { type: 'string', multiple: true, default: [] },
  home: { type: 'string' },
  fresh: { type: 'boolean' },
  sample: { type: 'string' },
  seed: { type: 'string', default: '1' },
  json: { type: 'boolean' },
};

function readConfig(file) {
  const errors = [];
  const config = parseJsonc(fs.readFileSync(file, 'utf8'), errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new Error(`${file} is not valid JSON.`);
  return config;
}

async function runCheck(dir, command) {
  console.error(`check: ${command}`);
  const { stdout, stderr, ...outcome } = await run('sh', ['-c', command], { cwd: dir, env: { NO_COLOR: '1' } });
  const output = stdout + stderr;
  return { command, ...outcome, typeErrors: output.match(/error TS\d+/g)?.length ?? 0, tail: output.slice(-2000) };
}

/** One side of the comparison. Each slow step goes through `cached`. */
async function measure(checkout, rules, commands, cached = (key, compute) => compute()) {
  const own = await cached(['lint'], () => lintAsRepoDoes(checkout));
  const adopts = Object.keys(rules).length > 0;
  const files = adopts ? await cached(['rules', rules], () => lintWithRules(checkout, rules)) : own.files;
  const checks = [];
  for (const command of commands) checks.push(await cached(['check', command], () => runCheck(checkout.dir, command)));
  return { files, lint: own.runs, checks };
}

async function main() {
  const { values: options, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length !== 1 || !/^[1-9]\d*$/.test(options.sample ?? '1')) throw new Error(USAGE);
  const checkout = openCheckout(positionals[0]);
  const config = options.config ? readConfig(options.config) : {};
  if (!options.sample) requireClean(checkout);
  const night = options.patch ? undefined : await runNight(checkout, config, options.home);
  const patch = fs.realpathSync(options.patch ?? night.patch);

  if (options.sample) {
    const hunks = sampleHunks(checkout, patch, Number(options.sample), options.seed);
    console.log(options.json ? JSON.stringify({ patch, hunks }, null, 2) : hunks.join('\n\n'));
    return 0;
  }

  requireInside(checkout, patch);
  const side = (cached) => measure(checkout, config.rules ?? {}, options.check, cached);
  console.error('before the patch');
  const before = await withPatch(checkout, null, () => side(cacheFor(checkout, options.fresh)));
  console.error('after the patch');
  const after = fs.statSync(patch).size === 0 ? before : await withPatch(checkout, patch, () => side());

  const report = { dir: checkout.dir, commit: checkout.commit, patch, night, ...compare(before, after) };
  if (options.json) console.log(JSON.stringify(report, null, 2));
  else printReport(report);
  return report.worse.length === 0 ? 0 : 1;
}

process.exitCode = await main().catch((error) => {
  console.error(error.message);
  return 2;
});
