import { isDeepStrictEqual } from 'node:util';
import type { Linter } from '../sources/eslint/eslint.js';
import type { Span } from '../syntax/ast.js';
import { applyEdits, byPosition, editsBetween, mapOffset, type Edit } from '../syntax/edits.js';
import { tryParse, type Source } from '../syntax/source.js';
import type { ChangeSet, FileState } from './change-set.js';

/** Ordered edits to one text, each with the change set that it is for. */
export type EditLayer = (Edit & { owner: ChangeSet })[];

function distance(a: Span, b: Span): number {
  return Math.max(a.start - b.end, b.start - a.end, 0);
}

/** One file with a batch of change sets in it, and then their formatting and follow-on fixes. */
export class EditedFile {
  readonly layers: EditLayer[] = [];
  /** What each change set wrote, in `text`. */
  readonly spans = new Map<ChangeSet, Span[]>();
  text: string;
  private parsed: Source | Error | undefined;
  private isFormatted = false;

  constructor(
    readonly state: FileState,
    readonly members: ChangeSet[],
  ) {
    this.text = state.source.text;
    const layer: EditLayer = [];
    for (const owner of members) {
      this.spans.set(owner, []);
      // Two change sets may need the same import. The first one writes it.
      for (const edit of owner.edits.get(this.name)!)
        if (!layer.some((other) => isDeepStrictEqual({ ...edit, owner: other.owner }, other)))
          layer.push({ ...edit, owner });
    }
    this.apply(layer);
  }

  get name(): string {
    return this.state.source.file;
  }

  get source(): Source | Error {
    return (this.parsed ??= tryParse(this.name, this.text));
  }

  apply(given: EditLayer): void {
    const layer = given.toSorted(byPosition);
    if (layer.length === 0) return;
    for (const spans of this.spans.values())
      for (const span of spans) {
        const start = mapOffset(span.start, layer);
        Object.assign(span, {
          start,
          end: span.end > span.start ? Math.max(mapOffset(span.end - 1, layer) + 1, start) : start,
        });
      }
    let moved = 0;
    for (const { start, end, text, owner } of layer) {
      const spans = this.spans.get(owner) ?? this.spans.set(owner, []).get(owner)!;
      spans.push({ start: start + moved, end: start + moved + text.length });
      moved += text.length - (end - start);
    }
    this.text = applyEdits(this.text, layer);
    this.layers.push(layer);
    this.parsed = undefined;
    this.isFormatted = false;
  }

  nearestTo(span: Span): ChangeSet {
    const gap = (owner: ChangeSet): number => Math.min(...this.spans.get(owner)!.map((own) => distance(own, span)));
    return this.members.reduce((best, owner) => (gap(owner) < gap(best) ? owner : best));
  }

  /** A file that the repo's Prettier left unchanged stays so. */
  async format(linter: Linter): Promise<void> {
    if (this.isFormatted || !this.state.prettierClean) return;
    const formatted = (await linter.format(this.name, this.text))?.replace(/^\uFEFF/, '') ?? this.text;
    this.apply(editsBetween(this.text, formatted).map((edit) => ({ ...edit, owner: this.nearestTo(edit) })));
    this.isFormatted = true;
  }

  /** The lines that one change set removes plus those that it adds. */
  linesOf(owner: ChangeSet): number {
    const linesAt = (text: string, spans: Span[]): number => {
      const starts = new Set<number>();
      for (const { start, end } of spans) {
        const from = text[start] === '\n' && end > start ? start + 1 : start;
        if (end === start && (text[start - 1] ?? '\n') === '\n') continue;
        starts.add(text.lastIndexOf('\n', from - 1));
        for (let at = text.indexOf('\n', from); at >= 0 && at < end - 1; at = text.indexOf('\n', at + 1))
          starts.add(at);
      }
      return starts.size;
    };
    return linesAt(this.state.source.text, owner.edits.get(this.name)!) + linesAt(this.text, this.spans.get(owner)!);
  }
}
