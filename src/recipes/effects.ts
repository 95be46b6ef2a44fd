import { nodesIn, type Node } from '../syntax/ast.js';

export function hasEffects(node: Node | null): boolean {
  return (
    node !== null &&
    nodesIn(node).some(({ type }) =>
      /^(Call|New|Await|Yield|Assignment|Update|TaggedTemplate|Import)Expression$/.test(type),
    )
  );
}
