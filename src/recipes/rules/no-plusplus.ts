import { replace, textOf, type Recipe } from '../code-text.js';
import type { Rule } from '../rule.js';

/** `a++` becomes `a += 1` where its value is not used. */
const spellOutStep: Recipe = (context) => {
  const { node } = context;
  if (node.type !== 'UpdateExpression') return [];
  const user = node.parent.type === 'SequenceExpression' ? node.parent : node;
  const isUnused =
    user.parent.type === 'ExpressionStatement' || (user.parent.type === 'ForStatement' && user.parent.update === user);
  return isUnused ? [[replace(node, `${textOf(context, node.argument)} ${node.operator[0]}= 1`)]] : [];
};

export const noPlusplus: Rule = { names: ['no-plusplus'], recipe: spellOutStep };
