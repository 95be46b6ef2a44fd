import path from 'node:path';
import { loadOwnerConfig, resolveSettings } from '../config/settings.js';
import { describeFailure } from '../report/failure.js';
import { progressOn } from '../report/progress.js';
import { summarise } from '../report/summary.js';
import { sweep } from '../sweep/sweep.js';
import { asRunError, UsageError } from '../system/errors.js';
import { mask } from '../system/secrets.js';

function reportFailure(error: unknown): number {
  const failure = asRunError(error);
  process.stderr.write(describeFailure(failure));
  return failure.exitCode;
}

/** Sweeps each configured repo in turn, and returns the exit code. One that fails does not stop the rest. */
export async function sweepConfiguredRepos(): Promise<number> {
  try {
    const owner = loadOwnerConfig(process.env);
    const { repos = [] } = resolveSettings(owner);
    if (repos.length === 0) {
      const remedy = `Put { "repos": ["~/code/your-repo"] } in ${path.join(owner.home.config, 'config.json')}.`;
      throw new UsageError('no-repos', 'There is no repo to sweep.', remedy);
    }
    let exitCode = 0;
    for (const { path: dir } of repos) {
      process.stdout.write(`repo     ${dir}\n`);
      await sweep({ dir, owner, progress: progressOn(process.stderr).progress }).then(
        ({ result }) => process.stdout.write(mask(summarise(result))),
        (error: unknown) => (exitCode = Math.max(exitCode, reportFailure(error))),
      );
    }
    return exitCode;
  } catch (error) {
    return reportFailure(error);
  }
}
