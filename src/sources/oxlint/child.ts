import { serve } from '../../system/worker.js';
import type { LintOutcome } from '../source.js';
import { RepoOxlint, type OxlintRequest } from './repo-oxlint.js';

/** By folder. One that failed to start stays failed. */
const engines = new Map<string, Promise<RepoOxlint>>();

serve(async (request: OxlintRequest): Promise<LintOutcome> => {
  const { root, home, view } = request;
  if (!engines.has(home.folder))
    engines.set(
      home.folder,
      Promise.resolve().then(() => new RepoOxlint(root, home, view)),
    );
  return (await engines.get(home.folder)!).lint(request);
});
