import type { TSESTree } from '@typescript-eslint/types';
import { visitorKeys } from '@typescript-eslint/visitor-keys';

export type Node = TSESTree.Node;
export type FunctionNode =
  TSESTree.FunctionDeclaration | TSESTree.FunctionExpression | TSESTree.ArrowFunctionExpression;

export interface Span {
  start: number;
  end: number;
}

export function spanOf({ range: [start, end] }: { range: [number, number] }): Span {
  return { start, end };
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  return (
    node?.type === 'FunctionDeclaration' ||
    node?.type === 'FunctionExpression' ||
    node?.type === 'ArrowFunctionExpression'
  );
}

const CHILD_KEYS = new Map(Object.entries(visitorKeys));

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const key of CHILD_KEYS.get(node.type) ?? []) {
    const value = (node as unknown as Record<string, Node | (Node | null)[] | null | undefined>)[key];
    if (Array.isArray(value)) {
      for (const child of value) if (child) children.push(child);
    } else if (value) children.push(value);
  }
  return children;
}

/** Visits a node and all below it. Returning false skips a node's children. */
export function walk(node: Node, visit: (node: Node) => boolean | void): void {
  if (visit(node) !== false) for (const child of childrenOf(node)) walk(child, visit);
}

export function nodesIn(root: Node): Node[] {
  const nodes: Node[] = [];
  walk(root, (node) => void nodes.push(node));
  return nodes;
}

export function smallestNodeAround(root: Node, span: Span): Node {
  const child = childrenOf(root).find((candidate) => contains(spanOf(candidate), span));
  return child ? smallestNodeAround(child, span) : root;
}

/** The last name in `a`, `x.a`, `x['a']`, `#a` or the key `'a'`. */
export function lastName(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'PrivateIdentifier') return `#${node.name}`;
  if (node.type === 'Literal') return String(node.value);
  if (node.type === 'MemberExpression' && (!node.computed || node.property.type === 'Literal'))
    return lastName(node.property);
  return undefined;
}

export function distance(a: Span, b: Span): number {
  return Math.max(a.start - b.end, b.start - a.end, 0);
}
