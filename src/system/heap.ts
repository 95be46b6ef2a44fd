import v8 from 'node:v8';

/**
 * Has V8 collect garbage once the heap has grown by half. Left to itself on a machine with much memory, it waits for
 * up to four times the live size, and the compiler and ESLint drop whole programs all night.
 */
export function collectGarbageEarly(): void {
  v8.setFlagsFromString('--heap-growing-percent=50');
}
