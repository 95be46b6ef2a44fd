import { overlayOf, withRecount, type Start } from '../draft/prepare.js';
import { FileVersions } from '../draft/records/file-versions.js';
import { adjustCounts } from '../draft/revert/suppression-counts.js';
import type { Toolchain } from '../setup/toolchain.js';
import { errorsOf, isOfUsualConfig } from '../sources/suppressions.js';
import type { Job } from './job.js';

/**
 * Moves the start to a commit whose suppression counts are what the linter finds. A revert, a person's edit or a merge can
 * leave them wrong, and then a check that lints would be red before the first fix, and vouch for nothing.
 */
export async function recount({ repo, tracked }: Job, tools: Toolchain, start: Start): Promise<Start> {
  const counted = new Set(start.lowered.map(({ file }) => file));
  const errors = await tools.over(overlayOf(start)).workspace.ownErrorsIn(tracked.filter((file) => counted.has(file)));
  const draft = { versions: new FileVersions(repo.clone), head: start.commit, baseCommit: repo.baseCommit };
  const corrected = await adjustCounts(draft, start.lowered, ({ file, ruleId, suppressions }, current) => {
    const found = errorsOf(errors.get(file) ?? {}, ruleId) ?? (errors.has(file) ? 0 : current);
    return isOfUsualConfig(suppressions) ? found : Math.max(found, current);
  });
  return corrected.size > 0 ? withRecount(repo, start, corrected) : start;
}
