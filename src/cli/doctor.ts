import { isSameFolder, loadOwnerConfig, resolveSettings } from '../config/settings.js';
import type { Diagnosis } from '../doctor/diagnosis.js';
import { diagnoseRepo } from '../doctor/repo.js';
import { diagnoseSchedule, nightEnvironment } from '../doctor/schedule.js';
import { progressOn } from '../report/progress.js';
import { mask } from '../system/secrets.js';
import { say } from './ask.js';

const MARKS = { ok: 'ok  ', warn: 'warn', fail: 'FAIL' };

export async function doctor(dir: string | undefined, { json }: { json?: boolean }): Promise<void> {
  // Loading with the shell's environment first makes its tokens known, so that they are left out.
  loadOwnerConfig(process.env);
  const shell = process.env;
  process.env = nightEnvironment(shell);
  const owner = loadOwnerConfig(process.env);
  const configured = (resolveSettings(owner).repos ?? []).map(({ path }) => path);
  const { progress, clear } = progressOn(process.stderr);
  const all: (Diagnosis & { repo?: string })[] = [];
  const report = (diagnosis: Diagnosis, repo?: string): void => {
    all.push({ ...diagnosis, repo });
    clear();
    if (!json)
      say(
        diagnosis.check,
        mask(`${MARKS[diagnosis.status]} ${diagnosis.detail}${diagnosis.remedy ? `\n  →  ${diagnosis.remedy}` : ''}`),
      );
  };

  for (const repo of dir ? [dir] : configured.length > 0 ? configured : ['.']) {
    const isListed = configured.some((path) => isSameFolder(path, repo));
    report(
      isListed
        ? { check: 'repo', status: 'ok', detail: repo }
        : {
            check: 'repo',
            status: 'fail',
            detail: `${repo} is not under "repos"`,
            remedy: 'Run `nightmend init` in it.',
          },
      repo,
    );
    await diagnoseRepo({ dir: repo, owner, progress }, shell, (diagnosis) => report(diagnosis, repo));
  }
  for (const diagnosis of await diagnoseSchedule(owner, shell)) report(diagnosis);
  if (json) process.stdout.write(mask(`${JSON.stringify({ version: 1, checks: all }, null, 2)}\n`));
  if (all.some(({ status }) => status === 'fail')) process.exitCode = 1;
}
