import { MAX_BODY_LENGTH } from '../draft/text/body.js';
import { fenced } from '../mcp/tool.js';
import { ruleFor } from '../recipes/all-rules.js';
import { code, count, functionName, place, tally } from '../report/text.js';
import type { Observations } from './result.js';

export const REVIEW_MARK = '<!-- nightmend-review:v1 -->';
const MAX_PATCH_LENGTH = 20_000;
/** Tried in turn until the comment fits. */
const CAPS = [50, 15, 3];

export interface Commented extends Observations {
  head: string;
  threshold: number;
  link(file: string, line: number): string | undefined;
}

function fixesSection({ findings, patch }: Commented): string[] {
  const fixed = findings.filter((finding) => finding.status === 'fixed');
  if (!patch) return [];
  const hazards = [...new Set(fixed.map(({ ruleId }) => ruleId))].filter((ruleId) => ruleFor(ruleId).hazard);
  return [
    '### Fixes that you can apply',
    `${count(fixed.length, 'finding')} fixed (evidence: ${tally(fixed, ({ evidence }) => evidence)}).`,
    ...hazards.map((ruleId) => `${code(ruleId)}: ${ruleFor(ruleId).hazard}`),
    Buffer.byteLength(patch) > MAX_PATCH_LENGTH
      ? "The patch is too long for a comment. It is in nightmend's local report."
      : `<details><summary>The patch, for <code>git apply</code></summary>\n\n${fenced(patch.replace(/\n$/, ''), 'diff')}\n\n</details>`,
  ];
}

function render(review: Commented, cap: number): string {
  const { findings, complex, violations, checks, opinions, skipped, notRun, head, threshold, link } = review;
  const at = ({ file, line }: { file: string; line: number }): string => place(file, line, link(file, line));
  const section = (heading: string, lines: string[], lead = ''): string[] =>
    lines.length === 0
      ? []
      : [
          `### ${heading}`,
          lead,
          [...lines.slice(0, cap), ...(lines.length > cap ? [`and ${lines.length - cap} more`] : [])]
            .map((line) => `- ${line}`)
            .join('\n'),
        ];
  const failing = checks.filter(({ passed }) => !passed);
  const verdict = [
    count(findings.length, 'new finding'),
    ...(review.comments.length > 0
      ? [count(review.comments.length, 'new comment that silences', 'new comments that silence')]
      : []),
    ...(review.suppressions.length > 0 ? [count(review.suppressions.length, 'raised suppression count')] : []),
    `${count(complex.length, 'function')} made too complex`,
    count(violations.length, 'policy violation'),
    notRun
      ? 'checks not run'
      : checks.length === 0
        ? 'no checks found'
        : failing.length > 0
          ? `${count(failing.length, 'check fails', 'checks fail')}`
          : 'checks pass',
  ];
  return [
    REVIEW_MARK,
    `**nightmend** on ${head.slice(0, 10)}: ${verdict.join(', ')}.`,
    notRun
      ? `None of this pull request's code was run, because ${notRun}. It was linted with the base branch's config, and no fixes are offered.`
      : '',
    ...section(
      'Policy violations',
      violations.map((violation) => `${at(violation)} ${violation.kind}: ${code(violation.what, 100)}`),
    ),
    ...section(
      'New findings',
      findings.map(
        (finding) =>
          `${at(finding)} ${code(finding.ruleId)}: ${code(finding.message, 160)}${finding.status === 'fixed' ? ' (fix below)' : ''}`,
      ),
    ),
    ...section(
      'New comments that silence',
      review.comments.map((comment) => `${at(comment)} ${code(comment.text, 160)}`),
    ),
    ...section(
      'Raised suppression counts',
      review.suppressions.map(
        (entry) => `${code(entry.file)} ${code(entry.ruleId)}: from ${entry.before} to ${entry.count}`,
      ),
    ),
    ...section(
      `Complexity of ${threshold} or more`,
      complex.map(
        (fn) =>
          `${at(fn)} ${functionName(fn.function, 80)}: ${fn.before === null ? 'new, at' : `from ${fn.before} to`} ${fn.after}`,
      ),
    ),
    ...section(
      'Checks',
      checks.map(
        ({ command, passed, summary = '' }) =>
          `${code(command)} ${
            passed
              ? 'passes'
              : `**fails**${summary
                  .split('\n')
                  .map((line) => `\n  - ${code(line, 200)}`)
                  .join('')}`
          }`,
      ),
    ),
    ...fixesSection(review),
    ...section(
      "The model's opinion",
      opinions.map((note) => `${at(note)} ${code(note.text, 400)}`),
      'A language model wrote these, and nothing has checked them.',
    ),
    ...section(
      'Not linted',
      skipped.map(({ file, why }) => `${code(file)}: ${code(why, 160)}`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** All that comes from the pull request, a linter or a model stands in code spans or a fence. */
export function composeComment(review: Commented): string {
  return (
    CAPS.map((cap) => render(review, cap)).find((text) => Buffer.byteLength(text) < MAX_BODY_LENGTH) ??
    render(review, 0)
  );
}
