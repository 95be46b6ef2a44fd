import type { TSESTree } from '@typescript-eslint/types';
import type { Edit } from '../syntax/edits.js';
import type { Node } from '../syntax/ast.js';
import { startsLine } from '../syntax/lines.js';
import {
  insert,
  isParenthesised,
  Layout,
  movedTo,
  negated,
  replace,
  standsAlone,
  textOf,
  type Recipe,
  type RecipeContext,
} from './code-text.js';

/** Writes the statement for one outcome, given the outcome's text. */
type Leaf = (value: string) => string;

function earlyReturns(context: RecipeContext, layout: Layout, node: Node): string {
  if (node.type !== 'ConditionalExpression')
    return `return ${movedTo(context, node, layout.indent)}${context.style.semicolon}`;
  const first = layout.if(
    movedTo(context, node.test, layout.indent),
    earlyReturns(context, layout.deeper, node.consequent),
  );
  return first + layout.gap + earlyReturns(context, layout, node.alternate);
}

function ifElse(context: RecipeContext, layout: Layout, node: Node, leaf: Leaf): string {
  if (node.type !== 'ConditionalExpression')
    return leaf(movedTo(context, node, layout.indent)) + context.style.semicolon;
  const first = layout.if(
    movedTo(context, node.test, layout.indent),
    ifElse(context, layout.deeper, node.consequent, leaf),
  );
  const rest =
    node.alternate.type === 'ConditionalExpression'
      ? ` ${ifElse(context, layout, node.alternate, leaf)}`
      : layout.block(ifElse(context, layout.deeper, node.alternate, leaf));
  return first + layout.else + rest;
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
export const unnestTernary: Recipe = (context) => {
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
export const expressionToStatement: Recipe = (context) => {
  const statement = context.node.type === 'ExpressionStatement' ? context.node : context.node.parent;
  const node = statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  if (!node || !/^(Sequence|Conditional|Logical)Expression$/.test(node.type) || !standsAlone(context, statement!))
    return [];
  return [[replace(statement!, asStatements(context, new Layout(context, statement!.range[0]), node))]];
};

/** `if (!a) b; else c;` becomes `if (a) c; else b;`, and a ternary likewise. */
export const swapBranches: Recipe = (context) => {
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

/** `a++` becomes `a += 1` where its value is not used. */
export const spellOutStep: Recipe = (context) => {
  const { node } = context;
  if (node.type !== 'UpdateExpression') return [];
  const user = node.parent.type === 'SequenceExpression' ? node.parent : node;
  const isUnused =
    user.parent.type === 'ExpressionStatement' || (user.parent.type === 'ForStatement' && user.parent.update === user);
  return isUnused ? [[replace(node, `${textOf(context, node.argument)} ${node.operator[0]}= 1`)]] : [];
};

/** The braces go around a `case`'s statements, from its colon to a line of their own. */
export const braceCase: Recipe = (context) => {
  const { source, style } = context;
  let clause: Node | undefined = context.node;
  while (clause && clause.type !== 'SwitchCase') clause = clause.parent;
  const [first] = clause?.consequent ?? [];
  if (!clause || !first) return [];
  const colon = source.program.tokens.findLast(({ range }) => range[1] <= first.range[0])!.range[1];
  const [start, end] = clause.range;
  if (!startsLine(source.text, first.range[0])) return [[insert(colon, ' {'), insert(end, ' }')]];
  const { next, gap } = new Layout(context, start);
  const comment = /^[ \t]*\/\/[^\r\n]*/.exec(source.text.slice(end, end + 400))?.[0] ?? '';
  return [[insert(colon, style.braceOnOwnLine ? `${next}{` : ' {'), insert(end + comment.length, `${gap}}`)]];
};
