import v8 from 'node:v8';

/** Flags for Node. From version 24 on it takes up to 200 MB for new objects, and the compiler is no faster for that. */
export const SMALL_YOUNG_GENERATION = ['--max-semi-space-size=16'];

/**
 * Has V8 collect garbage once the heap has grown by half. Left to itself on a machine with much memory, it waits for
 * up to four times the live size, and a night drops syntax trees and whole programs all the time.
 */
export function collectGarbageEarly(): void {
  v8.setFlagsFromString('--heap-growing-percent=50');
}
