import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';

let running;
let interrupted = false;

// A signal ends the child and makes `run` throw, so that the patch is still reversed.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => {
    interrupted = true;
    try {
      if (running) process.kill(-running.pid, 'SIGTERM');
    } catch {
      // The child's process group has just ended.
    }
  });

/** Resident megabytes of a process and all below it. Linux only; 0 elsewhere. */
function memoryOf(pid) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
    const children = fs
      .readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean));
    return children.reduce((sum, child) => sum + memoryOf(child), own);
  } catch {
    return 0;
  }
}

/** Runs a program to its end, and measures its wall time and the peak memory of its process tree. */
export async function run(program, args, { cwd, env }) {
  if (interrupted) throw new Error('Interrupted.');
  const began = performance.now();
  const stdio = ['ignore', 'pipe', 'pipe'];
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio, detached: true });
  running = child;
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, memoryOf(child.pid))), 100);
  const [code] = await once(child, 'close').finally(() => {
    clearInterval(timer);
    running = undefined;
  });
  if (interrupted) throw new Error('Interrupted.');
  const seconds = Math.round((performance.now() - began) / 100) / 10;
  return { exitCode: code ?? 128, ...output, seconds, megabytes: Math.round(peak) };
}
