// Times nights on a ready checkout beside the repo's own lint and type check. Run it with nothing else on the cores.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { openCheckout } from './debt/checkout.js';
import { runNight } from './debt/night.js';
import { run } from './debt/run.js';

const DEFAULT_LIMITS = { limits: { changedLinesPerNight: 200, changedLinesPerDraft: 600 } };
const [dir, lint, typeCheck, rounds = '3'] = process.argv.slice(2);
if (!typeCheck || !/^[1-9]\d*$/.test(rounds)) {
  console.error("usage: node bench/debt-speed.js DIR 'LINT COMMAND' 'TYPE CHECK COMMAND' [ROUNDS]");
  process.exit(2);
}

const checkout = openCheckout(dir);
/** Each round's figures, by what was run. */
const results = new Map();

function record(name, { seconds, megabytes }, detail) {
  console.log(`  ${name}: ${seconds} s, ${megabytes} MB, ${detail}`);
  results.set(name, [...(results.get(name) ?? []), { seconds, megabytes }]);
}

async function timeRound() {
  for (const [name, command] of Object.entries({ lint, 'type check': typeCheck })) {
    const result = await run('sh', ['-c', command], { cwd: checkout.dir });
    record(name, result, `exit code ${result.exitCode}`);
  }
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-speed-'));
  const timeNight = async (name, config) => {
    const night = await runNight(checkout, config, home);
    record(name, night, night.patch);
  };
  try {
    await timeNight('no limits, with the clone and its install', {});
    fs.rmSync(path.join(home, 'cache'), { recursive: true });
    await timeNight('default limits, empty cache', DEFAULT_LIMITS);
    await timeNight('the same night again', DEFAULT_LIMITS);
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

/** The median and the range. */
function summarise(values, digits) {
  const sorted = values.toSorted((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  return `${median.toFixed(digits)} (${sorted[0].toFixed(digits)} to ${sorted.at(-1).toFixed(digits)})`;
}

// A machine's speed drifts, so each night is compared with the commands of its own round.
for (let round = 1; round <= Number(rounds); round += 1) {
  console.log(`round ${round}`);
  await timeRound();
}
const [[, lints], [, checks], ...nights] = results;
const seconds = lints.map((linted, round) => linted.seconds + checks[round].seconds);
const megabytes = lints.map((linted, round) => Math.max(linted.megabytes, checks[round].megabytes));
console.log(`lint and type check: ${summarise(seconds, 1)} s, ${summarise(megabytes, 0)} MB`);
for (const [name, runs] of nights) {
  const time = summarise(
    runs.map((night, round) => night.seconds / seconds[round]),
    2,
  );
  const memory = summarise(
    runs.map((night, round) => night.megabytes / megabytes[round]),
    2,
  );
  console.log(`${name}: ${time} times the time, ${memory} times the memory`);
}
