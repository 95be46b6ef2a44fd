import { existsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { loadOwnerConfig } from '../config/settings.js';
import { progressOn } from '../report/progress.js';
import { summarise } from '../report/summary.js';
import { entryFor, record } from '../schedule/history.js';
import { prune } from '../schedule/prune.js';
import { sweep } from '../night/sweep.js';
import { UsageError } from '../system/errors.js';
import { mask } from '../system/secrets.js';

export interface RunOptions {
  dryRun?: boolean;
  all?: boolean;
  since?: string;
  model: boolean;
  config?: string;
  patch?: string;
  reconsider?: string[];
  json?: boolean;
}

/** Found out now, not after hours of work. */
function checkPatchPath(file: string): void {
  const isFolder = (place: string): boolean => existsSync(place) && statSync(place).isDirectory();
  if (isFolder(file) || !isFolder(path.dirname(file)))
    throw new UsageError(
      'bad-patch-path',
      `Cannot write a patch to ${file}.`,
      'Give --patch a file name in a folder that exists.',
    );
}

export async function run(dir: string, { model, config, patch, json, ...options }: RunOptions): Promise<void> {
  if (patch !== undefined) checkPatchPath(patch);
  const owner = loadOwnerConfig(process.env, config);
  const { progress, clear } = progressOn(process.stderr);
  const night = await sweep({ dir, owner, progress, noModel: !model, ...options }).finally(clear);
  if (!options.dryRun) record(owner.home, entryFor(night.result, 'hand'));
  prune(owner.home);
  if (patch !== undefined) await writeFile(patch, night.patch);
  process.stdout.write(mask(json ? `${JSON.stringify(night.result, null, 2)}\n` : summarise(night.result)));
}
