import type { Refusal } from '../result/reasons.js';
import type { Formatter } from '../sources/formatter/formatter.js';
import { contains, distance, spanOf, type Node, type Span } from '../syntax/ast.js';
import {
  applyEdits,
  byPosition,
  compatibleEdits,
  countChangedLines,
  editsBetween,
  mapOffset,
  shift,
  type Edit,
} from '../syntax/edits.js';
import { TOP_LEVEL, type MeasuredFunction } from '../syntax/functions.js';
import { Source, tryParse } from '../syntax/source.js';
import { isInStatementList } from '../syntax/statements.js';
import { tidy, type Written } from '../syntax/tidy.js';
import { sum } from '../system/lists.js';
import type { FileState, FixerEdit, Member } from './change-set.js';
import { LEAVES_FUNCTION, REFORMATS_OUTSIDE } from './refusals.js';

/** Ordered edits to one text, each with the change set that it is for. */
export type EditLayer = (FixerEdit & { owner: Member })[];

/** The part of a file that one change set edits. `fn` is there for a kind that is held to one function. */
export interface Side {
  source: Source;
  spans: Span[];
  fn?: MeasuredFunction;
}

/** Other change sets may have edited other parts of the file. */
export interface FileChange {
  member: Member;
  before: Side;
  after: Side;
}

function growthOf(edits: Edit[]): number {
  return sum(edits.map(({ start, end, text }) => text.length - (end - start)));
}

function removesElse(text: string, { start, end, text: written }: Edit): boolean {
  // An edit may begin or end in the middle of the word.
  const [head, tail] = [text.slice(Math.max(start - 4, 0), start), text.slice(end, end + 4)];
  const count = (middle: string): number => (head + middle + tail).split(/\belse\b/).length;
  return count(written) < count(text.slice(start, end));
}

function functionAt(source: Source | Error, span: Span | undefined): MeasuredFunction | undefined {
  return source instanceof Source
    ? source.functions.find(({ start, end }) => start === span?.start && end === span.end)
    : undefined;
}

function linesAt(text: string, spans: Span[]): number {
  const starts = new Set<number>();
  for (const { start, end } of spans) {
    const from = text[start] === '\n' && end > start ? start + 1 : start;
    if (end === start && (text[start - 1] ?? '\n') === '\n') continue;
    starts.add(text.lastIndexOf('\n', from - 1));
    for (let at = text.indexOf('\n', from); at >= 0 && at < end - 1; at = text.indexOf('\n', at + 1)) starts.add(at);
  }
  return starts.size;
}

/** One file with a batch of change sets in it, and then their formatting and follow-on fixes. */
export class EditedFile {
  readonly layers: EditLayer[] = [];
  /** What each change set wrote, in `text`. */
  readonly spans = new Map<Member, Span[]>();
  /** The edits of fixers and suggestions, before they were cut into words. */
  readonly fixerEdits: EditLayer = [];
  text: string;
  private parsed: Source | Error | undefined;
  /** What fixers have written since the text was last formatted. Missing while it is formatted. */
  private untidy: (Written & { owner: Member })[] | undefined;

  constructor(
    readonly state: FileState,
    readonly members: Member[],
  ) {
    this.text = state.source.text;
    const layer = new Map<string, EditLayer[number]>();
    for (const owner of members) {
      this.spans.set(owner, []);
      // Two change sets may need the same import. The first one writes it.
      for (const edit of owner.edits.get(this.name)!) {
        const key = `${edit.start} ${edit.end} ${edit.text}`;
        const known = layer.get(key);
        if (!known || known.owner === owner) layer.set(known ? `${key} ${layer.size}` : key, { ...edit, owner });
      }
    }
    this.apply([...layer.values()]);
  }

  get name(): string {
    return this.state.source.file;
  }

  get source(): Source | Error {
    return (this.parsed ??= tryParse(this.name, this.text));
  }

  apply(given: EditLayer): void {
    if (given.length === 0) return;
    const whole = given.toSorted(byPosition);
    this.fixerEdits.push(...whole.filter(({ fixer }) => fixer));
    let moved = 0;
    this.untidy = whole.flatMap(({ fixer, owner, ...edit }) => {
      const start = edit.start + moved;
      moved += growthOf([edit]);
      const written = { start, end: start + edit.text.length, removesElse: removesElse(this.text, edit), owner };
      return fixer && !fixer.layout ? written : [];
    });
    // A rewrite replaces its whole function. Word by word, the findings in it keep their places.
    const layer = whole.flatMap(({ owner, start, end, text }) =>
      (owner.fn
        ? editsBetween(this.text.slice(start, end), text).map((edit) => shift(edit, start))
        : [{ start, end, text }]
      ).map((edit) => ({ ...edit, owner })),
    );
    for (const span of [...this.spans.values()].flat()) {
      const start = mapOffset(span.start, layer);
      span.end = span.end > span.start ? Math.max(mapOffset(span.end - 1, layer) + 1, start) : start;
      span.start = start;
    }
    moved = 0;
    for (const edit of layer) {
      this.spans.get(edit.owner)!.push({ start: edit.start + moved, end: edit.start + moved + edit.text.length });
      moved += growthOf([edit]);
    }
    this.text = applyEdits(this.text, layer);
    this.layers.push(layer);
    this.parsed = undefined;
  }

