import { writtenBy, type ChangeSet, type FileState, type Verdict } from '../changes/change-set.js';
import type { JudgeContext, JudgeOptions, JudgeTools } from '../changes/context.js';
import { unanswered } from '../changes/refusals.js';
import type { Operations, Texts } from '../compiler/protocol.js';
import { mayBeTyped } from '../frameworks/file-types.js';
import { withDependents } from '../judge/dependents.js';
import { judge } from '../judge/judge.js';
import type { Finding, FindingId } from '../result/finding.js';
import type { Fix, FixGroup } from '../result/fix.js';
import { isAccepted, NONE_ACCEPTED, type ProposalFacts } from '../result/proposal.js';
import { isMoreTelling, type Refusal } from '../result/reasons.js';
import { identifyFindings } from '../sources/findings.js';
import type { SuppressionsFile } from '../sources/suppressions.js';
import type { Edit } from '../syntax/edits.js';
import { unique } from '../system/lists.js';
import { LineBudget, type Room } from './budget.js';
import { FileSet, type FileSetOptions, type Purpose } from './file-set.js';
import { contentsWith, fixGroupsOf } from './fix-groups.js';
import type { OpenFile } from './tracked-file.js';

export interface WorkspaceOptions extends FileSetOptions {
  budget?: LineBudget;

  suppressions?: SuppressionsFile[];
}

/** All that the judge decided about the functions of one file, as plain data. */
export interface FileVerdicts {
  accepted: Fix[];
  /** Each with the index of its fix. */
  steps: [number, Edit[]][];
  refused: [FindingId, Refusal][];
  left: Finding[];
  hasRejected: boolean;
}

/** Tonight's files and the fixes accepted so far. They live in memory, and change only through the judge. */
export class Workspace {
  private files: FileSet;
  /** In the order in which they were accepted. */
  private accepted: Fix[] = [];
  /** Why each finding that was tried is still there, by its id. */
  private readonly refusals = new Map<FindingId, Refusal>();

  /** What was written by each finding's edit that was refused only for what it assumes. */
  private readonly assuming = new Map<FindingId, string>();
  private readonly budget: LineBudget;
  /** Tells the findings whose fix a person declined. */
  isDeclined: (finding: Finding) => boolean = () => false;

  constructor(
    readonly root: string,
    readonly settings: Readonly<JudgeOptions>,
    private tools: JudgeTools,
    private options: WorkspaceOptions = {},
  ) {
    this.budget = options.budget ?? new LineBudget();

    this.files = new FileSet(root, tools, options);
  }

  private get context(): JudgeContext {
    return {
      ...this.settings,
      ...this.tools,
      isDeclined: (finding) => this.isDeclined(finding),
      isAccepted: () => false,
      room: this.budget.room,
      checkRoom: (lines, isInDraft) => this.budget.check(lines, isInDraft),
    };
  }

  /** Forgets every file and fix. An editor's files can change between any two calls. */
  reset(tools: JudgeTools, options: Pick<WorkspaceOptions, 'suppressions' | 'attributes'>): void {
    this.refusals.clear();
    this.accepted = [];
    this.tools = tools;
    this.options = { ...this.options, ...options };
    this.files = new FileSet(this.root, tools, this.options);
  }

  get fixes(): readonly Fix[] {
    return this.accepted;
  }

  get room(): Room {
    return this.budget;
  }

  /** The texts that differ from those on disk. */
  get changedTexts(): Texts {
    return this.files.changedTexts();
  }

  get fileNames(): string[] {
    return this.files.names;
  }

  file(name: string): OpenFile | undefined {
    return this.files.find(name);
  }

  /** Lints a file and takes it in. Returns why, if it has to be skipped. A file that ESLint ignores is simply left out. */
  open(file: string, purpose?: Purpose): Promise<string | undefined> {
    return this.files.open(file, purpose);
  }

  /** The same, for a text that is not on disk. */
  take(file: string, whole: string): Promise<string | undefined> {
    return this.files.take(file, whole);
  }

