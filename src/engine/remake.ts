import type { ChangeSet } from '../changes/change-set.js';
import { kindOf, KINDS } from '../kinds/all-kinds.js';
import { Proposer } from '../proposals/proposer.js';
import { proposedAs } from '../proposals/replacements/offer.js';
import type { Finding } from '../result/finding.js';
import type { EarlierFix, Fix } from '../result/fix.js';
import { NONE_ACCEPTED, type Acceptances } from '../result/proposal.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { carryEdits, shift, type Edit } from '../syntax/edits.js';
import { groupBy, unique } from '../system/lists.js';
import type { FixOptions } from '../workspace/budget.js';
import type { Workspace } from '../workspace/workspace.js';
import { fixAcrossFiles } from './fix-across-files.js';
import { fixBodies } from './fix-bodies.js';

/** The fixes that stand for each earlier one that could be remade. Why another could not is flagged on its findings. */
export type Remade = Map<EarlierFix, Fix[]>;

function findingsOf(workspace: Workspace, { file, findings }: EarlierFix): Finding[] {
  return (
    workspace.file(file)?.findings.filter(({ id, anchor }) => findings.includes(id) || findings.includes(anchor)) ?? []
  );
}

/** The same edits, to the files as they are now. Returns `undefined` where the same words have changed since. */
function carried(workspace: Workspace, earlier: EarlierFix): ChangeSet['edits'] | undefined {
  const all = new Map<string, Edit[]>();
  for (const [name, { function: id, before, edits }] of Object.entries(earlier.edits)) {
    const file = workspace.file(name);
    if (!file || file.unmeasured) return undefined;
    const span =
      id === undefined ? { start: 0, end: file.text.length } : workspace.stateOf(name).source.functionById(id);
    const moved = span && carryEdits(edits, before, file.text.slice(span.start, span.end));
    if (!moved) return undefined;
    all.set(
      name,
      moved.map((edit) => shift(edit, span.start)),
    );
  }
  return all.size > 0 ? all : undefined;
}

/** The files of one project are judged together. */
function byProject(workspace: Workspace, fixes: EarlierFix[]): EarlierFix[][] {
  return [...groupBy(fixes, ({ file }) => workspace.projectOf(file)).values()];
}

/** Whether a proposal is still accepted was settled before its fixes were handed over. */
function acceptancesOf(fixes: EarlierFix[]): Acceptances {
  return { ...NONE_ACCEPTED, recorded: fixes.flatMap(({ proposal }) => proposal ?? []) };
}

async function submitEdits(
  workspace: Workspace,
  fixes: EarlierFix[],
  remade: Remade,
  { deadline, isInDraft }: FixOptions,
): Promise<void> {
  for (const kind of KINDS)
    for (const group of byProject(
      workspace,
      fixes.filter((fix) => kindOf(fix) === kind),
    )) {
      const changeSets = new Map<ChangeSet, EarlierFix>();
      for (const earlier of deadline.passed ? [] : group) {
        const [edits, [target]] = [carried(workspace, earlier), findingsOf(workspace, earlier)];
        const { by, tool, proposal, value } = earlier;
        const proposed = proposal?.replacement && proposedAs({ ...proposal, replacement: proposal.replacement });
        if (edits && (target || !proposed))
          changeSets.set({ kind, edits, target, by, tool, isInDraft, proposed, value }, earlier);
      }
      for (const [changeSet, verdict] of changeSets.size > 0
        ? await workspace.submit([...changeSets.keys()], acceptancesOf(group))
        : []) {
        if (verdict.kind === 'accepted') remade.set(changeSets.get(changeSet)!, [verdict.fix]);
        else if (changeSet.target) workspace.flag(changeSet.target.id, verdict);
      }
    }
}

