import { nodesIn, type Node } from '../syntax/ast.js';

/** The function that gives a node its `this` and `arguments`. */
export function receiverScopeOf({ parent }: Node): Node | undefined {
  if (!parent) return undefined;
  return /^(FunctionDeclaration|FunctionExpression|PropertyDefinition|StaticBlock)$/.test(parent.type)
    ? parent
    : receiverScopeOf(parent);
}

export function usesOfArguments(fn: Node): Node[] {
  return nodesIn(fn).filter((node) => {
    const isKey =
      node.parent?.type === 'MemberExpression'
        ? node.parent.property === node && !node.parent.computed
        : node.parent?.type === 'Property' && node.parent.key === node;
    return node.type === 'Identifier' && node.name === 'arguments' && !isKey && receiverScopeOf(node) === fn;
  });
}
