import { spanOf, walk } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';
import type { Source } from '../syntax/source.js';

const NEEDS_NONE = /^(Identifier|ThisExpression|MemberExpression|CallExpression|ArrayExpression)$/;

/** ESLint's fixer turns `(a as T).b` into `(a).b`, and `a: a as T` into `a: a`. These edits remove what is left over. */
export function removeCastParentheses(source: Source, edits: Edit[]): Edit[] {
  const { text } = source;
  const removals: Edit[] = [];
  walk(source.program, (node) => {
    if (node.type !== 'TSAsExpression' || !NEEDS_NONE.test(node.expression.type)) return true;
    const { start, end } = spanOf(node);
    const isDropped = edits.some((edit) => !edit.text && edit.start === node.expression.range[1] && edit.end === end);
    const { parent, expression } = node;
    if (
      isDropped &&
      parent.type === 'Property' &&
      !parent.computed &&
      expression.type === 'Identifier' &&
      source.slice(spanOf(parent.key)) === expression.name
    )
      removals.push({ start: parent.range[0], end: expression.range[0], text: '' });
    const isObject = node.parent.type === 'MemberExpression' && node.parent.object === node;
    if (isDropped && isObject && text[start - 1] === '(' && text[end] === ')' && !/\w/.test(text[start - 2] ?? ''))
      removals.push({ start: start - 1, end: start, text: '' }, { start: end, end: end + 1, text: '' });
    return true;
  });
  return removals.filter(({ start, end }) => !edits.some((edit) => edit.start < end && start < edit.end));
}
