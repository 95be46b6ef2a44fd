import type { Repo } from '../setup/open-repo.js';
import { readCommitStyle, type CommitStyle } from './commit/commit-style.js';

/** Where a night's draft lives. */
export interface DraftContext extends Repo {
  branch: string;
  style: CommitStyle;
}

export function draftBranchOf({ base }: Pick<Repo, 'base'>): string {
  return `nightmend/${base}`;
}

/** `willPush`: only commits that are pushed are signed. */
export async function openDraftContext(repo: Repo, willPush: boolean): Promise<DraftContext> {
  const { commit } = repo.settings;
  const style = await readCommitStyle(repo, { ...commit, sign: commit.sign && willPush });
  return { ...repo, branch: draftBranchOf(repo), style };
}
