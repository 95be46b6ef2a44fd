import { contains, isFunction, smallestNodeAround, spanOf, type Node, type Span } from './ast.js';
import type { Source } from './source.js';

export function isInStatementList({ parent }: Node): boolean {
  return /^(Program|BlockStatement|StaticBlock|SwitchCase|ClassBody|TSModuleBlock)$/.test(parent?.type ?? 'Program');
}

/** The innermost statement at a place. A function's parameters, with a body that is an expression, count as one. */
export function statementAt({ program }: Source, { start }: Span): Node {
  let node = smallestNodeAround(program, { start, end: start + 1 });
  while (!isInStatementList(node) && !isFunction(node) && !node.type.endsWith('Statement')) node = node.parent!;
  return node;
}

export function tokensIn({ program }: Source, span: Span): string[] {
  return program.tokens.filter((token) => contains(span, spanOf(token))).map(({ value }) => value);
}
