import type { Forge, Pull } from '../../forge/forge.js';
import { groupBy, unique } from '../../system/lists.js';
import type { DraftContext } from '../context.js';
import { readMarker } from './marker.js';
import { newestBase } from './own-commits.js';

const PREFIX = 'nightmend/';

/** The pull requests from these branches, oldest first. */
async function pullsFromAll(forge: Forge, branches: string[]): Promise<Pull[]> {
  const pulls: Pull[] = [];
  for (const branch of branches) pulls.push(...(await forge.pullsFrom(branch)));
  return pulls.sort((a, b) => a.number - b.number);
}

/** Whether these pull requests, from the branch for another base, are this base's from before it was renamed. */
async function isFormerName({ clone, remote, base, baseCommit }: DraftContext, pulls: Pull[]): Promise<boolean> {
  const last = pulls.at(-1)!;
  const oldTip = await remote.branch(last.head.slice(PREFIX.length));
  // A rename by hand may leave the old name behind, at a commit that this base has.
  if (oldTip) return last.base === base && (await clone.isAncestor(oldTip, baseCommit));
  // Forges retarget an open pull request. One that has ended may still name the base that is gone.
  if (last.base !== base && (await remote.branch(last.base))) return false;
  const head = await remote.fetchPull(last.number);
  const builtOn = head && (await newestBase(clone, head));
  if (last.base === base) return Boolean(builtOn ?? readMarker(last.body));
  return builtOn !== undefined && clone.isAncestor(builtOn, baseCommit);
}

/** This base's pull requests, and the branches that its drafts had under its former names. */
export async function findPulls(context: DraftContext, forge: Forge): Promise<{ pulls: Pull[]; former: string[] }> {
  const { clone, remote, branch } = context;
  const own = await forge.pullsFrom(branch);
  const markers = own.flatMap(({ body }) => readMarker(body) ?? []);
  const recorded = unique(markers.flatMap(({ formerBranches = [] }) => formerBranches)).filter(
    (name) => name !== branch,
  );
  const isUnknown = (name: string): boolean => name !== branch && !recorded.includes(name);
  const orphaned = async (): Promise<string[]> => {
    const refs = await clone.git.line(['for-each-ref', '--format=%(refname:lstrip=3)', 'refs/remotes/origin/']);
    const names = refs.split('\n');
    return names.filter((name) => name.startsWith(PREFIX) && !names.includes(name.slice(PREFIX.length)));
  };
  // Listing every pull request is slow in a large repo, so it ends once a marker has recorded what it found.
  const others =
    markers.length === 0
      ? await forge.pullsFromUnder(PREFIX)
      : await pullsFromAll(forge, (await orphaned()).filter(isUnknown));

  const pulls = [...own];
  const former: string[] = [];
  for (const name of recorded) {
    const earlier = await forge.pullsFrom(name);
    // The old name may be in use again, for a base with drafts of its own.
    const isInUse = await remote.branch(name.slice(PREFIX.length));
    pulls.push(...earlier.filter(({ number }) => !isInUse || number < own[0]!.number));
    former.push(name);
  }
  for (const [name, group] of groupBy(others, ({ head }) => head)) {
    if (!isUnknown(name) || !(await isFormerName(context, group))) continue;
    pulls.push(...group);
    former.push(name);
  }
  return { pulls: pulls.sort((a, b) => a.number - b.number), former };
}
