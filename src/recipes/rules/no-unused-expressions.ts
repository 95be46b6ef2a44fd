import type { Node } from '../../syntax/ast.js';
import { Layout, movedTo, negated, replace, standsAlone, type Recipe, type RecipeContext } from '../code-text.js';
import { ifElse } from '../if-else.js';
import type { Rule } from '../rule.js';

function asStatements(context: RecipeContext, layout: Layout, node: Node): string {
  if (node.type === 'SequenceExpression')
    return node.expressions.map((part) => asStatements(context, layout, part)).join(layout.next);
  if (node.type === 'ConditionalExpression') return ifElse(context, layout, node, (value) => value);
  if (node.type !== 'LogicalExpression' || node.operator === '??')
    return movedTo(context, node, layout.indent) + context.style.semicolon;
  const test = node.operator === '&&' ? movedTo(context, node.left, layout.indent) : negated(context, node.left);
  return layout.if(test, asStatements(context, layout.deeper, node.right));
}

/** `a && b();`, `a ? b() : c();` and `a(), b();` become the statements that they stand for. */
const expressionToStatement: Recipe = (context) => {
  const statement = context.node.type === 'ExpressionStatement' ? context.node : context.node.parent;
  const node = statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  if (!node || !/^(Sequence|Conditional|Logical)Expression$/.test(node.type) || !standsAlone(context, statement!))
    return [];
  return [[replace(statement!, asStatements(context, new Layout(context, statement!.range[0]), node))]];
};

export const noUnusedExpressions: Rule = {
  names: ['no-unused-expressions', 'no-sequences'],
  recipe: expressionToStatement,
  atTopLevel: true,
};
