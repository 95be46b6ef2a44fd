import type { TSESTree } from '@typescript-eslint/types';
import { COMMENTS, TYPE_COMMENTS } from '../../kinds/comments/kind.js';
import { BARE_COMMENT, UNUSED_COMMENT } from '../../result/silencing.js';
import { editOfFixer } from '../../sources/findings.js';
import { contains, smallestNodeAround, spanOf, type Span } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { lineStart, startsLine } from '../../syntax/lines.js';
import type { FileContext } from '../code-text.js';
import type { Rule } from '../rule.js';

export function commentAt({ source }: FileContext, { start }: Span): TSESTree.Comment | undefined {
  return source.program.comments.find(({ range }) => range[0] <= start && start < range[1]);
}

/** Removes a comment with its line, or with the space before it. In JSX, its braces go too. */
export function removeComment({ source }: FileContext, comment: TSESTree.Comment): Edit {
  const { text, program } = source;
  const holder = smallestNodeAround(program, spanOf(comment));
  const braces = holder.type === 'JSXEmptyExpression' ? spanOf(holder.parent) : undefined;
  const isAlone = braces && program.comments.filter((other) => contains(braces, spanOf(other))).length === 1;
  const { start, end } = isAlone ? braces : spanOf(comment);
  const rest = /^[ \t]*(\r?\n|$)/.exec(text.slice(end))?.[0];
  if (rest !== undefined && startsLine(text, start)) {
    const gap = lineStart(text, start) === 0 ? /^(\r?\n)*/.exec(text.slice(end + rest.length))![0] : '';
    return { start: lineStart(text, start), end: end + rest.length + gap.length, text: '' };
  }
  // Between JSX tags, a space is text.
  const space = isAlone || startsLine(text, start) ? '' : /[ \t]*$/.exec(text.slice(lineStart(text, start), start))![0];
  return { start: start - space.length, end, text: '' };
}

export const unusedComment: Rule = {
  names: [UNUSED_COMMENT],
  kind: COMMENTS,
  whyNoRewrite: 'The finding is about a comment.',
  commentRecipe: (file, finding) => {
    const comment = commentAt(file, finding);
    if (!comment || !finding.fix) return [];
    // The linter's own fix leaves white space behind. Of several rules, it takes out the unused ones.
    const [start, end] = finding.fix.range;
    return [
      [
        contains({ start, end }, spanOf(comment))
          ? removeComment(file, comment)
          : editOfFixer(file.source.text, finding.fix),
      ],
    ];
  },
};

export const bareComment: Rule = { names: [BARE_COMMENT], whyNoRewrite: 'The finding is about a comment.' };

/** The compiler accepts `@ts-expect-error` only on a line with an error, and the removal only on one without. */
export const banTsComment: Rule = {
  names: ['ban-ts-comment', 'prefer-ts-expect-error'],
  kind: TYPE_COMMENTS,
  whyNoRewrite: 'The finding is about a comment.',
  commentRecipe: (file, finding) => {
    const comment = commentAt(file, finding);
    if (!comment || !/^\W*@ts-ignore\b/.test(comment.value)) return [];
    const start = file.source.text.indexOf('@ts-ignore', comment.range[0]);
    const expecting = finding.message.includes('ts-expect-error')
      ? [[{ start, end: start + '@ts-ignore'.length, text: '@ts-expect-error' }]]
      : [];
    return [[removeComment(file, comment)], ...expecting];
  },
};
