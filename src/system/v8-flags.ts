import v8 from 'node:v8';

/** Flags for Node. From version 24 on it takes up to 200 MB for new objects, and the compiler is no faster for that. */
export const SMALL_YOUNG_GENERATION = ['--max-semi-space-size=16'];

const LARGE_HEAP_BYTES = 0.6e9;

/**
 * Has V8 collect garbage once the heap has grown by half, or by a fifth if it is large. Left to itself on a machine with much
 * memory, it waits for up to four times the live size, and a night drops syntax trees and whole programs all the time.
 */
export function limitHeapGrowth(): void {
  const isLarge = v8.getHeapStatistics().used_heap_size > LARGE_HEAP_BYTES;
  v8.setFlagsFromString(`--heap-growing-percent=${isLarge ? 20 : 50}`);
}

/** For the processes of a night, which share few cores and each run TypeScript. */
export function tuneV8(): void {
  limitHeapGrowth();
  // Node 24 has a quick optimiser before the thorough one, whose threads would take a core from the other processes.
  if (Number.parseInt(process.versions.node, 10) >= 24) v8.setFlagsFromString('--invocation-count-for-turbofan=30000');
}
