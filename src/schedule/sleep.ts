import { spawn } from 'node:child_process';
import type { NightResult } from '../result/night.js';

/** Keeps a Mac from sleeping until this process ends. A shut lid still puts one that is on battery to sleep. */
export function keepAwake(): void {
  if (process.platform !== 'darwin') return;
  spawn('/usr/bin/caffeinate', ['-i', '-s', '-w', String(process.pid)], { stdio: 'ignore' })
    .on('error', (error) => process.stderr.write(`nightmend: the Mac may sleep during this run: ${error.message}\n`))
    .unref();
}

/**
 * Whether a run that the machine slept through lost its work to that. Sleep ends requests to a model.
 * A run that made fixes has served the night, since another would spend the night's lines a second time.
 */
export function wasCutShort({ findings }: Pick<NightResult, 'findings'>): boolean {
  return (
    findings.every(({ status }) => status === 'flagged') &&
    findings.some(
      (finding) => finding.status === 'flagged' && ['over-limit', 'model-unavailable'].includes(finding.reason),
    )
  );
}
