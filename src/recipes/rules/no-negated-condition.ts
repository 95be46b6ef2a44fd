import { isParenthesised, negated, replace, textOf, type Recipe } from '../code-text.js';
import type { Rule } from '../rule.js';

/** `if (!a) b; else c;` becomes `if (a) c; else b;`, and a ternary likewise. */
const swapBranches: Recipe = (context) => {
  const { node } = context;
  if ((node.type !== 'IfStatement' && node.type !== 'ConditionalExpression') || !node.alternate) return [];
  const { test, consequent, alternate } = node;
  const swaps =
    node.type === 'IfStatement'
      ? consequent.type === 'BlockStatement' && alternate.type === 'BlockStatement'
      : !isParenthesised(context, consequent) && !isParenthesised(context, alternate);
  if (!swaps) return [];
  return [
    [
      replace(test, negated(context, test)),
      replace(consequent, textOf(context, alternate)),
      replace(alternate, textOf(context, consequent)),
    ],
  ];
};

export const noNegatedCondition: Rule = { names: ['no-negated-condition'], recipe: swapBranches };