async function askTools(workspace: Workspace, fixes: EarlierFix[], remade: Remade, options: FixOptions): Promise<void> {
  for (const group of byProject(workspace, fixes)) {
    const owners = new Map(
      group.flatMap((earlier) => findingsOf(workspace, earlier).map(({ id }) => [id, earlier] as const)),
    );
    const first = workspace.fixes.length;
    const toolFor = (
      earlier: EarlierFix,
    ): ((workspace: Workspace, files: string[], options: FixOptions) => Promise<void>) | undefined =>
      earlier.proposal ? undefined : kindOf(earlier).isInOneFunction ? fixBodies : fixAcrossFiles;
    for (const [tool, own] of groupBy(group, toolFor)) {
      const only = new Set([...owners].flatMap(([id, earlier]) => (own.includes(earlier) ? id : [])));
      const files = unique(own.map(({ file }) => file));
      if (tool) await tool(workspace, files, { ...options, only });
      else await new Proposer(workspace, acceptancesOf(own)).fixAccepted(files, { ...options, only });
    }
    for (const fix of workspace.fixes.slice(first))
      for (const earlier of unique(fix.resolved.flatMap(({ id }) => owners.get(id) ?? [])))
        remade.set(earlier, [...(remade.get(earlier) ?? []), fix]);
  }
}

/** A fix that was identical must not come back as only compared, as a rename does that misses a new use. Nor an inferred type as claimed. */
function whyWeaker(earlier: EarlierFix, made: Fix[]): string | undefined {
  if (
    kindOf(earlier).isInOneFunction &&
    earlier.evidence === 'identical' &&
    made.some(({ evidence }) => evidence !== 'identical')
  )
    return 'The code with the fix and the code without it are no longer identical.';
  return earlier.typeLabel !== 'claimed' && made.some(({ typeLabel }) => typeLabel === 'claimed')
    ? 'The value now arrives untyped, so nothing checks the type.'
    : undefined;
}

/**
 * Makes earlier fixes again on the text as it is now, without asking a model. Each passes the judge like any other edit.
 * A proposal, or a fixer or a recipe for a function, has conditions of its own, so it is asked again. Other edits are carried over.
 */
export async function remake(workspace: Workspace, fixes: EarlierFix[], options: FixOptions): Promise<Remade> {
  const remade: Remade = new Map();
  const pending = (): EarlierFix[] => fixes.filter((fix) => !remade.has(fix));
  const needsTool = (fix: EarlierFix): boolean =>
    fix.by !== 'model' && (kindOf(fix).isInOneFunction || Boolean(fix.proposal));
  // Commits are not in the order in which the judge saw their fixes, so a refused one may pass after the others.
  for (let left = Infinity; pending().length > 0 && pending().length < left;) {
    left = pending().length;
    await askTools(workspace, pending().filter(needsTool), remade, options);
    await submitEdits(
      workspace,
      pending().filter((fix) => !needsTool(fix)),
      remade,
      options,
    );
    if (pending().length === left)
      await askTools(
        workspace,
        pending().filter((fix) => fix.by !== 'model' && !needsTool(fix)),
        remade,
        options,
      );
  }
  for (const [earlier, made] of remade) {
    const why = whyWeaker(earlier, made);
    if (why) await withdraw(workspace, made, refuse('no-evidence', why, 'Leave this finding to a person.'));
  }
  return stillStanding(workspace, remade);
}

/** Without the earlier fixes that have lost one of their new ones since. */
export function stillStanding(workspace: Workspace, remade: Remade): Remade {
  const standing = new Set(workspace.fixes);
  return new Map([...remade].filter(([, made]) => made.every((fix) => standing.has(fix))));
}

/** Drops fixes for a reason. With `options`, those that had to go with them are remade. */
export async function withdraw(
  workspace: Workspace,
  fixes: Fix[],
  refusal: Refusal,
  options?: FixOptions,
): Promise<void> {
  const lost = await workspace.drop(fixes);
  for (const { resolved, proposal } of fixes)
    for (const { id } of resolved) workspace.flag(id, refusal, Boolean(proposal));
  if (options) await remake(workspace, lost, options);
}
