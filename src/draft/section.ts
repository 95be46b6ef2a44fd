import { count } from '../report/text.js';

const MAX_OPEN_LIST_LENGTH = 10;

interface ListOptions {
  /** The most lines to show. */
  cap: number;
  /** Says where the lines beyond the cap can be read. */
  rest: string;
  unfolded?: boolean;
}

/** A heading and its list. A long list is folded. */
export function section(heading: string, lines: string[], { cap, rest, unfolded }: ListOptions): string {
  const more = lines.length > cap ? [`- ${count(lines.length - cap, 'more', 'more')}, ${rest}`] : [];
  const shown = [...lines.slice(0, cap), ...more].join('\n');
  if (unfolded || lines.length <= MAX_OPEN_LIST_LENGTH) return `${heading}\n\n${shown}`;
  return `${heading}\n\n<details><summary>Show ${lines.length.toLocaleString('en')}</summary>\n\n${shown}\n\n</details>`;
}
