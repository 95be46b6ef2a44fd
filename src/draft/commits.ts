import { writeCommits, writeContents } from '../git/write-commits.js';
import { editsBetween, mapOffset } from '../syntax/edits.js';
import type { Fix } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { lineNumberAt } from '../syntax/lines.js';
import { count, groupBy, tally } from '../report/text.js';
import { AUTHOR_NAMES } from '../report/wording.js';
import type { CheckReport } from '../result/night.js';
import type { Start } from './prepare.js';
import type { DraftContext, RemoteDraft } from './remote-draft.js';
import { idsOf, inertName, withTrailers, type ActiveFix } from './trailers.js';

export interface Committed {
  head: string;
  /** How many commits are new tonight. */
  count: number;
  fixes: ActiveFix[];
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
      const needs = workspace.files.get(file)!.history.prerequisitesOf(fix);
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

interface Step {
  contents: Map<string, string>;
  text: string;
  fixes: Fix[];
  withdrawn: string[];
}

function stepsFor(draft: RemoteDraft, { revert, plan }: Start, workspace: Workspace | undefined): Step[] {
  const redone = new Set(idsOf(workspace?.fixes ?? []));
  const lost = plan.kind === 'rebuild' ? idsOf(draft.active).filter((id) => !redone.has(id)) : [];
  const done: Fix[] = [];
  const steps = (workspace ? groupFixes(workspace) : []).map((group, index) => {
    done.push(...group);
    const contents = workspace!.contents(done, group[0]!.file);
    return {
      contents,
      text: messageFor(group),
      fixes: atTheirLines(workspace!, group, contents),
      withdrawn: index === 0 ? lost : [],
    };
  });
  if (!revert) return steps;
  const text = 'Take out the unticked fixes\n\nOther fixes to the same functions follow again.';
  return [{ contents: revert.contents, text, fixes: [], withdrawn: idsOf(revert.withdrawn) }, ...steps];
}

/** Makes tonight's commits in the clone. */
export async function commitFixes(
  { clone, baseCommit }: DraftContext,
  draft: RemoteDraft,
  start: Start,
  workspace: Workspace | undefined,
  checks: CheckReport[],
): Promise<Committed> {
  const { onto, round, plan } = start;
  const steps = stepsFor(draft, start, workspace);
  const edited = new Set(steps.flatMap(({ contents }) => [...contents.keys()]));

  // The base is merged in only when a fix needs it. A merge is noise, and can be refused when the base changed a workflow.
  const tip = plan.kind === 'start' || plan.kind === 'rebuild' ? onto : (draft.tip ?? onto);
  const needsMerge = tip !== onto && (await clone.changedFiles(tip, onto)).some((file) => edited.has(file));
  const parent = needsMerge ? onto : tip;
  if (steps.length === 0)
    return {
      head: parent,
      count: 0,
      fixes: [],
      patch: '',
      isEmpty: onto === baseCommit || (await clone.changedFiles(baseCommit, onto)).length === 0,
    };

  const texts = steps.map(({ contents }) => contents);
  const changes = await writeContents(clone, parent, texts);
  const whole =
    parent === onto ? changes : await writeContents(clone, onto, [new Map(texts.flatMap((contents) => [...contents]))]);
  const [patch, difference, base = baseCommit] = await Promise.all([
    clone.patch(onto, whole.at(-1)!.tree),
    clone.changedFiles(baseCommit, whole.at(-1)!.tree),
    clone.mergeBase(parent, baseCommit),
  ]);
  const commits = await writeCommits(
    clone,
    parent,
    steps.map(({ text, fixes, withdrawn }, index) => ({
      tree: changes[index]!.tree,
      message: withTrailers(changes[index]!, text, {
        base,
        round,
        fixes,
        checks: fixes.length > 0 ? checks : undefined,
        withdrawn,
      }),
    })),
  );
  return {
    head: commits.at(-1)!,
    count: commits.length + Number(needsMerge),
    fixes: steps.flatMap(({ fixes }, index) => fixes.map((fix) => ({ ...fix, commit: commits[index]! }))),
    patch,
    isEmpty: difference.length === 0,
  };
}
