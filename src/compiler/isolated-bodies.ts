import type TS from 'typescript';
import { hasBody, visit } from './nodes.js';
import { ts } from './typescript.js';

/** A word for each type that a returned value may have, where its syntax alone tells. */
function kindsOf(value: TS.Expression | undefined): (string | undefined)[] {
  if (!value) return ['nothing'];
  if (ts.isParenthesizedExpression(value)) return kindsOf(value.expression);
  if (ts.isConditionalExpression(value)) return [value.whenTrue, value.whenFalse].flatMap(kindsOf);
  if (ts.isJsxElement(value) || ts.isJsxSelfClosingElement(value) || ts.isJsxFragment(value)) return ['element'];
  return [value.kind === ts.SyntaxKind.NullKeyword ? 'null' : undefined];
}

function kindsReturnedBy(body: TS.ConciseBody): string | undefined {
  const kinds = ts.isBlock(body) ? [] : kindsOf(body);
  visit(body, (node) => {
    if (ts.isReturnStatement(node)) kinds.push(...kindsOf(node.expression));
    return !ts.isFunctionLike(node);
  });
  if (kinds.every((kind) => kind === 'nothing')) return 'nothing';
  // Whether the end can be reached may depend on types, as after a `switch`.
  const endsInReturn = !ts.isBlock(body) || ts.isReturnStatement(body.statements.at(-1)!);
  return endsInReturn && !kinds.includes(undefined) ? [...new Set(kinds)].sort().join() : undefined;
}

const results = new WeakMap<TS.Node, string | undefined>();

/**
 * For the body of a function whose type depends on no type in that body, a word for its result: the return type is written, or
 * it returns nothing, or only JSX. Nothing for any other node.
 */
export function resultOfIsolatedBody(node: TS.Node): string | undefined {
  const { parent } = node;
  // A constructor's assignments give their types to properties.
  if (
    !parent ||
    !hasBody(parent) ||
    parent.body !== node ||
    ts.isConstructorDeclaration(parent) ||
    parent.asteriskToken
  )
    return undefined;
  if (!results.has(node)) results.set(node, parent.type ? 'written' : kindsReturnedBy(parent.body));
  return results.get(node);
}

/** Whether no code outside a function can see the types at a node in it. */
export function isInIsolatedBody(node: TS.Node | undefined): boolean {
  return ts.findAncestor(node, (outer) => resultOfIsolatedBody(outer) !== undefined) !== undefined;
}
