import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { run } from './run.js';

const CLI = path.join(import.meta.dirname, '../../dist/src/cli/main.js');
const LIFTED = { changedLinesPerNight: null, changedLinesPerDraft: null, minutes: null };

/** A dry run of the built nightmend over every file. Its patch and report stay in a temporary folder, for reading. */
export async function runNight({ dir }, config, keptHome) {
  if (!fs.existsSync(CLI)) throw new Error('nightmend is not built. Run `npm run build`, or pass --patch.');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-debt-'));
  const [settings, patch, report] = ['config.json', 'fixes.patch', 'report.json'].map((name) =>
    path.join(folder, name),
  );
  const home = path.resolve(keptHome ?? path.join(folder, 'home'));
  fs.writeFileSync(settings, JSON.stringify({ checks: [], ...config, limits: { ...LIFTED, ...config.limits } }));
  fs.writeFileSync(patch, '');
  const args = [CLI, 'run', dir, '--dry-run', '--all', '--no-model', '--config', settings, '--patch', patch, '--json'];
  console.error(`nightmend: writing ${patch}`);
  try {
    const night = await run(process.execPath, args, { cwd: dir, env: { NIGHTMEND_HOME: home } });
    if (night.exitCode !== 0)
      throw new Error(`nightmend exited with ${night.exitCode}.\n${night.stderr}${night.stdout}`);
    fs.writeFileSync(report, night.stdout);
    return { patch, report, seconds: night.seconds, megabytes: night.megabytes };
  } finally {
    if (!keptHome) fs.rmSync(home, { recursive: true, force: true });
  }
}
