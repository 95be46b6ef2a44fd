import { withRecount, type Start } from '../draft/prepare.js';
import { FileVersions } from '../draft/records/file-versions.js';
import { adjustCounts } from '../draft/revert/suppression-counts.js';
import { scan } from '../engine/scan.js';
import { openToolchain, type Toolchain } from '../setup/toolchain.js';
import { isOfUsualConfig } from '../sources/suppressions.js';
import type { Job } from './fix-files.js';

/** The suppressions files in which one of the draft's counts is not what ESLint finds, with their new text. */
async function recount({ request, repo, start, choice }: Job, tools: Toolchain): Promise<Map<string, string>> {
  const counted = new Set(start.lowered.map(({ file }) => file));
  const files = choice.files.filter((file) => counted.has(file));
  if (files.length === 0) return new Map();
  await scan(tools, files, request.progress);
  const draft = { versions: new FileVersions(repo.clone), head: start.commit, baseCommit: repo.baseCommit };
  return adjustCounts(draft, start.lowered, ({ file, ruleId, suppressions }, current) => {
    const ownErrors = tools.workspace.file(file)?.ownErrors;
    if (!ownErrors) return current;
    const found = ownErrors[ruleId] ?? 0;
    return isOfUsualConfig(suppressions) ? found : Math.max(found, current);
  });
}

/**
 * Opens the tools on a commit whose suppression counts are right. A revert, a person's edit or a merge can leave them
 * wrong, and then a check that runs ESLint would be red before the first fix, and vouch for nothing.
 */
export async function openRecounted(job: Job): Promise<{ toolchain: Toolchain; start: Start }> {
  const { request, repo, tracked, choice } = job;
  const files = [...choice.files, ...choice.backlog];
  const open = ({ commit, linesInDraft }: Start): Promise<Toolchain> =>
    openToolchain(request, repo, { commit, tracked, files }, linesInDraft);
  const toolchain = await open(job.start);
  const corrected = await recount(job, toolchain).catch(async (error: unknown) => {
    await toolchain.close();
    throw error;
  });
  if (corrected.size === 0) return { toolchain, start: job.start };
  await toolchain.close();
  const start = await withRecount(repo, job.start, corrected);
  return { toolchain: await open(start), start };
}
