import { count } from '../../report/text.js';

/** The most lines that each kind of list may have. */
export interface Caps {
  fixes: number;
  /** For each reason. */
  flagged: number;
  rules: number;
  /** The lines of fixes that need no look have only their box and their place, without a link. */
  isTerse?: boolean;
}

export const IN_REPORT = 'listed by `nightmend tasks`';

/** Up to `cap` lines. `rest` says where the others can be read. */
export function list(lines: string[], cap: number, rest: string): string {
  const more = lines.length > cap ? [`- ${count(lines.length - cap, 'more', 'more')}, ${rest}`] : [];
  return [...lines.slice(0, cap), ...more].join('\n');
}

/** `summary` is HTML, so it takes no text from a repo. */
export function fold(summary: string, blocks: string[]): string {
  return [`<details><summary>${summary}</summary>`, ...blocks, '</details>'].join('\n\n');
}

/** A list whose first lines are open, and whose others are folded. */
export function partlyFolded(lines: string[], open: number, cap: number, rest: string): string {
  // A fold takes as much room as the two lines that it would hide.
  if (Math.min(lines.length, cap) <= open + 2) return list(lines, cap, rest);
  const folded = fold(count(lines.length - open, 'more', 'more'), [list(lines.slice(open), cap - open, rest)]);
  return `${lines.slice(0, open).join('\n')}\n\n${folded}`;
}