  /** How many errors the repo's own config finds in some files, by rule. They need not be ones that may be edited. */
  async ownErrorsIn(names: string[]): Promise<Map<string, Record<string, number>>> {
    const files = await Promise.all(names.map((name) => this.files.reach(name)));
    return new Map(files.flatMap((file) => (file ? [[file.name, file.ownErrors]] : [])));
  }

  /** The findings that a file would have with another text of the same shape. */
  async findingsWith(name: string, text: string): Promise<Finding[]> {
    const { linters } = this.tools;
    linters.showFiles({ ...this.changedTexts, [name]: text });
    const outcome = await linters.lint(name, text);
    this.files.showCurrentTexts();
    return identifyFindings(name, text, this.stateOf(name).source, outcome.kind === 'linted' ? outcome.messages : []);
  }

  /** The file with its syntax tree. */
  stateOf(name: string): FileState {
    return this.files.use(name).state;
  }

  /** The ids of a file's declined findings. */
  declinedIn(file: string): string[] {
    return (this.file(file)?.initial ?? []).filter(this.isDeclined).map(({ id }) => id);
  }

  refusalOf(id: FindingId): Refusal | undefined {
    return this.refusals.get(id);
  }

  /** Whether such a change set, or any for the finding, was refused only for what it assumes. */
  lacksOnlyAssumption({ id }: Finding, changeSet?: ChangeSet): boolean {
    return changeSet ? this.assuming.get(id) === writtenBy(changeSet) : this.assuming.has(id);
  }

  /** Keeps the reason that tells a reviewer most, unless this one `isFinal`. */
  flag(id: FindingId, refusal: Refusal, isFinal = false): undefined {
    const known = this.refusals.get(id);

    if (isFinal || !known || !isMoreTelling(known.reason, refusal.reason)) this.refusals.set(id, refusal);
  }

  /** Changes to types are judged one project at a time. */
  projectOf(file: string): string | undefined {
    return this.tools.compiler.homeOf(file);
  }

  /** Asks the compiler what types it can derive, in the files as they are now. */
  async suggestTypes(
    questions: Operations['suggest']['request']['questions'],
  ): Promise<Operations['suggest']['result']> {
    if (questions.length === 0) return [];
    const answers = this.tools.compiler.ask('suggest', questions[0]!.file, {
      texts: this.files.changedTexts(),
      questions,
    });
    return answers.catch((error: unknown) => questions.map(() => unanswered(error)));
  }

  /** Asks the compiler for what it can tell of the files as they are now. Nothing, if it fails. */
  askCompiler<Op extends 'choices' | 'describe' | 'causes'>(
    op: Op,
    file: string,
    request: Omit<Operations[Op]['request'], 'texts'>,
  ): Promise<Operations[Op]['result'] | undefined> {
    const whole = { ...request, texts: this.files.changedTexts() } as Operations[Op]['request'];
    return this.tools.compiler.ask(op, file, whole).catch(() => undefined);
  }

  /** What the judge says of some change sets, if every proposal were accepted. None is applied. */
  async tryOut(changeSets: ChangeSet[]): Promise<Map<ChangeSet, Verdict>> {
    return (await judge(changeSets, this.files, { ...this.context, isAccepted: () => true })).verdicts;
  }

  /** Hands change sets to the judge, and applies what it accepts. */
  async submit(changeSets: ChangeSet[], acceptances = NONE_ACCEPTED): Promise<Map<ChangeSet, Verdict>> {
    const context = { ...this.context, isAccepted: (proposal: ProposalFacts) => isAccepted(acceptances, proposal) };
    const { verdicts, steps, files } = await judge(changeSets, this.files, context);
    for (const [changeSet, verdict] of verdicts)
      if (verdict.kind === 'refused' && verdict.assumption && changeSet.target)
        this.assuming.set(changeSet.target.id, writtenBy(changeSet));
    for (const { fix, file, edits } of steps) this.files.get(file).history.add(fix, edits);
    for (const fix of unique(steps.map((step) => step.fix))) this.book(fix);
    for (const state of files) this.files.use(state.source.file).state = state;
    this.files.showCurrentTexts();
    return verdicts;
  }

