import type { StandingChange } from '../draft/revert/standing-changes.js';
import type { ChangeSet } from '../changes/change-set.js';
import { closedFence, fenceOfFinding } from '../changes/fence.js';
import type { Fix } from '../result/fix.js';
import { applyEdits, carryEdits, editsBetween, lineEditsBetween, type Edit } from '../syntax/edits.js';
import type { Deadline } from '../system/deadline.js';
import { groupBy } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';
import { dropOffenders, type Verification } from './bisect.js';
import { fixBodies } from './fix-bodies.js';
import { redoFixes } from './redo.js';

const MISPLACED = 'git merges a fix of this file into other code that looks alike.';

const withoutBom = (text: string): string => text.replace(/^\uFEFF/, '');
const filesOf = ({ texts }: StandingChange): string[] => [...texts.keys()];
const isBody = ({ fixes }: StandingChange): boolean => fixes[0]!.kind === 'body';
const isByTools = ({ fixes }: StandingChange): boolean => fixes.every(({ by }) => by !== 'model');

/** No tool writes what a person added to a change, so there it is enough that its findings can be fixed as before. */
function standsInFor({ isPersons, fixes }: StandingChange, made: Fix[]): boolean {
  const resolved = made.flatMap((fix) => fix.resolved).filter(({ ruleId }) => ruleId === fixes[0]!.ruleId);
  return isPersons && resolved.length >= fixes.length;
}