  /** Where an offset of the first text is now. */
  moved(offset: number): number {
    return this.layers.reduce(mapOffset, offset);
  }

  /** Where a part of the first text is now, if it holds all of one change set's edits and none of another's. */
  private isolate(part: Span, owner: Member, layers = this.layers): Span | undefined {
    let span = part;
    for (const layer of layers) {
      const [own, others] = [true, false].map((isOwn) => layer.filter((edit) => (edit.owner === owner) === isOwn));
      if (
        !own!.every((edit) => contains(span, edit)) ||
        others!.some((edit) => edit.start < span.end && span.start < edit.end)
      )
        return undefined;
      const start = span.start + growthOf(others!.filter(({ end }) => end <= span.start));
      span = { start, end: start + span.end - span.start + growthOf(own!) };
    }
    return span;
  }

  /** A change set's part of the file, before and after. The text must parse. */
  changeOf(member: Member): FileChange | Refusal {
    const [was, is] = [this.state.source, this.source as Source];
    const change = (before: Span[], after: Span[], fn?: MeasuredFunction): FileChange => ({
      member,
      before: { source: was, spans: before, fn: member.fn },
      after: { source: is, spans: after, fn },
    });
    const { fn } = member;
    if (!fn) return change(member.edits.get(this.name)!, this.spans.get(member)!);
    if (fn.id === TOP_LEVEL) return change([fn], [is.topLevel], is.topLevel);
    const now = functionAt(is, this.isolate(fn, member));
    if (now) return change([fn], [now], now);

    // A callback that grows or shrinks makes Prettier wrap the statement around it anew.
    const first = this.layers.slice(0, 1);
    const unformatted = this.state.prettierClean && tryParse(this.name, applyEdits(was.text, first.flat()));
    if (!unformatted || !functionAt(unformatted, this.isolate(fn, member, first))) return LEAVES_FUNCTION;
    let statement: Node = fn.node;
    while (!isInStatementList(statement)) statement = statement.parent!;
    const [around, wrapped] = [this.isolate(spanOf(statement), member), is.functionById(fn.id)];
    return !around ? REFORMATS_OUTSIDE : wrapped ? change([spanOf(statement)], [around], wrapped) : LEAVES_FUNCTION;
  }

  /** Gives each edit to the change set that is nearest to it. */
  withOwners(edits: FixerEdit[]): EditLayer {
    const places = this.members.map((member) => {
      const { fn } = member;
      return fn ? [{ start: this.moved(fn.start), end: this.moved(fn.end) }] : this.spans.get(member)!;
    });
    return edits.map((edit) => {
      const gaps = places.map((spans) => Math.min(...spans.map((span) => distance(span, edit))));
      return { ...edit, owner: this.members[gaps.indexOf(Math.min(...gaps))]! };
    });
  }

  /** A file that the repo's Prettier left unchanged stays so. In any other, what fixers wrote in a function is tidied. */
  async format(formatter: Formatter): Promise<void> {
    const { untidy, state } = this;
    if (!untidy) return;
    const { tidyUp } = this.members.find((member) => member.tidyUp) ?? {};
    const tidyImports = (): void => {
      if (tidyUp && this.source instanceof Source) this.apply(this.withOwners(tidyUp(state, this.source)));
    };
    if (state.prettierClean) {
      tidyImports();
      const formatted = (await formatter.format(this.name, this.text))?.replace(/^\uFEFF/, '') ?? this.text;
      this.apply(this.withOwners(editsBetween(this.text, formatted)));
    } else {
      this.apply(compatibleEdits(this.members.map((owner) => this.tidied(owner, untidy))));
      tidyImports();
    }
    this.untidy = undefined;
  }

  private tidied(owner: Member, untidy: NonNullable<EditedFile['untidy']>): EditLayer {
    const { source } = this;
    const written = untidy.filter((part) => part.owner === owner);
    if (!(source instanceof Source) || written.length === 0) return [];
    const span = owner.fn
      ? this.isolate(owner.fn, owner)
      : owner.proposed && source.functions.findLast((fn) => written.every((part) => contains(fn, part)));
    return span ? tidy(source, span, written, this.state.style).map((edit) => ({ ...edit, owner })) : [];
  }

  /** The lines that one change set removes plus those that it adds. */
  linesOf(owner: Member): number {
    const span = owner.fn && this.isolate(owner.fn, owner);
    if (span) return countChangedLines(this.state.source.slice(owner.fn!), this.text.slice(span.start, span.end));
    return linesAt(this.state.source.text, owner.edits.get(this.name)!) + linesAt(this.text, this.spans.get(owner)!);
  }
}