  private book(fix: Fix): void {
    const { line = fix.line } = this.files.get(fix.file).initial.find(({ id }) => id === fix.resolved[0]?.id) ?? {};
    this.accepted.push(Object.assign(fix, { line }));
    this.budget.spend(fix.lines, fix.isInDraft);
  }

  verdictsOn(name: string): FileVerdicts {
    const { history, initial, findings } = this.files.get(name);
    const accepted = unique(history.steps.map(([fix]) => fix));
    return {
      accepted,
      steps: history.steps.map(([fix, edits]) => [accepted.indexOf(fix), edits]),
      refused: initial.flatMap(({ id }) => (this.refusals.has(id) ? [[id, this.refusals.get(id)!] as const] : [])),
      left: findings,
      hasRejected: this.budget.hasRejected,
    };
  }

  /** Takes over what the judge decided about the same untouched file under the same conditions. */
  restoreVerdicts(name: string, { accepted, steps, refused, left, hasRejected }: FileVerdicts): void {
    const file = this.files.get(name);
    for (const [index, edits] of steps) file.history.add(accepted[index]!, edits);
    for (const fix of accepted) this.book(fix);
    for (const [id, refusal] of refused) this.flag(id, refusal);
    file.moveTo(file.history.render(), left);
    if (accepted.length > 0 && mayBeTyped(name)) this.files.showCurrentTexts();
    if (hasRejected) this.budget.noteRejection();
  }

  /** Files that were fixed at the same time finish in any order. This puts the fixes from `first` on in the files' order. */
  sortFixes(first: number, files: string[]): void {
    const places = new Map(files.map((file, index) => [file, index]));
    this.accepted.push(...this.accepted.splice(first).sort((a, b) => places.get(a.file)! - places.get(b.file)!));
  }

  /** Takes fixes back, and those that may rest on them. Returns the latter. */
  async drop(fixes: Fix[]): Promise<Fix[]> {
    const order = new Map(this.accepted.map((fix, index) => [fix, index]));
    const dropped = withDependents(
      this.accepted,
      fixes,
      (fix, other) => order.get(fix)! > order.get(other)! || fix.batch === other.batch,
    );
    for (const gone of dropped) {
      this.budget.spend(-gone.lines, gone.isInDraft);
      for (const name of gone.files) this.files.get(name).history.remove(new Set([gone]));
    }
    this.accepted = this.accepted.filter((other) => !dropped.includes(other));
    const touched = unique(dropped.flatMap(filesOf)).map((name) => this.files.get(name));
    for (const file of touched) file.moveTo(file.history.render(), file.findings);
    this.files.showCurrentTexts();
    for (const file of touched) {
      // The file's other fixes needed the dropped ones to lint clean.
      const fixed = new Set(this.accepted.flatMap(({ resolved }) => resolved.map(({ id }) => id)));
      const other = (await this.files.relint(file, fixed))
        ? undefined
        : this.accepted.find((kept) => filesOf(kept).includes(file.name));
      if (other) dropped.push(other, ...(await this.drop([other])));
      if (other && !touched.slice(touched.indexOf(file) + 1).includes(file)) touched.push(file);
    }
    return dropped.filter((fix) => !fixes.includes(fix));
  }

  /** The new text of every file that these fixes change. `only` narrows which sources are written out. */
  contents(fixes: readonly Fix[] = this.accepted, only?: string[]): Map<string, string> {
    return contentsWith(this.files, this.options.suppressions ?? [], fixes, only);
  }

  /** Tonight's fixes as commits, in an order in which each applies to the one before. They follow the `committed` ones. */
  fixGroups(committed: Fix[] = []): FixGroup<Fix>[] {
    return fixGroupsOf(this.files, this.options.suppressions ?? [], this.accepted, committed);
  }
}

/** The files that a fix edits or removes findings from. */
function filesOf({ files, resolved }: Fix): string[] {
  return [...files, ...resolved.map(({ file }) => file)];
}
