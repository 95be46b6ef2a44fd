import { resolveSettings, type OwnerConfig } from '../config/settings.js';
import { bootService, savedApps } from '../schedule/pm2-setup.js';
import { readState, residentLockName, showWallTime } from '../schedule/state.js';
import { isHeld } from '../system/lock.js';
import { ownFile } from '../system/own-package.js';
import { isKeptFromPm2 } from '../system/secrets.js';
import { fail, ok, warn, type Diagnosis } from './diagnosis.js';
import { diagnosePrivacy } from './privacy.js';

/** The environment of the 2 AM run: the one that PM2 saved for this home, or else this one as PM2 would pass it on. */
export function nightEnvironment(shell: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const saved = savedApps(shell).find(({ name }) => name === 'nightmend-nightly')?.env;
  const entries = Object.entries(saved && saved.NIGHTMEND_HOME === shell.NIGHTMEND_HOME ? saved : shell);
  return Object.fromEntries(
    entries.filter(
      (entry): entry is [string, string] => typeof entry[1] === 'string' && !isKeptFromPm2(entry[0], entry[1]),
    ),
  );
}

async function diagnoseApps(owner: OwnerConfig): Promise<Diagnosis> {
  const start = `Run: pm2 start ${ownFile('ecosystem.config.js')}`;
  const state = readState(owner.home);
  if (!state || !(await isHeld(residentLockName(owner.home))))
    return fail('schedule', 'PM2 is not running nightmend', start);
  if (state.schedule !== resolveSettings(owner).schedule)
    return warn('schedule', `PM2 still uses the schedule "${state.schedule}"`, start);
  return ok('schedule', `"${state.schedule}", next at ${showWallTime(state.due)}`);
}

function diagnoseBoot(shell: NodeJS.ProcessEnv): Diagnosis {
  const saved = savedApps(shell).map(({ name }) => name);
  if (!['nightmend', 'nightmend-nightly'].every((name) => saved.includes(name)))
    return warn('boot', 'PM2 has not saved both apps, so a reboot ends the schedule', 'Run: pm2 save && pm2 startup');
  const service = bootService();
  return service
    ? ok('boot', service)
    : warn('boot', 'PM2 does not start at boot', 'Run `pm2 startup`, and then the command that it prints.');
}

export async function diagnoseSchedule(owner: OwnerConfig, shell: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  return [
    ...owner.warnings.map((warning) => warn('config', warning, 'Correct or remove that line.')),
    await diagnoseApps(owner),
    diagnoseBoot(shell),
    ...diagnosePrivacy((resolveSettings(owner).repos ?? []).map((repo) => repo.path)),
  ];
}
