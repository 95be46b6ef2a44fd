import type { Edit } from '../syntax/edits.js';

interface Segment<Change> {
  text: string;
  addedBy?: Change;
  removedBy?: Change;
}

/**
 * A text with every change ever made to it, so that it can be written out with any of them left away:
 * for one commit per rule, and for dropping a fix that later ones were made after.
 */
export class EditHistory<Change extends object> {
  private pieces: Segment<Change>[];
  private readonly builtOn = new Map<Change, Set<Change>>();
  /** As `add` was given them. */
  readonly steps: [Change, Edit[]][] = [];

  constructor(text: string) {
    this.pieces = [{ text }];
  }

  render(included: (change: Change) => boolean = () => true): string {
    const shown = this.pieces.filter(
      ({ addedBy, removedBy }) => (!addedBy || included(addedBy)) && !(removedBy && included(removedBy)),
    );
    return shown.map((piece) => piece.text).join('');
  }

  /** The earlier changes whose text this one rewrote or touches. It makes no sense without them. */
  prerequisitesOf(change: Change): Change[] {
    return [...(this.builtOn.get(change) ?? [])];
  }

  /** Takes ordered edits to the text as it is with every change so far. */
  add(change: Change, edits: Edit[]): void {
    const needs = new Set(this.builtOn.get(change));
    for (const edit of edits.toReversed()) {
      const first = this.cut(edit.start);
      const next = this.cut(edit.end);
      for (const piece of this.pieces.slice(Math.max(first - 1, 0), next + 1)) {
        for (const other of [piece.addedBy, piece.removedBy]) if (other && other !== change) needs.add(other);
      }
      for (const piece of this.pieces.slice(first, next)) piece.removedBy ??= change;
      if (edit.text) this.pieces.splice(next, 0, { text: edit.text, addedBy: change });
    }
    this.builtOn.set(change, needs);
    this.steps.push([change, edits]);
  }

  remove(changes: Set<Change>): void {
    this.pieces = this.pieces.filter(({ addedBy }) => !addedBy || !changes.has(addedBy));
    for (const piece of this.pieces) if (piece.removedBy && changes.has(piece.removedBy)) delete piece.removedBy;
  }

  /** Makes sure that a piece starts at this offset, and returns its index. */
  private cut(offset: number): number {
    let left = offset;
    for (const [index, piece] of this.pieces.entries()) {
      if (left === 0) return index;
      if (piece.removedBy) continue;
      if (left < piece.text.length) {
        this.pieces.splice(
          index,
          1,
          { ...piece, text: piece.text.slice(0, left) },
          { ...piece, text: piece.text.slice(left) },
        );
        return index + 1;
      }
      left -= piece.text.length;
    }
    return this.pieces.length;
  }
}
