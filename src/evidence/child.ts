import { Worker } from 'node:worker_threads';
import { serve } from '../system/worker.js';
import { compare } from './compare.js';
import type { Comparison } from './protocol.js';

// The code under comparison is handed promises that reject, and need not handle them.
process.on('unhandledRejection', () => undefined);
process.on('rejectionHandled', () => undefined);

const started = new Int32Array(new SharedArrayBuffer(4));
new Worker(new URL('watchdog.js', import.meta.url), { workerData: started, execArgv: [] }).unref();

serve((comparison: Comparison) => {
  Atomics.add(started, 0, 1);
  return compare(comparison).finally(() => Atomics.add(started, 0, 1));
});
