import { isInOneFunction } from '../../judge/dependents.js';
import type { FixExample } from '../../mcp/tool.js';
import { canonicalRule } from '../../result/rule-names.js';
import type { Repo } from '../../setup/open-repo.js';
import { FileVersions } from './file-versions.js';
import { readTrailers } from './trailers.js';

const MAX_COMMITS = 3;
const MAX_FIXES_A_COMMIT = 5;

async function findMergedFix({ clone, baseCommit }: Repo, ruleId: string): Promise<FixExample | undefined> {
  const versions = new FileVersions(clone);
  const search = ['--fixed-strings', '--all-match', '--grep=Nightmend-Fix:', `--grep=${canonicalRule(ruleId)}"`];
  const listed = await clone.git.output([
    'rev-list',
    '--min-parents=1',
    `-${MAX_COMMITS}`,
    ...search,
    baseCommit,
    '--',
  ]);
  for (const sha of listed.split('\n').filter(Boolean)) {
    const commits = await clone.commitsIn(sha, [`${sha}^@`]);
    const fixes = commits.flatMap((commit) => readTrailers(commit).fixes ?? []);
    for (const fix of fixes
      .filter((each) => each.ruleId === ruleId && isInOneFunction(each))
      .slice(0, MAX_FIXES_A_COMMIT)) {
      const sides = await versions.functionSides(sha, fix.file, fix.function);
      // One that was reverted or rewritten since is not what the repo wants.
      if (sides && sides.before !== sides.after && (await versions.text(baseCommit, fix.file))?.includes(sides.after))
        return sides;
    }
  }
  return undefined;
}

/** Looks up, once for each rule, a fix of nightmend's that the base branch has merged and still holds. */
export function mergedFixes(repo: Repo): (ruleId: string) => Promise<FixExample | undefined> {
  const known = new Map<string, Promise<FixExample | undefined>>();
  return (ruleId) => {
    // An example is only a help, so a history that cannot be read costs no task.
    if (!known.has(ruleId))
      known.set(
        ruleId,
        findMergedFix(repo, ruleId).catch(() => undefined),
      );
    return known.get(ruleId)!;
  };
}
