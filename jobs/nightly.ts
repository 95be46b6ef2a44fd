import { runIfOwed, runOnTrigger } from '../src/schedule/one-shot.js';
import { tuneV8 } from '../src/system/v8-flags.js';

tuneV8();
const [startedBy, repo] = process.argv.slice(2);
const running =
  startedBy === 'trigger'
    ? runOnTrigger(repo, (answer) => process.send?.(answer))
    : runIfOwed(startedBy === 'catch-up');
// PM2 loads this file with require(), which allows no top-level await, and its channel would keep the process alive.
void running.then((exitCode) => process.stdout.write('', () => process.exit(exitCode)));
