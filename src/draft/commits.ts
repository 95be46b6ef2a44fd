import { editsBetween, mapOffset } from '../judge/edits.js';
import type { Fix } from '../judge/tracked-file.js';
import type { Workspace } from '../judge/workspace.js';
import { lineNumberAt } from '../lint/lines.js';
import { count, groupBy, tally } from '../report/text.js';
import { AUTHOR_NAMES } from '../report/wording.js';
import type { CheckReport } from '../result/night.js';
import type { Start } from './prepare.js';
import type { DraftSite, RemoteDraft } from './remote-draft.js';
import { commitWithTrailers, idsOf, inertName, type StandingFix } from './trailers.js';

export interface Committed {
  head: string;
  /** How many commits are new tonight. */
  count: number;
  fixes: StandingFix[];
  /** Tonight's change, for `git apply`. */
  patch: string;
  /** Merging the draft would change nothing. */
  isEmpty: boolean;
}

/** One group per rule and file. A fix that rewrites a later group's text has to come after it, in a group of its own. */
function groupFixes(workspace: Workspace): Fix[][] {
  const byFile = [...groupBy(workspace.fixes, ({ file }) => file)];
  return byFile.flatMap(([file, fixes]) => {
    const groups: Fix[][] = [];
    for (const fix of fixes) {
      const needs = workspace.files.get(file)!.weave.prerequisitesOf(fix);
      const earliest = groups.findLastIndex((group) => group.some((other) => needs.includes(other)));
      const group = groups.find(([first], index) => index >= earliest && first!.ruleId === fix.ruleId);
      if (group) group.push(fix);
      else groups.push([fix]);
    }
    return groups;
  });
}

/** Moves each fix's line to where it is in the commit, for the link to it. */
function atTheirLines(workspace: Workspace, group: Fix[], contents: Map<string, string>): Fix[] {
  const { file, original, bom, initial } = workspace.files.get(group[0]!.file)!;
  const text = contents.get(file)!.slice(bom.length);
  const edits = editsBetween(original, text);
  return group.map((fix) => {
    const finding = initial.find(
      ({ key, ruleId }) => ruleId === fix.ruleId && fix.resolved.some((gone) => gone.key === key),
    );
    return finding ? { ...fix, line: lineNumberAt(text, mapOffset(finding.start, edits)) } : fix;
  });
}

function messageFor(group: Fix[]): string {
  const { ruleId, file } = group[0]!;
  const made = `${tally(group, ({ by }) => `by ${AUTHOR_NAMES[by]}`)}; evidence: ${tally(group, ({ evidence }) => evidence)}`;
  return `Fix ${inertName(ruleId)} in ${inertName(file)}\n\n${count(group.length, 'fix', 'fixes')}: ${made}.`;
}

/** Makes tonight's commits in the clone. */
export async function commitFixes(
  { clone, baseCommit }: DraftSite,
  draft: RemoteDraft,
  start: Start,
  workspace: Workspace | undefined,
  checks: CheckReport[],
): Promise<Committed> {
  const { onto, takeOut, round, plan } = start;
  const contents = new Map([...(takeOut?.contents ?? []), ...(workspace?.contents() ?? [])]);
  const tree = await clone.stage(contents);
  const [patch, difference] = await Promise.all([clone.patch(onto, tree), clone.changedFiles(baseCommit, tree)]);

  // The base is merged in only when a fix needs it. A merge is noise, and can be refused when the base changed a workflow.
  const tip = plan.kind === 'start' || plan.kind === 'rebuild' ? onto : (draft.tip ?? onto);
  const needsMerge = tip !== onto && (await clone.changedFiles(tip, onto)).some((file) => contents.has(file));
  let head = needsMerge ? onto : tip;
  const committed: Committed = { head, count: needsMerge ? 1 : 0, fixes: [], patch, isEmpty: difference.length === 0 };
  if (contents.size === 0) return committed;

  await clone.reset(head);
  const base = (await clone.mergeBase(head, baseCommit)) ?? baseCommit;
  const commit = async (files: Map<string, string>, text: string, fixes: Fix[], withdrawn: string[]): Promise<void> => {
    head = await commitWithTrailers(clone, await clone.stage(files), [head], text, {
      base,
      round,
      fixes,
      checks: fixes.length > 0 ? checks : undefined,
      withdrawn,
    });
    committed.count += 1;
    committed.fixes.push(...fixes.map((fix) => ({ ...fix, commit: head })));
  };

  if (takeOut)
    await commit(
      takeOut.contents,
      'Take out the unticked fixes\n\nOther fixes to the same functions follow again.',
      [],
      idsOf(takeOut.withdrawn),
    );
  const redone = new Set(idsOf(workspace?.fixes ?? []));
  let withdrawn = plan.kind === 'rebuild' ? idsOf(draft.standing).filter((id) => !redone.has(id)) : [];
  const done: Fix[] = [];
  for (const group of workspace ? groupFixes(workspace) : []) {
    done.push(...group);
    const files = workspace!.contents(done, group[0]!.file);
    await commit(files, messageFor(group), atTheirLines(workspace!, group, files), withdrawn);
    withdrawn = [];
  }
  return { ...committed, head };
}
