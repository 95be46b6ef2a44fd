import type { TSESTree } from '@typescript-eslint/types';
import type { Source } from './source.js';

type Comment = TSESTree.Comment;

const DOC_TAGS =
  /@(param|returns?|throws|example|deprecated|see|link\w*|template|typeParam|remarks|todo|private|internal)\b/g;

/** Whether a comment only speaks to people about the code beside it. Any other tag may be a tool's. */
export function isProse({ type, value }: Comment): boolean {
  const isReference = type === 'Line' && /^\/\s*</.test(value);
  return !isReference && !/@\w|^[!#]|copyright|licen[cs]e|©/i.test(value.replace(DOC_TAGS, ''));
}

/** The comments above a file's first statement, but for the doc comment of a declaration there. */
export function headerOf({ program, text }: Source): Comment[] {
  const [first] = program.body;
  const comments = program.comments.filter(({ range }) => range[1] <= (first?.range[0] ?? Infinity));
  const last = comments.at(-1);
  const isDoc =
    last &&
    first &&
    first.type !== 'ImportDeclaration' &&
    last.type === 'Block' &&
    last.value.startsWith('*') &&
    isProse(last) &&
    !/\n\s*\n/.test(text.slice(last.range[1], first.range[0]));
  return isDoc ? comments.slice(0, -1) : comments;
}

export const DIRECTIVE =
  /eslint|@ts-|@type\b|@satisfies|(prettier|biome|deno-lint)-ignore|(istanbul|c8|v8) ignore|[jt]s[hl]int|oxlint|NOSONAR|\$Flow|^\s*(globals?|exported)\s/;
