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
  type Site,
} from './code-text.js';

/** Writes the statement for one outcome, given the outcome's text. */
type Leaf = (value: string) => string;

function earlyReturns(site: Site, layout: Layout, node: Node): string {
  if (node.type !== 'ConditionalExpression')
    return `return ${movedTo(site, node, layout.indent)}${site.style.semicolon}`;
  const first = layout.if(movedTo(site, node.test, layout.indent), earlyReturns(site, layout.deeper, node.consequent));
  return first + layout.gap + earlyReturns(site, layout, node.alternate);
}

function ifElse(site: Site, layout: Layout, node: Node, leaf: Leaf): string {
  if (node.type !== 'ConditionalExpression') return leaf(movedTo(site, node, layout.indent)) + site.style.semicolon;
  const first = layout.if(movedTo(site, node.test, layout.indent), ifElse(site, layout.deeper, node.consequent, leaf));
  const rest =
    node.alternate.type === 'ConditionalExpression'
      ? ` ${ifElse(site, layout, node.alternate, leaf)}`
      : layout.block(ifElse(site, layout.deeper, node.alternate, leaf));
  return first + layout.else + rest;
}

function asBlockBody(site: Site, arrow: TSESTree.ArrowFunctionExpression): Edit {
  const layout = new Layout(site, arrow.range[0]);
  const sign = site.source.program.tokens.findLast(
    ({ value, range }) => value === '=>' && range[1] <= arrow.body.range[0],
  )!;
  return {
    start: sign.range[1],
    end: arrow.range[1],
    text: layout.block(earlyReturns(site, layout.deeper, arrow.body)),
  };
}

/** A nested ternary that is returned or assigned becomes `if` statements. */
export const unnestTernary: Recipe = (site) => {
  let { node } = site;
  while (node.parent?.type === 'ConditionalExpression' && node.parent.test !== node) node = node.parent;
  const { parent } = node;
  if (node.type !== 'ConditionalExpression' || !parent) return [];
  if (parent.type === 'ArrowFunctionExpression') return parent.body === node ? [[asBlockBody(site, parent)]] : [];

  const statement = parent.type.endsWith('Statement') ? parent : parent.parent!;
  if (!standsAlone(site, statement)) return [];
  const layout = new Layout(site, statement.range[0]);
  const assignTo = (target: string): string => ifElse(site, layout, node, (value) => `${target} ${value}`);
  if (parent.type === 'ReturnStatement') return [[replace(statement, earlyReturns(site, layout, node))]];
  if (parent.type === 'ExpressionStatement')
    return [
      [
        replace(
          statement,
          ifElse(site, layout, node, (value) => value),
        ),
      ],
    ];
  if (parent.type === 'AssignmentExpression' && statement.type === 'ExpressionStatement')
    return [[replace(statement, assignTo(`${textOf(site, parent.left)} ${parent.operator}`))]];
  if (parent.type !== 'VariableDeclarator' || parent.id.type !== 'Identifier' || parent.parent.declarations.length > 1)
    return [];
  const declaration = `${parent.parent.kind === 'var' ? 'var' : 'let'} ${textOf(site, parent.id)}${site.style.semicolon}`;
  return [[replace(statement, declaration + layout.gap + assignTo(`${parent.id.name} =`))]];
};

function asStatements(site: Site, layout: Layout, node: Node): string {
  if (node.type === 'SequenceExpression')
    return node.expressions.map((part) => asStatements(site, layout, part)).join(layout.next);
  if (node.type === 'ConditionalExpression') return ifElse(site, layout, node, (value) => value);
  if (node.type !== 'LogicalExpression' || node.operator === '??')
    return movedTo(site, node, layout.indent) + site.style.semicolon;
  const test = node.operator === '&&' ? movedTo(site, node.left, layout.indent) : negated(site, node.left);
  return layout.if(test, asStatements(site, layout.deeper, node.right));
}

/** `a && b();`, `a ? b() : c();` and `a(), b();` become the statements that they stand for. */
export const expressionToStatement: Recipe = (site) => {
  const statement = site.node.type === 'ExpressionStatement' ? site.node : site.node.parent;
  const node = statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  if (!node || !/^(Sequence|Conditional|Logical)Expression$/.test(node.type) || !standsAlone(site, statement!))
    return [];
  return [[replace(statement!, asStatements(site, new Layout(site, statement!.range[0]), node))]];
};

/** `if (!a) b; else c;` becomes `if (a) c; else b;`, and a ternary likewise. */
export const swapBranches: Recipe = (site) => {
  const { node } = site;
  if ((node.type !== 'IfStatement' && node.type !== 'ConditionalExpression') || !node.alternate) return [];
  const { test, consequent, alternate } = node;
  const swaps =
    node.type === 'IfStatement'
      ? consequent.type === 'BlockStatement' && alternate.type === 'BlockStatement'
      : !isParenthesised(site, consequent) && !isParenthesised(site, alternate);
  if (!swaps) return [];
  return [
    [
      replace(test, negated(site, test)),
      replace(consequent, textOf(site, alternate)),
      replace(alternate, textOf(site, consequent)),
    ],
  ];
};

/** `a++` becomes `a += 1` where its value is not used. */
export const spellOutStep: Recipe = (site) => {
  const { node } = site;
  if (node.type !== 'UpdateExpression') return [];
  const user = node.parent.type === 'SequenceExpression' ? node.parent : node;
  const isUnused =
    user.parent.type === 'ExpressionStatement' || (user.parent.type === 'ForStatement' && user.parent.update === user);
  return isUnused ? [[replace(node, `${textOf(site, node.argument)} ${node.operator[0]}= 1`)]] : [];
};

/** The braces go around a `case`'s statements, from its colon to a line of their own. */
export const braceCase: Recipe = (site) => {
  const { source, style } = site;
  let clause: Node | undefined = site.node;
  while (clause && clause.type !== 'SwitchCase') clause = clause.parent;
  const [first] = clause?.consequent ?? [];
  if (!clause || !first) return [];
  const colon = source.program.tokens.findLast(({ range }) => range[1] <= first.range[0])!.range[1];
  const [start, end] = clause.range;
  if (!startsLine(source.text, first.range[0])) return [[insert(colon, ' {'), insert(end, ' }')]];
  const { next, gap } = new Layout(site, start);
  const comment = /^[ \t]*\/\/[^\r\n]*/.exec(source.text.slice(end, end + 400))?.[0] ?? '';
  return [[insert(colon, style.braceOnOwnLine ? `${next}{` : ' {'), insert(end + comment.length, `${gap}}`)]];
};
