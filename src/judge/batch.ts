import type { Batch, FileSpan, Problem } from '../compiler/protocol.js';
import { editOfFixer, identifyFindings } from '../sources/findings.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import { overlaps } from '../syntax/ast.js';
import { mapOffset } from '../syntax/edits.js';
import { Source } from '../syntax/source.js';
import { unique } from '../system/lists.js';
import type { ChangeSet, FileState } from '../changes/change-set.js';
import { checkSpans } from '../changes/file-scope.js';
import type { JudgeContext, RepoView } from '../changes/context.js';
import { EditedFile, type EditLayer } from '../changes/edited-file.js';
import { checkEveryKind } from '../changes/file-guards.js';
import { checkGuards, type CompiledKind } from '../kinds/all-kinds.js';
import { matchFindings, type Matched } from './match-findings.js';
import { addsFinding, CHANGES_SILENCED, doesNotParse, findingStays, TOUCHES_DECLINED } from '../changes/refusals.js';

/** A file's findings with the batch applied. */
export interface RelintedFile extends Matched {
  state: FileState;
  source: Source;
}

/** Change sets of one kind, applied together to the files that they edit. Problems name them by their index. */
export class CompiledBatch {
  readonly files = new Map<string, EditedFile>();

  /** A file with the same change sets as in `previous` keeps its formatting and follow-on fixes. */
  constructor(
    readonly members: ChangeSet[],
    private readonly states: ReadonlyMap<string, FileState>,
    private readonly repo: RepoView,
    private readonly context: JudgeContext,
    previous?: CompiledBatch,
  ) {
    for (const name of unique(members.flatMap(({ edits }) => [...edits.keys()])).sort()) {
      const own = members.filter(({ edits }) => edits.has(name));
      const known = previous?.files.get(name);
      const isSame = known?.members.length === own.length && own.every((member) => known.members.includes(member));
      this.files.set(name, isSame ? known : new EditedFile(states.get(name)!, own));
    }
  }

  get firstFile(): string {
    return [...this.files.keys()][0]!;
  }

  linesOf(member: ChangeSet): number {
    return [...member.edits.keys()].reduce((sum, name) => sum + this.files.get(name)!.linesOf(member), 0);
  }

  /** As the compiler is asked about it. */
  get request(): Batch {
    const files = [...this.files];
    const before = this.repo.changedTexts();
    const placesOf = (member: ChangeSet): FileSpan[] =>
      [...member.edits.keys()].flatMap((file) =>
        this.files
          .get(file)!
          .spans.get(member)!
          .map((span) => ({ file, ...span })),
      );
    return {
      before,
      after: { ...before, ...Object.fromEntries(files.map(([name, { text }]) => [name, text])) },
      layers: Object.fromEntries(
        files.map(([name, { layers }]) => [
          name,
          layers.map((layer) => layer.map(({ start, end, text }) => ({ start, end, text }))),
        ]),
      ),
      changes: this.members.map((member) => ({
        kind: member.kind,
        edits: Object.fromEntries(member.edits),
        places: placesOf(member),
      })),
    };
  }

  private blame(suspects: ChangeSet[], refusal: Refusal): Problem {
    return { suspects: suspects.map((member) => this.members.indexOf(member)), refusal };
  }

  /** Formats the files, and finds what reading them is enough to refuse. */
  async checkSyntax(kind: CompiledKind): Promise<Problem[]> {
    const problems: Problem[] = [];
    await Promise.all([...this.files.values()].map((file) => file.format(this.context.linter)));
    for (const { name, state, source, members, spans } of this.files.values()) {
      if (!(source instanceof Source)) {
        problems.push(this.blame(members, doesNotParse(source.message)));
        continue;
      }
      for (const member of members) {
        const before = { source: state.source, spans: member.edits.get(name)! };
        const after = { source, spans: spans.get(member)! };
        const written = after.spans.filter(({ start, end }) => start < end);
        const refusal =
          checkSpans(source, written, kind, this.context) ??
          (await checkGuards(kind.guards, { before, after }, this.context)) ??
          checkEveryKind({ before, after }, this.context);
        if (refusal) problems.push(this.blame([member], refusal));
      }
    }
    return problems;
  }

  /** Gives ESLint the edited files while the compiler works on another core. */
  lintAhead(): void {
    for (const { name, state, text } of this.files.values()) this.context.linter.lintAhead(name, state.bom + text);
  }

