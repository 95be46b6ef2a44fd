import os from 'node:os';
import path from 'node:path';
import { isInside } from '../system/files.js';
import { warn, type Diagnosis } from './diagnosis.js';

const GUARDED = ['Documents', 'Desktop', 'Downloads', 'Library/Mobile Documents', 'Library/CloudStorage', '/Volumes'];

/** macOS lets a terminal into these folders, but not PM2 once launchd has started it. So no trial from here would fail. */
export function diagnosePrivacy(repos: string[], platform = process.platform, home = os.homedir()): Diagnosis[] {
  if (platform !== 'darwin') return [];
  return repos
    .filter((repo) => GUARDED.some((folder) => isInside(path.resolve(home, folder).toLowerCase(), repo.toLowerCase())))
    .map((repo) =>
      warn(
        'privacy',
        `after a reboot, macOS may keep PM2 out of ${repo}`,
        `Move it to a folder such as ~/code, or give ${process.execPath} Full Disk Access in System Settings.`,
      ),
    );
}
