// Times nights on three.js beside `eslint --fix` on the same files, with no model and no checks. Linux only.
//   node bench/speed.js FOLDER [CASE...]     (cases: first, again, changed, lifted, tenfold)
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { CLI, LIFTED, packageIn } from './packages.js';

const [folder, ...given] = process.argv.slice(2);
if (!folder) throw new Error('usage: node bench/speed.js FOLDER [CASE...]');
const wanted = (name) => given.length === 0 || given.includes(name);
const original = packageIn(folder, 'three');
const [dir, home] = ['three-timed', '.nightmend-timed'].map((name) => path.resolve(folder, name));
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', ...args], {
    cwd: dir,
    encoding: 'utf8',
    maxBuffer: 1e8,
  });
const remove = (place) => fs.rmSync(place, { recursive: true, force: true });

/** Resident megabytes of a process and all below it. */
function memoryOf(pid) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return children.reduce((sum, child) => sum + memoryOf(child), own);
  } catch {
    return 0;
  }
}

async function measure(args, okCodes = [0]) {
  const began = performance.now();
  const child = spawn(process.execPath, args, {
    cwd: dir,
    env: { ...process.env, NIGHTMEND_HOME: home },
    stdio: 'ignore',
  });
  let megabytes = 0;
  const timer = setInterval(() => (megabytes = Math.max(megabytes, memoryOf(child.pid))), 100);
  const [code] = await once(child, 'exit');
  clearInterval(timer);
  if (!okCodes.includes(code)) throw new Error(`${args.join(' ')} ended with ${code}`);
  return { seconds: (performance.now() - began) / 1000, megabytes };
}

async function night({ fresh, limits }) {
  if (fresh) remove(home);
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(`${home}/config.json`, JSON.stringify({ checks: [], limits }));
  const cost = await measure([CLI, 'run', '--all', '--dry-run', '--no-model', '--patch', `${home}/night.patch`]);
  return { ...cost, patch: fs.readFileSync(`${home}/night.patch`, 'utf8') };
}

const rows = {};
function record(name, cost, against, target) {
  const times = (key) => Number((cost[key] / against[key]).toFixed(3));
  rows[name] = {
    seconds: Number(cost.seconds.toFixed(1)),
    ratio: times('seconds'),
    target,
    MB: Math.round(cost.megabytes),
    memoryRatio: times('megabytes'),
  };
  console.error(name, rows[name]);
}

remove(dir);
execFileSync('cp', ['-a', original, dir]);
const eslint = await measure(['node_modules/eslint/bin/eslint.js', '--fix', '.'], [0, 1]);
git('checkout', '--quiet', '.');
record('eslint --fix', eslint, eslint, 1);

const first = await night({ fresh: true });
record('first', first, eslint, 1.5);
if (wanted('again')) {
  const again = await night({});
  if (again.patch !== first.patch || !first.patch) throw new Error('The repeated run gave another patch, or none.');
  record('again', again, eslint, 0.1);
}
if (wanted('changed')) {
  const files = git('ls-files', 'src/*.js', 'examples/jsm/*.js').trim().split('\n');
  for (let tenth = 0; tenth < 10; tenth += 1)
    fs.appendFileSync(path.join(dir, files[Math.floor((files.length * tenth) / 10)]), '// Changed.\n');
  git('commit', '--quiet', '--all', '--message=Change ten files');
  record('changed', await night({}), eslint, 0.2);
}
if (wanted('lifted')) record('lifted', await night({ fresh: true, limits: LIFTED }), eslint, 8);
if (wanted('tenfold')) {
  for (let copy = 1; copy < 10; copy += 1)
    for (const part of ['src', 'examples/jsm'])
      fs.cpSync(path.join(original, part), path.join(dir, part, `copy-${copy}`), { recursive: true });
  git('add', '--all');
  git('commit', '--quiet', '--message=Ten times the files');
  record('tenfold, against first', await night({ fresh: true }), first, 11);
}
console.table(rows);
const holds = ([name, { ratio, target, memoryRatio }]) =>
  ratio <= target && (memoryRatio <= 2.5 || name.startsWith('tenfold'));
process.exitCode = Object.entries(rows).every(holds) ? 0 : 1;
