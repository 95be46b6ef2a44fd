// Times nights on a ready checkout beside the repo's own lint and type check. Run it with nothing else on the cores.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { openCheckout } from './debt/checkout.js';
import { runNight } from './debt/night.js';
import { run } from './debt/run.js';

const DEFAULT_LIMITS = { limits: { changedLinesPerNight: 200, changedLinesPerDraft: 600 } };
const [dir, ...commands] = process.argv.slice(2);
if (commands.length !== 2) {
  console.error("usage: node bench/debt-speed.js DIR 'LINT COMMAND' 'TYPE CHECK COMMAND'");
  process.exit(2);
}

const checkout = openCheckout(dir);
const own = { seconds: 0, megabytes: 0 };
for (const command of commands) {
  const { seconds, megabytes, exitCode } = await run('sh', ['-c', command], { cwd: checkout.dir });
  console.log(`${command}: ${seconds} s, ${megabytes} MB, exit code ${exitCode}`);
  own.seconds += seconds;
  own.megabytes = Math.max(own.megabytes, megabytes);
}

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-speed-'));
async function timeNight(name, config) {
  const { seconds, megabytes, patch } = await runNight(checkout, config, home);
  const [time, memory] = [seconds / own.seconds, megabytes / own.megabytes].map((ratio) => ratio.toFixed(1));
  console.log(`${name}: ${seconds} s (${time} times), ${megabytes} MB (${memory} times), ${patch}`);
}

try {
  await timeNight('no limits, with the clone and its install', {});
  fs.rmSync(path.join(home, 'cache'), { recursive: true });
  await timeNight('default limits, empty cache', DEFAULT_LIMITS);
  await timeNight('the same night again', DEFAULT_LIMITS);
} finally {
  fs.rmSync(home, { recursive: true, force: true });
}
