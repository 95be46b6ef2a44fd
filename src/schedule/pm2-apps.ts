import { loadOwnerConfig, resolveSettings } from '../config/settings.js';
import { ownFile } from '../system/own-package.js';
import { isSecretVariable } from '../system/secrets.js';

/** What `ecosystem.config.js` registers with PM2. */
export function pm2Apps(env: NodeJS.ProcessEnv): Record<string, unknown>[] {
  const owner = loadOwnerConfig(env);
  return [
    {
      name: 'nightmend-nightly',
      script: ownFile('dist/jobs/nightly.js'),
      cwd: ownFile('.'),
      cron_restart: resolveSettings(owner).schedule,
      autorestart: false,
      // With PM2's metrics agent loaded, a finished script stays "online".
      pmx: false,
      kill_timeout: 10_000,
      time: true,
      // `pm2 save` writes the app's environment to a file that anyone can read. Tokens belong in .env.
      filter_env: Object.keys(env).filter((name) => isSecretVariable(name, env[name])),
      env: env.NIGHTMEND_HOME ? { NIGHTMEND_HOME: owner.home.config } : {},
    },
  ];
}
