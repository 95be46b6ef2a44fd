import { sweepConfiguredRepos } from '../src/schedule/nightly.js';
import { exitOnStopSignals } from '../src/system/signals.js';

exitOnStopSignals();
// PM2 loads this file with require(), which allows no top-level await, and its channel would keep the process alive.
void sweepConfiguredRepos().then((exitCode) => process.exit(exitCode));
