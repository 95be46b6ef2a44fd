import { spanOf } from '../../syntax/ast.js';
import { leaveToAPerson, removeLine, standsAlone, textOf, type Recipe } from '../code-text.js';
import { hasEffects } from '../effects.js';
import type { Rule } from '../rule.js';

/** `let a = 0;` becomes `let a;` where that first value is never read. */
const dropUselessValue: Recipe = (context) => {
  const { parent } = context.node;
  if (
    parent?.type === 'VariableDeclarator' &&
    parent.parent.kind !== 'const' &&
    parent.init &&
    !hasEffects(parent.init)
  )
    return [[{ start: parent.id.range[1], end: parent.range[1], text: '' }]];
  const isStatement = parent?.type === 'AssignmentExpression' && parent.parent.type === 'ExpressionStatement';
  // Setting a variable to null at the end lets the collector have its value, which no comparison can see.
  const releases = isStatement && /^(null|undefined|void 0)$/.test(textOf(context, parent.right));
  if (releases) return leaveToAPerson('The assignment may be there to free memory.');
  return isStatement && !hasEffects(parent.right) && standsAlone(context, parent.parent)
    ? [[removeLine(context, spanOf(parent.parent))]]
    : [];
};

export const noUselessAssignment: Rule = { names: ['no-useless-assignment'], recipe: dropUselessValue };
