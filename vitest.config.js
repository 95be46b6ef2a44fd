import os from 'node:os';
import { BaseSequencer } from 'vitest/node';

/** These files are short and take minutes. Started last, each would run alone. */
const LONG = /cli\/install|draft\/(histories|declined-code|table)|schedule\/pm2|agent\/(embedded|ollama)/;

class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => LONG.test(b.moduleId) - LONG.test(a.moduleId));
  }
}

export default {
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    globalSetup: ['test/support/announce-skips.ts'],
    isolate: false,
    sequence: { sequencer: LongFirst },
    // The tests mostly wait for git and ESLint, so two workers more than there are cores keep them all busy.
    maxWorkers: Math.min(os.availableParallelism() + 2, 8),
    // Code that runs only in a child process is not seen, and counts as uncovered.
    coverage: { include: ['src/**'], reporter: ['text-summary'], reportsDirectory: 'node_modules/.coverage' },
    testTimeout: 180_000,
    // Deleting a whole install can take many seconds on a busy disk.
    hookTimeout: 180_000,
  },
};
