// The resident app's memory under a real PM2, while it ticks and answers triggers. Linux only.
//   node bench/resident.js [MINUTES]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const LIMIT_MB = 60;
const minutes = Number(process.argv[2] ?? 10);
const root = path.join(import.meta.dirname, '..');
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-bench-'));
const quiet = { PM2_DISCRETE_MODE: 'true', PM2_DISABLE_VERSION_CHECK: 'true', PM2_NO_INTERACTION: 'true' };
const env = { ...process.env, ...quiet, PM2_HOME: `${scratch}/pm2`, NIGHTMEND_HOME: scratch };
const pm2 = (...args) => execFileSync(`${root}/node_modules/.bin/pm2`, args, { cwd: root, env, encoding: 'utf8' });

// A full history is the most that the app ever reads.
const entry = {
  version: 1,
  time: new Date(),
  repo: '/code/shop',
  by: 'schedule',
  outcome: 'done',
  fixed: 1,
  flagged: 1,
  draft: { action: 'opened', number: 1, url: 'x'.repeat(50) },
};
fs.mkdirSync(`${scratch}/state`);
fs.writeFileSync(`${scratch}/state/history.jsonl`, `${JSON.stringify(entry)}\n`.repeat(2000));
try {
  pm2('start', 'ecosystem.config.js');
  for (let minute = 0; minute < minutes; minute += 1) {
    await sleep(60_000);
    for (const action of ['status', 'sweep']) pm2('trigger', 'nightmend', action);
  }
  const status = fs.readFileSync(`/proc/${pm2('pid', 'nightmend').trim()}/status`, 'utf8');
  const [peak, now] = ['VmHWM', 'VmRSS'].map((key) => Number(new RegExp(`${key}:\\s+(\\d+)`).exec(status)[1]) / 1024);
  console.log(`after ${minutes} minutes: ${now.toFixed(1)} MB resident, ${peak.toFixed(1)} MB at the peak`);
  process.exitCode = peak < LIMIT_MB ? 0 : 1;
} finally {
  pm2('kill');
  fs.rmSync(scratch, { recursive: true });
}
