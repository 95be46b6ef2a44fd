import type { Node } from '../syntax/ast.js';
import { Layout, movedTo, type RecipeContext } from './code-text.js';

/** Writes the statement for one outcome, given the outcome's text. */
type Leaf = (value: string) => string;

export function ifElse(context: RecipeContext, layout: Layout, node: Node, leaf: Leaf): string {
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
