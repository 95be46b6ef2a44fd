import type { Node } from '../../syntax/ast.js';
import { inParentheses, isParenthesised, leaveToAPerson, operand, replace, textOf, type Recipe } from '../code-text.js';
import type { Rule } from '../rule.js';

function isNothing(node: Node): boolean {
  if (node.type === 'Literal') return node.raw === 'null';
  if (node.type === 'UnaryExpression') return node.operator === 'void' && node.argument.type === 'Literal';
  return node.type === 'Identifier' && node.name === 'undefined';
}

/** Reading it twice does no more than reading it once. */
function isPlainReference(node: Node): boolean {
  if (node.type !== 'MemberExpression') return ['Identifier', 'ThisExpression', 'Literal'].includes(node.type);
  return isPlainReference(node.object) && (!node.computed || isPlainReference(node.property));
}

/** `a == null` becomes `a === null || a === undefined`, and `a == null ? b : a` becomes `a ?? b`. */
const strictNullCheck: Recipe = (context) => {
  const { source, node, fn, threshold } = context;
  if (node.type !== 'BinaryExpression' || !['==', '!='].includes(node.operator)) return [];
  const value = isNothing(node.right) ? node.left : isNothing(node.left) ? node.right : undefined;
  if (!value || !isPlainReference(value)) return [];
  const { parent } = node;
  const name = textOf(context, value);
  const isEqual = node.operator === '==';

  // The file shows which syntax its runtime has.
  const isModern = source.isTyped || source.program.tokens.some((token) => ['??', '?.'].includes(token.value));
  if (isModern && parent.type === 'ConditionalExpression' && parent.test === node) {
    const [fallback, kept] = isEqual ? [parent.consequent, parent.alternate] : [parent.alternate, parent.consequent];
    if (textOf(context, kept) === name) return [[replace(parent, `${name} ?? ${operand(context, fallback, '??')}`)]];
  }

  if (fn.complexity + 1 >= threshold)
    return leaveToAPerson(`A strict check takes a second condition, which would raise the complexity to ${threshold}.`);
  const uses = (pattern: RegExp): number => source.text.match(pattern)?.length ?? 0;
  const missing = uses(/\bvoid 0\b/g) > uses(/[=?:(,] ?undefined\b|return undefined/g) ? 'void 0' : 'undefined';
  const [strictly, joint] = isEqual ? ['===', '||'] : ['!==', '&&'];
  const check = `${name} ${strictly} null ${joint} ${name} ${strictly} ${missing}`;
  const isOperand =
    parent.type === 'BinaryExpression' || (parent.type === 'LogicalExpression' && parent.operator !== joint);
  return [[replace(node, isOperand && !isParenthesised(context, node) ? inParentheses(context, check) : check)]];
};

export const eqeqeq: Rule = {
  names: ['eqeqeq', 'no-eq-null'],
  recipe: strictNullCheck,
  atTopLevel: true,
  trusted: ['eqeqeq'],
  hazard: 'A strict check for null and undefined reads its value twice, so a getter would run twice.',
};
