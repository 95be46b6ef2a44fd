import { writeCommits, writeContents } from '../../git/write-commits.js';
import { kindOf } from '../../kinds/all-kinds.js';
import { count, tally } from '../../report/text.js';
import { authorName } from '../../report/wording.js';
import type { Key } from '../../result/fix-labels.js';
import type { FixGroup, FixRecord } from '../../result/fix.js';
import type { CheckReport } from '../../result/night.js';
import type { DraftContext } from '../context.js';
import { latestCopy, type DeclineRecord } from '../declines/decline-record.js';
import { declinesToRecord } from '../declines/declines.js';
import { overlayOf, type Start } from '../prepare.js';
import type { RemoteDraft } from '../records/remote-draft.js';
import { filesOf, idsOf, inertName, withTrailers, type ActiveFix } from '../records/trailers.js';
import { revertMessage } from '../revert/revert.js';
import { textFor, type Convention } from './convention.js';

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

function messageFor(convention: Convention, group: FixRecord[]): string {
  const [{ ruleId, file, proposal }, kind] = [group[0]!, kindOf(group[0]!)];
  const others = filesOf(group).filter((edited) => edited !== file).length;
  const [rule, shortRule] = [inertName(ruleId), inertName(ruleId.split('/').at(-1)!)];
  const summaries = [
    `Fix ${rule} in ${inertName(file)}${others > 0 ? `, with ${count(others, 'other file')}` : ''}`,
    // As much of the path as fits, since many files share a name.
    ...[3, 2, 1].map(
      (parts) =>
        `Fix ${shortRule} in ${others > 0 ? count(others + 1, 'file') : inertName(file.split('/').slice(-parts).join('/'))}`,
    ),
    `Fix ${shortRule}`,
    `Fix ${count(group.length, 'finding')}`,
  ];
  const labels = group.flatMap(({ typeLabel }) => typeLabel ?? []);
  const facts = [
    tally(group, (each) => `by ${authorName(each)}`),
    proposal ? `under the accepted proposal ${proposal.id}` : `evidence: ${tally(group, ({ evidence }) => evidence)}`,
    !kind.isInOneFunction && kind.title,
    labels.length > 0 && `types: ${tally(labels, String)}`,
  ];
  return textFor(convention, summaries, `${count(group.length, 'fix', 'fixes')}: ${facts.filter(Boolean).join('; ')}.`);
}

const RECOUNT = 'Recount the suppressions\n\nThe findings have changed since nightmend lowered these counts.';

interface Step {
  contents: Map<string, string>;
  text: string;
  fixes: FixRecord[];
  withdrawn: Key[];
  undoes?: number;
}

function stepsFor(convention: Convention, draft: RemoteDraft, start: Start, groups: FixGroup[]): Step[] {
  const { revert, recounted, plan } = start;
  const remade = new Set(idsOf(groups.flatMap(({ fixes }) => fixes)));
  const lost = plan.kind === 'rebuild' ? idsOf(draft.active).filter((id) => !remade.has(id)) : [];
  const steps = groups.map(({ contents, fixes }, index) => ({
    contents,
    text: messageFor(convention, fixes),
    fixes,
    withdrawn: index === 0 ? lost : [],
  }));
  if (!revert && !recounted) return steps;
  const [summary = '', ...body] = (revert ? revertMessage(revert) : RECOUNT).split('\n\n');
  const text = textFor(convention, [summary, revert ? 'Take out fixes' : 'Fix counts'], body.join('\n\n'));
  return [
    { contents: overlayOf(start), text, fixes: [], withdrawn: idsOf(revert?.withdrawn ?? []), undoes: revert?.undoes },
    ...steps,
  ];
}

/** The record, unless the commits that stay on the branch have them already. */
function declinesToCommit(
  { declines, commits = [] }: Partial<RemoteDraft>,
  { plan }: Start,
): DeclineRecord | undefined {
  const summary = (record?: DeclineRecord): string =>
    [
      record?.declined,
      record?.restored,
      record?.declinedRules,
      record?.restoredRules,
      record?.accepted?.map(({ id }) => id) ?? 'none',
    ].join(';');
  const record = declines && declinesToRecord(declines);
  const committed = plan.kind === 'append' ? latestCopy(commits, []) : undefined;
  return summary(record) === summary(committed) ? undefined : record;
}

/** Makes tonight's commits in the clone. */
export async function commitFixes(
  { clone, baseCommit, style }: DraftContext,
  draft: RemoteDraft,
  start: Start,
  groups: FixGroup[],
  checks: CheckReport[],
): Promise<Committed> {
  const { onto, round, plan } = start;
  const steps = stepsFor(style.convention, draft, start, groups);
  // A count holds only for the text that it was counted in.
  const counted = start.recounted ? start.lowered.map(({ file }) => file) : [];
  const edited = new Set([...counted, ...steps.flatMap(({ contents }) => [...contents.keys()])]);

  // The base is merged in only when a fix needs it. A merge is noise, and can be refused when the base changed a workflow.
  const tip = plan.kind === 'start' || plan.kind === 'rebuild' ? onto : (draft.tip ?? onto);
  const needsMerge =
    tip !== onto && (start.resolvesConflict || (await clone.changedFiles(tip, onto)).some((file) => edited.has(file)));
  const parent = needsMerge ? onto : tip;
  if (steps.length === 0)
    return {
      head: parent,
      count: Number(needsMerge),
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
    steps.map(({ text, fixes, withdrawn, undoes }, index) => ({
      tree: changes[index]!.tree,
      message: withTrailers(
        changes[index]!,
        text,
        {
          base,
          round,
          fixes,
          checks: fixes.length > 0 ? checks : undefined,
          withdrawn,
          undoes,
          declines: index === 0 ? declinesToCommit(draft, start) : undefined,
        },
        style,
      ),
    })),
    style.signer,
  );
  return {
    head: commits.at(-1)!,
    count: commits.length + Number(needsMerge),
    fixes: steps.flatMap(({ fixes }, index) => fixes.map((fix) => ({ ...fix, commit: commits[index]!, round }))),
    patch,
    isEmpty: difference.length === 0,
  };
}
