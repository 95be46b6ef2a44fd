import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { loadOwnerConfig, resolveSettings } from '../config/settings.js';
import { ownFile } from '../system/own-package.js';
import { isKeptFromPm2 } from '../system/secrets.js';
import { fingerprintsIn } from '../system/ssh-agent.js';
import { cronForPm2 } from './pm2-cron.js';

/** What `ecosystem.config.js` registers with PM2. */
export function pm2Apps(env: NodeJS.ProcessEnv): Record<string, unknown>[] {
  const owner = loadOwnerConfig(env);
  mkdirSync(owner.home.logs, { recursive: true, mode: 0o700 });
  const agent = env.SSH_AUTH_SOCK;
  const app = (name: string, job: string): Record<string, unknown> => ({
    name,
    script: ownFile(`dist/jobs/${job}.js`),
    cwd: ownFile('.'),
    // With PM2's metrics agent loaded, a finished script stays "online".
    pmx: false,
    kill_timeout: 10_000,
    time: true,
    merge_logs: true,
    out_file: path.join(owner.home.logs, `${name}.log`),
    error_file: path.join(owner.home.logs, `${name}-errors.log`),
    // `pm2 save` writes an app's environment to a file that anyone can read. Tokens belong in .env.
    filter_env: Object.keys(env).filter((variable) => isKeptFromPm2(variable, env[variable])),
    env: {
      ...(env.NIGHTMEND_HOME && { NIGHTMEND_HOME: owner.home.config }),
      ...(agent && { SSH_AUTH_SOCK: agent, NIGHTMEND_SSH_FINGERPRINTS: fingerprintsIn(agent).join(' ') }),
    },
  });
  const { schedule, review } = resolveSettings(owner);
  return [
    // At the next slot, PM2 is to wait for a night that is still running, and leave its children alone.
    {
      ...app('nightmend-nightly', 'nightly'),
      cron_restart: cronForPm2(schedule),
      autorestart: false,
      treekill: false,
      kill_timeout: 86_400_000,
    },
    // It mostly sleeps, so it need not pay in memory for an optimising compiler or room for garbage.
    { ...app('nightmend', 'resident'), node_args: ['--no-opt', '--max-semi-space-size=1'] },
    ...(review.port ? [{ ...app('nightmend-review', 'review'), stop_exit_codes: [2], restart_delay: 5000 }] : []),
  ];
}
