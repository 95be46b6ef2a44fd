import type { TextFix } from '../../result/finding.js';
import { UNUSED_COMMENT, UNUSED_COMMENT_MESSAGE } from '../../result/silencing.js';
import { applyEdits, shift } from '../../syntax/edits.js';
import { groupBy } from '../../system/lists.js';
import type { LintMessage } from '../source.js';
import type { Diagnostic, Range, TextEdits } from './language-server.js';

/** A diagnostic of `oxlint --format=json`. */
export interface Reported {
  code?: string;
  filename: string;
  message: string;
  severity: string;
  labels?: { span: { line: number } }[];
}

/** `eslint(curly)` is `curly` in the config and in the suppressions, and `typescript(array-type)` is `typescript/array-type`. */
function ruleIdOf(code: string): string {
  return code
    .replace(/^eslint\((.*)\)$/, '$1')
    .replace(/^(?:eslint-plugin-)?(.*)\((.*)\)$/, '$1/$2')
    .replace(/^typescript-eslint\//, 'typescript/');
}

export function toFix(text: string, offers: TextEdits): TextFix {
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  const offsetOf = ({ line, character }: Range['start']): number => (lineStarts[line] ?? text.length) + character;
  const edits = offers.map(({ range, newText }) => ({
    start: offsetOf(range.start),
    end: offsetOf(range.end),
    text: newText,
  }));
  const [start, end] = [Math.min(...edits.map((edit) => edit.start)), Math.max(...edits.map((edit) => edit.end))];
  return {
    range: [start, end],
    text: applyEdits(
      text.slice(start, end),
      edits.map((edit) => shift(edit, -start)),
    ),
  };
}

/** Such as a syntax error. */
export function isFatal({ code, message }: Pick<Diagnostic, 'code' | 'message'>): boolean {
  return !code && !UNUSED_COMMENT_MESSAGE.test(message);
}

export function lintMessageOf({ code, message, severity, range: { start, end } }: Diagnostic): LintMessage {
  return {
    ruleId: code ? ruleIdOf(code) : UNUSED_COMMENT,
    message: message.replace(/\.?\nhelp: /, '. '),
    severity: severity === 1 ? 'error' : 'warning',
    line: start.line + 1,
    column: start.character + 1,
    endLine: end.line + 1,
    endColumn: end.character + 1,
    suggestions: [],
    layout: false,
    isOwnError: severity === 1 && Boolean(code),
    linter: 'oxlint',
  };
}

/** Each at the start of its line. Returns `undefined` where the file could not be linted. */
export function messagesOf(reported: Reported[]): LintMessage[] | undefined {
  if (reported.some(isFatal)) return undefined;
  return reported.map(({ code, message, severity, labels }) => {
    const start = { line: (labels?.[0]?.span.line ?? 1) - 1, character: 0 };
    return lintMessageOf({ code, message, severity: severity === 'error' ? 1 : 2, range: { start, end: start } });
  });
}

export function withErrorCounts(messages: LintMessage[]): {
  messages: LintMessage[];
  ownErrors: Record<string, number>;
} {
  const errors = groupBy(
    messages.filter(({ isOwnError }) => isOwnError),
    ({ ruleId }) => ruleId,
  );
  return {
    messages: messages.toSorted((a, b) => a.line - b.line || a.column - b.column),
    ownErrors: Object.fromEntries([...errors].map(([ruleId, { length }]) => [ruleId, length])),
  };
}
