import { BARE_COMMENT, UNUSED_COMMENT } from '../result/silencing.js';
import { lineAround, lineNumberAt, lineStart } from '../syntax/lines.js';
import type { LintMessage } from './source.js';

const FOR_ONE_LINE =
  /\/\/[ \t]*(?:es|ox)lint-disable-(?:next-)?line\b.*|\/\*[ \t]*(?:es|ox)lint-disable-(?:next-)?line\b.*?\*\//g;

/** A comment right above, or after `--`, gives a reason. That is a person's decision, which stays. */
function givesReason(text: string, start: number, comment: string): boolean {
  const above = lineAround(text, Math.max(lineStart(text, start) - 1, 0));
  return (
    / --+ /.test(comment) ||
    /\/\/.*\/\//.test(comment) ||
    (lineStart(text, start) > 0 && /^\s*\{?(\/\/|\/\*(?!\*))/.test(above))
  );
}

/** A message for each disable comment that is in use and gives no reason. A fix may make it needless. */
export function needlessCommentCandidates(whole: string, reported: LintMessage[]): LintMessage[] {
  const text = whole.replace(/^\uFEFF/, '');
  return [...text.matchAll(FOR_ONE_LINE)].flatMap(({ 0: comment, index }) => {
    const [line, column] = [lineNumberAt(text, index), index - lineStart(text, index) + 1];
    if (
      givesReason(text, index, comment) ||
      reported.some((other) => other.ruleId === UNUSED_COMMENT && other.line === line)
    )
      return [];
    const place = { line, column, endLine: line, endColumn: column + comment.length };
    return { ruleId: BARE_COMMENT, message: comment, severity: 'warning', ...place, suggestions: [], layout: false };
  });
}
