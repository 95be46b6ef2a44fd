import type { Node } from '../../syntax/ast.js';
import { inParentheses, operand, type Recipe } from '../code-text.js';
import type { Rule } from '../rule.js';

/** `a.f.apply(a, list)` becomes `a.f(...list)`. */
const spreadCall: Recipe = (context) => {
  const { node } = context;
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression' || !node.arguments[1]) return [];
  const dot = context.source.program.tokens.findLast(
    ({ range }) => range[1] <= (node.callee as { property: Node }).property.range[0],
  )!;
  if (dot.value !== '.') return [];
  return [
    [
      {
        start: dot.range[0],
        end: node.range[1],
        text: inParentheses(context, `...${operand(context, node.arguments[1], '...')}`),
      },
    ],
  ];
};

export const preferSpread: Rule = {
  names: ['prefer-spread'],
  recipe: spreadCall,
  hazard: 'Spreading needs an iterable, where `apply` also takes an array-like object.',
};
