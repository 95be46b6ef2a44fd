import { workerData } from 'node:worker_threads';

// One step can be endless, as in a regular expression that backtracks. Processor time, unlike the clock, ignores the load.
const MAX_MICROSECONDS = 30e6;

const started = workerData as Int32Array;
let comparison = -1;
let since = process.cpuUsage();

setInterval(() => {
  const current = Atomics.load(started, 0);
  if (current !== comparison) [comparison, since] = [current, process.cpuUsage()];
  // An odd count means that a comparison is running.
  if (current % 2 === 1 && process.cpuUsage(since).user > MAX_MICROSECONDS) process.kill(process.pid, 'SIGKILL');
}, 1000);
