import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';

export interface SavedApp {
  name: string;
  cron_restart?: string;
  env?: Record<string, unknown>;
}

/** What `pm2 save` wrote. Read from its file, because asking PM2 would start its daemon. */
export function savedApps(env: NodeJS.ProcessEnv): SavedApp[] {
  const dump = parseJson(readIfThere(path.join(env.PM2_HOME ?? path.join(os.homedir(), '.pm2'), 'dump.pm2')) ?? '');
  return Array.isArray(dump) ? (dump as SavedApp[]) : [];
}

/** The service that `pm2 startup` installed, if it did. */
export function bootService(): string | undefined {
  const { username } = os.userInfo();
  const places = [
    `/etc/systemd/system/pm2-${username}.service`,
    `/etc/init.d/pm2-${username}`,
    path.join(os.homedir(), `Library/LaunchAgents/pm2.${username}.plist`),
  ];
  return places.find(existsSync);
}
