import { contains, isFunction, nodesIn, spanOf, type Node, type Span } from '../syntax/ast.js';

function namesIn(node: Node | null | undefined): string[] {
  return node
    ? nodesIn(node).flatMap((inner) => (inner.type === 'Identifier' && !isPropertyName(inner) ? inner.name : []))
    : [];
}

function isPropertyName(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'MemberExpression') return parent.property === node && !parent.computed;
  return parent?.type === 'Property' && parent.key === node && !parent.computed && !parent.shorthand;
}

/** The names that get a value from this node, or whose content it may change. */
function writtenBy(node: Node): string[] {
  if (node.type === 'VariableDeclarator') return namesIn(node.id);
  if (node.type === 'AssignmentExpression' || node.type === 'AssignmentPattern') return namesIn(node.left);
  if (node.type === 'UpdateExpression') return namesIn(node.argument);
  const isCallForEffect = node.type === 'CallExpression' && node.parent.type === 'ExpressionStatement';
  return isCallForEffect && node.callee.type === 'MemberExpression' ? namesIn(node.callee.object) : [];
}

/**
 * Where a change can show, far from its own line: the uses of every local variable that it feeds, directly or
 * through others. It goes by names, so it errs towards too many. `known` are names found in the other version.
 */
export function influenceOf(
  subject: Node,
  changed: Span[],
  known: Iterable<string> = [],
): { names: Set<string>; uses: Span[] } {
  const nodes = nodesIn(subject);
  const locals = new Set(
    nodes.flatMap((node) =>
      isFunction(node) ? node.params.flatMap(namesIn) : node.type === 'VariableDeclarator' ? namesIn(node.id) : [],
    ),
  );
  const writers = nodes
    .map((node) => ({ node, written: writtenBy(node).filter((name) => locals.has(name)) }))
    .filter(({ written }) => written.length > 0);
  const names = new Set(known);
  for (let size = -1; size !== names.size;) {
    size = names.size;
    for (const { node, written } of writers) {
      const isFed =
        changed.some((token) => contains(spanOf(node), token)) || namesIn(node).some((name) => names.has(name));
      if (isFed) for (const name of written) names.add(name);
    }
  }
  return {
    names,
    uses: nodes
      .filter((node) => node.type === 'Identifier' && names.has(node.name) && !isPropertyName(node))
      .map(spanOf),
  };
}
