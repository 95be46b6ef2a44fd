import type { Recipe } from '../code-text.js';
import type { Rule } from '../rule.js';

/** A `+` goes where the value is a number anyway. ESLint would suggest `Number(Infinity)` and `Number(a) * b`. */
const dropPlus: Recipe = ({ source, node }) => {
  if (node.type !== 'UnaryExpression' || node.operator !== '+') return [];
  const { argument, parent } = node;
  const isNumber = argument.type === 'Identifier' && ['Infinity', 'NaN'].includes(argument.name);
  // TypeScript wants the conversion spelt out.
  const isOperand =
    !source.isTyped && parent.type === 'BinaryExpression' && ['*', '/', '-', '%'].includes(parent.operator);
  const [start] = node.range;
  const sign = /^\+[ \t]*/.exec(source.text.slice(start, argument.range[0]))![0];
  return isNumber || isOperand ? [[{ start, end: start + sign.length, text: '' }]] : [];
};

export const noImplicitCoercion: Rule = {
  names: ['no-implicit-coercion'],
  recipe: dropPlus,
  hazard: '`Number(x)` accepts a BigInt where `+x` throws.',
};
