import type { TSESTree } from '@typescript-eslint/types';
import type { Node } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { Layout, movedTo, replace, standsAlone, textOf, type Recipe, type RecipeContext } from '../code-text.js';
import { ifElse } from '../if-else.js';
import type { Rule } from '../rule.js';

function earlyReturns(context: RecipeContext, layout: Layout, node: Node): string {
  if (node.type !== 'ConditionalExpression')
    return `return ${movedTo(context, node, layout.indent)}${context.style.semicolon}`;
  const first = layout.if(
    movedTo(context, node.test, layout.indent),
    earlyReturns(context, layout.deeper, node.consequent),
  );
  return first + layout.gap + earlyReturns(context, layout, node.alternate);
}

function asBlockBody(context: RecipeContext, arrow: TSESTree.ArrowFunctionExpression): Edit {
  const layout = new Layout(context, arrow.range[0]);
  const sign = context.source.program.tokens.findLast(
    ({ value, range }) => value === '=>' && range[1] <= arrow.body.range[0],
  )!;
  return {
    start: sign.range[1],
    end: arrow.range[1],
    text: layout.block(earlyReturns(context, layout.deeper, arrow.body)),
  };
}

/** A nested ternary that is returned or assigned becomes `if` statements. */
const unnestTernary: Recipe = (context) => {
  let { node } = context;
  while (node.parent?.type === 'ConditionalExpression' && node.parent.test !== node) node = node.parent;
  const { parent } = node;
  if (node.type !== 'ConditionalExpression' || !parent) return [];
  if (parent.type === 'ArrowFunctionExpression') return parent.body === node ? [[asBlockBody(context, parent)]] : [];

  const statement = parent.type.endsWith('Statement') ? parent : parent.parent!;
  if (!standsAlone(context, statement)) return [];
  const layout = new Layout(context, statement.range[0]);
  const assignTo = (target: string): string => ifElse(context, layout, node, (value) => `${target} ${value}`);
  if (parent.type === 'ReturnStatement') return [[replace(statement, earlyReturns(context, layout, node))]];
  if (parent.type === 'ExpressionStatement')
    return [
      [
        replace(
          statement,
          ifElse(context, layout, node, (value) => value),
        ),
      ],
    ];
  if (parent.type === 'AssignmentExpression' && statement.type === 'ExpressionStatement')
    return [[replace(statement, assignTo(`${textOf(context, parent.left)} ${parent.operator}`))]];
  if (parent.type !== 'VariableDeclarator' || parent.id.type !== 'Identifier' || parent.parent.declarations.length > 1)
    return [];
  const declaration = `${parent.parent.kind === 'var' ? 'var' : 'let'} ${textOf(context, parent.id)}${context.style.semicolon}`;
  return [[replace(statement, declaration + layout.gap + assignTo(`${parent.id.name} =`))]];
};

export const noNestedTernary: Rule = {
  names: ['no-nested-ternary'],
  howTo: 'Put the inner `? :` in a `const` of its own, and use that in its place.',
  recipe: unnestTernary,
};