/** Makes a draft's changes once more, in a workspace that has the merged code without them. Each passes the judge anew. */
export class Replay {
  /** The changes that hold, with the workspace's fixes that stand for each. */
  private readonly held = new Map<StandingChange, Fix[]>();
  private readonly objections = new Map<StandingChange, string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly changes: StandingChange[],
    /** The text of each file with every change in it. */
    private readonly merged: Map<string, string>,
    private readonly deadline: Deadline,
  ) {}

  private get pending(): StandingChange[] {
    return this.changes.filter((change) => !this.held.has(change) && !change.isMisplaced);
  }

  /** The changes that no longer hold, and why. */
  get stale(): Map<StandingChange, string> {
    const why = (change: StandingChange): string =>
      this.objections.get(change) ?? 'It cannot be made in the same way on the merged code.';
    const stale = this.changes.filter((change) => !this.held.has(change));
    return new Map(stale.map((change) => [change, change.isMisplaced ? MISPLACED : why(change)]));
  }

  private isAsMerged(file: string): boolean {
    return this.workspace.file(file)?.text === withoutBom(this.merged.get(file)!);
  }

  private editsOf({ texts }: StandingChange): Map<string, Edit[]> | undefined {
    const edits = new Map<string, Edit[]>();
    for (const [name, sides] of texts) {
      const file = this.workspace.file(name);
      const [before, after] = [withoutBom(sides.before), withoutBom(sides.after)];
      const carried = file && !file.unmeasured && carryEdits(editsBetween(before, after), before, file.text);
      if (!carried) return undefined;
      edits.set(name, carried);
    }
    return edits.size > 0 ? edits : undefined;
  }

  /** The pull request must not go on calling a fix identical that is now only compared, or a claimed type inferred. */
  private hold(change: StandingChange, made: Fix[]): void {
    const isIdentical = ({ evidence }: Pick<Fix, 'evidence'>): boolean => evidence === 'identical';
    const isClaimed = ({ typeLabel }: Pick<Fix, 'typeLabel'>): boolean => typeLabel === 'claimed';
    if (isBody(change) && change.fixes.every(isIdentical) && !made.every(isIdentical))
      this.objections.set(change, 'The code with the fix and the code without it are no longer identical.');
    else if (made.some(isClaimed) && !change.fixes.some(isClaimed))
      this.objections.set(change, 'The value now arrives untyped, so nothing checks the type.');
    else if (made.length > 0) this.held.set(change, made);
  }

  private async submit(changes: StandingChange[]): Promise<void> {
    const changeSets = new Map<ChangeSet, StandingChange>();
    for (const change of changes) {
      const edits = this.editsOf(change);
      const { kind, by, tool } = change.fixes[0]!;
      if (edits) changeSets.set({ kind, edits, by, tool, isInDraft: true }, change);
    }
    if (changeSets.size === 0) return;
    for (const [changeSet, verdict] of await this.workspace.submit([...changeSets.keys()])) {
      if (verdict.kind === 'accepted') this.hold(changeSets.get(changeSet)!, [verdict.fix]);
      else this.objections.set(changeSets.get(changeSet)!, verdict.detail);
    }
  }

  /** A fixer or a recipe has conditions of its own, so it must come to the same text again. */
  private async fixAgain(change: StandingChange): Promise<void> {
    const { workspace, deadline } = this;
    const [[name, edits] = []] = this.editsOf(change) ?? [];
    if (!name || !edits) return;
    const { source, findings } = workspace.stateOf(name);
    const { text } = source;
    const expected = applyEdits(text, edits);
    // By place as well, since ids change when the base renames a function or adds a look-alike.
    const hunks = lineEditsBetween(text, expected);
    const { ruleId, function: id } = change.fixes[0]!;
    const ofRule = findings.filter((finding) => finding.ruleId === ruleId);
    const inPlace = ofRule.filter(({ start, end }) => hunks.some((hunk) => start < hunk.end && hunk.start <= end));
    const ids = change.fixes.flatMap((fix) => fix.ids);
    const known = ofRule.filter((finding) => finding.function === id && ids.includes(finding.id));
    const targets = inPlace.length >= change.fixes.length ? inPlace : [...inPlace, ...known];
    const first = workspace.fixes.length;
    await fixBodies(workspace, name, {
      deadline,
      isInDraft: true,
      only: new Set(targets.map((finding) => finding.id)),
    });
    const made = workspace.fixes.slice(first);
    if (workspace.file(name)!.text === expected || standsInFor(change, made)) return this.hold(change, made);
    const refusal = targets.map((finding) => workspace.refusalOf(finding.id)).find(Boolean);
    const [closed] = targets.flatMap((finding) => {
      const fence = fenceOfFinding(source, finding, workspace.settings);
      return fence.kind === 'open' ? [] : closedFence(fence, workspace.settings.threshold);
    });
    if (closed) this.objections.set(change, closed.detail);
    else if (refusal) this.objections.set(change, refusal.detail);
    else if (targets.length < change.fixes.length)
      this.objections.set(change, 'ESLint does not report this finding in the merged code.');
  }

  /** Forgets each change that has lost one of its fixes, and drops each fix that stands for no change. */
  private async settle(): Promise<void> {
    const { workspace } = this;
    for (;;) {
      for (const [change, made] of this.held) {
        const lost = made.find((fix) => !workspace.fixes.includes(fix));
        if (!lost) continue;
        this.held.delete(change);
        const refusal = workspace.refusalOf(lost.resolved[0]!.id);
        this.objections.set(change, refusal?.detail ?? 'It may rest on another fix that no longer holds.');
      }
      const owned = new Set([...this.held.values()].flat());
      const stray = workspace.fixes.findLast((fix) => !owned.has(fix));
      if (!stray) return;
      await workspace.drop(stray);
    }
  }

  /** Commits are not in the order in which the judge saw their fixes, so a refused one may pass after the others. */
  private async replayInPasses(): Promise<void> {
    const { workspace, deadline } = this;
    for (let left = Infinity; this.pending.length < left;) {
      left = this.pending.length;
      for (const change of this.pending.filter(isBody)) {
        if (deadline.passed) return;
        await (isByTools(change) ? this.fixAgain(change) : this.submit([change]));
        await this.settle();
      }
      const compiled = this.pending.filter((change) => !isBody(change));
      const batchOf = (change: StandingChange): string =>
        `${change.fixes[0]!.kind} ${workspace.projectOf(filesOf(change)[0] ?? '')}`;
      for (const batch of groupBy(compiled, batchOf).values()) if (!deadline.passed) await this.submit(batch);
      await this.settle();
    }
    await workspace.checkTypesOfBodies();
    await this.settle();
  }

  /** The judge may refuse as one edit what it accepted fix by fix. Those hold if the tools arrive at the merged text. */
  private async redoRefused(): Promise<void> {
    const { workspace, deadline } = this;
    const refused = this.pending.filter((change) => isByTools(change) && change.texts.size > 0);
    if (refused.length === 0) return;
    const earlier = new Set(workspace.fixes);
    const redos = refused.flatMap(({ fixes }) => fixes.map((fix) => ({ ...fix, before: '', after: '' })));
    await redoFixes(workspace, redos, { deadline, isInDraft: true });
    const made = workspace.fixes.filter((fix) => !earlier.has(fix));
    for (const change of refused) {
      const own = made.filter(({ files }) => files.some((file) => change.texts.has(file)));
      if (filesOf(change).every((file) => this.isAsMerged(file)) || standsInFor(change, own)) this.hold(change, own);
    }
    await this.settle();
  }

  async judge(): Promise<void> {
    await this.replayInPasses();
    await this.redoRefused();
    // Where every change to a file holds, the text that was judged must be the text that would be merged.
    const inDoubt = new Set(
      this.changes.filter((change) => change.isPersons || !this.held.has(change)).flatMap(filesOf),
    );
    for (const change of this.changes)
      if (filesOf(change).some((file) => !inDoubt.has(file) && !this.isAsMerged(file))) this.held.delete(change);
    await this.settle();
  }

  /** Drops the changes that make a check fail which passes without them. */
  async check({ checks, announce }: Pick<Verification, 'checks' | 'announce'>): Promise<void> {
    const { workspace, deadline } = this;
    for (let checked = -1; checked !== workspace.fixes.length; await this.settle()) {
      await dropOffenders({ workspace, checks, deadline, announce, redo: async () => {} });
      checked = workspace.fixes.length;
    }
  }
}
