import v8 from 'node:v8';

/** Flags for Node. From version 24 on it takes up to 200 MB for new objects, and the compiler is no faster for that. */
export const SMALL_YOUNG_GENERATION = ['--max-semi-space-size=16'];

/** For the processes of a night, which share few cores and each run TypeScript. */
export function tuneV8(): void {
  // Left to itself on a machine with much memory, V8 lets the heap grow to four times the live size, and a night drops
  // syntax trees and whole programs all the time.
  v8.setFlagsFromString('--heap-growing-percent=50');
  // Node 24 has a quick optimiser before the thorough one, whose threads would take a core from the other processes.
  if (Number.parseInt(process.versions.node, 10) >= 24) v8.setFlagsFromString('--invocation-count-for-turbofan=30000');
}
