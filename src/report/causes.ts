import type { Cause } from '../result/finding.js';
import { groupBy } from '../system/lists.js';
import { count, oneLine, place } from './text.js';

export interface CountedCause extends Cause {
  findings: number;
}

/** How many causes the draft and `tasks` lead with. */
export const MOST_CAUSES = 10;

/** The largest first. */
export function causesOf(findings: { cause?: Cause }[]): CountedCause[] {
  const groups = groupBy(
    findings.flatMap(({ cause }) => cause ?? []),
    ({ file, line, what }) => `${file} ${line} ${what}`,
  );
  return [...groups.values()]
    .map((own) => ({ ...own[0]!, findings: own.length }))
    .sort((a, b) => b.findings - a.findings);
}

/** One line each, for the causes of more than one finding. */
export function causeLines(
  causes: CountedCause[],
  most: number,
  linkTo?: (cause: Cause) => string | undefined,
): string[] {
  return causes
    .filter(({ findings }) => findings > 1)
    .slice(0, most)
    .map(
      (cause) =>
        `- ${oneLine(cause.what)}, at ${place(cause.file, cause.line, linkTo?.(cause))}: ${count(cause.findings, 'finding')}`,
    );
}
