import { existsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { loadOwnerConfig } from '../config/settings.js';
import { sweep } from '../night/sweep.js';
import { COUNTED, describeOutlook, outlookOf } from '../report/outlook.js';
import { progressOn } from '../report/progress.js';
import { summarise } from '../report/summary.js';
import { count } from '../report/text.js';
import type { NightResult } from '../result/night.js';
import { entryFor, record } from '../schedule/history.js';
import { prune } from '../schedule/prune.js';
import { UsageError } from '../system/errors.js';
import { mask } from '../system/secrets.js';
import { tuneV8 } from '../system/v8-flags.js';

export interface RunOptions {
  dryRun?: boolean;
  all?: boolean;
  since?: string;
  model: boolean;
  config?: string;
  patch?: string;
  reconsider?: string[];
  accept?: string[];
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

function firstLook({ findings, debt }: NightResult): string {
  const outlook = outlookOf(findings, debt);
  const counted = debt?.counted ?? 'swept-files';
  return describeOutlook(outlook, COUNTED[counted], [
    counted !== 'repo' && !outlook.isCutShort && 'Pass --all to try the other files too.',
    ...(debt?.reach ?? []).map(
      (reach) => `With ${reach.setting}, a night would try ${count(reach.findings, 'more finding')}.`,
    ),
    findings.some(({ status }) => status === 'flagged') && '`nightmend tasks` lists what is left, likely bugs first.',
  ]);
}

export async function run(dir: string, { model, config, patch, json, ...options }: RunOptions): Promise<void> {
  if (patch !== undefined) checkPatchPath(patch);
  tuneV8();
  const owner = loadOwnerConfig(process.env, config);
  const { progress, clear } = progressOn(process.stderr);
  const night = await sweep({ dir, owner, progress, noModel: !model, isAttended: options.dryRun, ...options }).finally(
    clear,
  );
  if (!options.dryRun) record(owner.home, entryFor(night.result, 'hand'));
  prune(owner.home);
  if (patch !== undefined) await writeFile(patch, night.patch);
  const { result } = night;
  const text = json
    ? `${JSON.stringify(result, null, 2)}\n`
    : summarise(result) + (result.dryRun ? firstLook(result) : '');
  process.stdout.write(mask(text));
}
