import { existsSync } from 'node:fs';
import path from 'node:path';
import { resolveCommand } from 'package-manager-detector/commands';
import { detect } from 'package-manager-detector/detect';
import { readIfThere } from '../system/files.js';
import { LOCKFILES, readJson, type Manifest } from './project.js';

export interface PackageManager {
  name: string;
  /** As `packageManager` in package.json has it, with its hash if it has one. */
  version?: string;
  lockfile?: string;
  /** Yarn 2 or later. */
  isBerry: boolean;
}

const NPM_FLAGS = '--include=dev --no-audit --no-fund';

/** Without a `packageManager` field, a lockfile whose manager is not installed gives way to one whose manager is. */
export async function packageManagerOf(
  folder: string,
  isInstalled: (name: string) => boolean,
): Promise<PackageManager> {
  const manifest = readJson<Manifest>(folder, 'package.json');
  const detected = await detect({ cwd: folder, stopDir: folder, packageJsonParser: () => manifest });
  const locks = LOCKFILES.filter(([file]) => existsSync(path.join(folder, file)));
  const names = [detected?.name ?? 'npm', ...locks.map(([, owner]) => owner)].filter((candidate) =>
    LOCKFILES.some(([, owner]) => owner === candidate),
  );
  const name = (detected?.version ? undefined : names.find(isInstalled)) ?? names[0] ?? 'npm';
  const lockfile = locks.find(([, owner]) => owner === name)?.[0];
  const [, pinned, version] = /^(\w+)@(\d+\.\d+\.\d+[\w.+-]*)$/.exec(String(manifest?.packageManager)) ?? [];
  const isBerry =
    detected?.agent === 'yarn@berry' ||
    (name === 'yarn' && /^__metadata:/m.test(readIfThere(path.join(folder, 'yarn.lock')) ?? ''));
  return { name, version: pinned === name ? version : undefined, lockfile, isBerry };
}

export function installCommand({ name, lockfile, isBerry }: PackageManager): string {
  if (name === 'npm')
    return lockfile
      ? `npm ci ${NPM_FLAGS} || npm ci ${NPM_FLAGS} --legacy-peer-deps`
      : `npm install ${NPM_FLAGS} --no-package-lock`;
  // Under CI=true, Yarn would refuse to write a first lockfile.
  if (isBerry && !lockfile) return 'yarn install --no-immutable';
  const agent = isBerry ? 'yarn@berry' : (name as 'pnpm' | 'yarn' | 'bun');
  const { command, args } = resolveCommand(agent, lockfile ? 'frozen' : 'install', [])!;
  return [command, ...args].join(' ');
}
