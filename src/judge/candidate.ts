import type { Finding } from '../result/finding.js';
import type { Span } from '../syntax/ast.js';
import { applyEdits, byPosition, editsBetween, shift, type Edit } from '../syntax/edits.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import type { Written } from '../syntax/tidy.js';
import type { ChangeSet, FileState } from '../changes/change-set.js';

/** A change to one function on its way through the judge. The candidates of one batch lie in different functions. */
export interface Candidate {
  changeSet: ChangeSet;
  /** The edits are ESLint's own fixes of the targets, whoever sent them. */
  isOwnFix: boolean;
  fn: MeasuredFunction;
  /** What `text` replaces: the function, or the statement around it once Prettier has wrapped that anew. */
  region: Span;
  text: string;
  /** What fixers have just written and is still to be tidied, from the region's start. */
  untidy: Written[];
  /** The findings whose fixers made the edits. */
  fixers: Finding[];
}

/** An edit, with the finding whose fixer or suggestion it is. */
export type FixerEdit = Edit & { fixer?: Finding };

export function targetsOf({ target, companions }: ChangeSet): Finding[] {
  return target ? [target, ...(companions?.findings ?? [])] : [];
}

function removesElse(text: string, { start, end, text: written }: Edit): boolean {
  // An edit may begin or end in the middle of the word.
  const [head, tail] = [text.slice(Math.max(start - 4, 0), start), text.slice(end, end + 4)];
  const count = (middle: string): number => (head + middle + tail).split(/\belse\b/).length;
  return count(written) < count(text.slice(start, end));
}

/** Applies edits, given in offsets of the file in which the candidate's text starts at `at`. */
export function applyToCandidate(candidate: Candidate, at: number, edits: FixerEdit[]): void {
  const local = edits.map((edit) => shift(edit, -at)).sort(byPosition);
  candidate.untidy = [];
  let moved = 0;
  for (const edit of local) {
    const start = edit.start + moved;
    if (edit.fixer) candidate.fixers.push(edit.fixer);
    if (edit.fixer && !edit.fixer.layout)
      candidate.untidy.push({ start, end: start + edit.text.length, removesElse: removesElse(candidate.text, edit) });
    moved += edit.text.length - (edit.end - edit.start);
  }
  candidate.text = applyEdits(candidate.text, local);
}

/** Each candidate's edits to the file, word by word. */
export function editsOf({ source }: FileState, { region, text }: Candidate): Edit[] {
  return editsBetween(source.slice(region), text).map((edit) => shift(edit, region.start));
}