  /** Lints the edited files, and those in which a type changed. */
  async relint(affected: FileState[], exporting: string[]): Promise<{ relinted: RelintedFile[]; problems: Problem[] }> {
    const { linter } = this.context;
    linter.showFiles(exporting.map((name) => [name, this.states.get(name)!.bom + this.files.get(name)!.text]));
    const problems: Problem[] = [];
    const targets = new Set(this.members.map(({ target }) => target));
    const states = [...[...this.files.values()].map(({ state }) => state), ...affected];
    const relinted = await Promise.all(
      states.map(async (state): Promise<RelintedFile[]> => {
        const edited = this.files.get(state.source.file);
        const source = (edited?.source ?? state.source) as Source;
        const outcome = await linter.lint(source.file, state.bom + source.text);
        const suspects = edited?.members ?? this.members;
        if (outcome.kind !== 'linted' || (edited && outcome.silenced > state.silenced)) {
          problems.push(
            this.blame(
              suspects,
              outcome.kind === 'linted'
                ? CHANGES_SILENCED
                : doesNotParse(outcome.kind === 'failed' ? outcome.why : 'ESLint ignores it'),
            ),
          );
          return [];
        }
        // A disable comment that has nothing left to silence is a finding of its own in many repos.
        if (outcome.silenced < state.silenced) problems.push(this.blame(suspects, CHANGES_SILENCED));
        const findings = identifyFindings(source.file, source.text, source, outcome.messages);
        return [{ state, source, ...matchFindings(state.findings, findings, edited?.layers ?? [], targets) }];
      }),
    );
    return { relinted: relinted.flat(), problems };
  }

  /** For findings in the new texts, the change sets that they most likely come from. */
  async suspectsOf(places: FileSpan[]): Promise<ChangeSet[][]> {
    const mustAsk = this.members.length > 1 && places.length > 0;
    const { after, changes } = this.request;
    const found = mustAsk
      ? await this.context.compiler.ask('attribute', this.firstFile, { after, changes, places })
      : [];
    return places.map((_, index) =>
      found[index]?.length ? found[index].map((at) => this.members[at]!) : this.members,
    );
  }

  /** Applies ESLint's fixes of the findings that the batch added, such as the order of a new import. Says whether there was any. */
  followOn(relinted: RelintedFile[]): boolean {
    return relinted
      .map(({ source, added }) => {
        const file = this.files.get(source.file);
        const layer: EditLayer = [];
        for (const { fix } of file ? added : []) {
          const edit = fix && editOfFixer(source.text, fix);
          const isFree =
            edit &&
            !layer.some((other) =>
              overlaps({ start: other.start - 1, end: other.end + 1 }, { start: fix.range[0], end: fix.range[1] + 1 }),
            );
          if (isFree) layer.push({ ...edit, owner: file!.nearestTo(edit) });
        }
        file?.apply(layer);
        return layer.length > 0;
      })
      .includes(true);
  }

  async checkAdded(relinted: RelintedFile[]): Promise<Problem[]> {
    const added = relinted.flatMap((file) => file.added);
    const suspects = await this.suspectsOf(added.map(({ file, start, end }) => ({ file, start, end })));
    return added.map((finding, index) => this.blame(suspects[index]!, addsFinding(finding)));
  }

  /** Shares out the findings that are gone. Each change set gets its target first. */
  async resolvedBy(relinted: RelintedFile[]): Promise<{ resolved: Map<ChangeSet, Finding[]>; problems: Problem[] }> {
    const gone = relinted.flatMap(({ resolved }) => resolved);
    const resolved = new Map(this.members.map((member) => [member, gone.filter(({ id }) => id === member.target?.id)]));
    const others = gone.filter(({ id }) => !this.members.some(({ target }) => target?.id === id));
    const editors = (finding: Finding): ChangeSet[] =>
      this.members.filter(({ edits }) =>
        edits.get(finding.file)?.some((edit) => edit.start <= finding.start && finding.end <= edit.end),
      );
    const elsewhere = others.filter((finding) => editors(finding).length === 0);
    const moved = ({ file, start }: Finding): FileSpan => {
      const at = (this.files.get(file)?.layers ?? []).reduce(mapOffset, start);
      return { file, start: at, end: at };
    };
    const suspects = await this.suspectsOf(elsewhere.map(moved));
    for (const finding of others)
      resolved.get(editors(finding)[0] ?? suspects[elsewhere.indexOf(finding)]![0]!)!.push(finding);

    const problems = [...resolved].flatMap(([member, findings]) => {
      const { target } = member;
      if (target ? findings[0]?.id !== target.id : findings.length === 0)
        return this.blame([member], findingStays(target));
      return findings.some(this.context.isDeclined) ? this.blame([member], TOUCHES_DECLINED) : [];
    });
    return { resolved, problems };
  }
}
