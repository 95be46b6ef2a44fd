import type TS from 'typescript';
import { ts } from './typescript.js';

export type Cast = TS.AsExpression | TS.TypeAssertion;
export type FunctionWithBody = TS.FunctionLikeDeclaration & { body: TS.ConciseBody };

/** Visits a node and all below it. Returning false skips a node's children. */
export function visit(node: TS.Node, enter: (node: TS.Node) => boolean | void): void {
  if (enter(node) !== false) ts.forEachChild(node, (child) => visit(child, enter));
}

export function descendants<Found extends TS.Node>(root: TS.Node, test: (node: TS.Node) => node is Found): Found[] {
  const found: Found[] = [];
  visit(root, (node) => void (test(node) && found.push(node)));
  return found;
}

export function nodeAt(root: TS.Node, offset: number): TS.Node {
  const child = ts.forEachChild(root, (node) => (offset < node.end && node.getStart() <= offset ? node : undefined));
  return child ? nodeAt(child, offset) : root;
}

const nameIndexes = new WeakMap<TS.SourceFile, Map<string, TS.MemberName[]>>();

export function identifiersNamed(file: TS.SourceFile, name: string): TS.MemberName[] {
  if (!nameIndexes.has(file)) {
    const index = new Map<string, TS.MemberName[]>();
    for (const node of descendants(file, ts.isMemberName))
      (index.get(node.text) ?? index.set(node.text, []).get(node.text)!).push(node);
    nameIndexes.set(file, index);
  }
  return nameIndexes.get(file)!.get(name) ?? [];
}

/** The names that an import declares. */
export function importedNames({ importClause }: TS.ImportDeclaration): TS.Identifier[] {
  const names = importClause ? descendants(importClause, ts.isIdentifier) : [];
  return names.filter((name) => (name.parent as TS.NamedDeclaration).name === name);
}

export function isCast(node: TS.Node): node is Cast {
  return ts.isAssertionExpression(node) && !ts.isConstTypeReference(node.type);
}

export function isAnyKeyword(node: TS.Node): node is TS.KeywordTypeNode {
  return node.kind === ts.SyntaxKind.AnyKeyword;
}

export function hasBody(node: TS.Node): node is FunctionWithBody {
  return ts.isFunctionLike(node) && 'body' in node && node.body !== undefined;
}

export function hasModifier(node: TS.Node, flag: TS.ModifierFlags): boolean {
  return Boolean(ts.getCombinedModifierFlags(node as TS.Declaration) & flag);
}

/** The expression inside any parentheses and `!`. */
export function unwrap(node: TS.Expression): TS.Expression {
  return ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) ? unwrap(node.expression) : node;
}

/** The expression with the parentheses and `!` around it. */
export function wrapped(node: TS.Expression): TS.Expression {
  const { parent } = node;
  return ts.isParenthesizedExpression(parent) || ts.isNonNullExpression(parent) ? wrapped(parent) : node;
}

/** `node.name`, where that is how the node is used. */
export function accessOn(node: TS.Expression): TS.PropertyAccessExpression | undefined {
  const { parent } = wrapped(node);
  return ts.isPropertyAccessExpression(parent) && parent.expression === wrapped(node) ? parent : undefined;
}

/** `node(…)`, where that is how the node is used. */
export function callOf(node: TS.Expression): TS.CallExpression | undefined {
  const { parent } = wrapped(node);
  return ts.isCallExpression(parent) && parent.expression === wrapped(node) ? parent : undefined;
}

/** The call that takes the node as an argument. */
export function callTaking(node: TS.Expression): TS.CallExpression | TS.NewExpression | undefined {
  const { parent } = wrapped(node);
  return ts.isCallOrNewExpression(parent) && parent.arguments?.includes(wrapped(node)) ? parent : undefined;
}

/** The value in `node = value`. */
export function assignedTo(node: TS.Expression): TS.Expression | undefined {
  const { parent } = node;
  if (!ts.isBinaryExpression(parent) || parent.left !== node) return undefined;
  const { kind } = parent.operatorToken;
  return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment ? parent.right : undefined;
}

export function returnedBy({ body }: FunctionWithBody): TS.Expression[] {
  if (!ts.isBlock(body)) return [body];
  const returned: TS.Expression[] = [];
  visit(body, (node) => {
    if (ts.isReturnStatement(node) && node.expression) returned.push(node.expression);
    return !ts.isFunctionLike(node);
  });
  return returned;
}

/** The first name of `a.b(c).d`. */
export function rootName(node: TS.Expression): string | undefined {
  if (ts.isIdentifier(node)) return node.text;
  return 'expression' in node && !hasBody(node) ? rootName(node.expression as TS.Expression) : undefined;
}

/** The declaration that gives a function its name, by which others call it. */
export function bindingOf(fn: TS.SignatureDeclaration): TS.NamedDeclaration | undefined {
  if (ts.isFunctionDeclaration(fn) || ts.isMethodDeclaration(fn)) return fn;
  const isMemoised = ts.isCallExpression(fn.parent) && /\buseCallback$/.test(fn.parent.expression.getText());
  const { parent } = isMemoised ? fn.parent : fn;
  return ts.isVariableDeclaration(parent) || ts.isPropertyDeclaration(parent) ? parent : undefined;
}

export function isInFunctionBody(node: TS.Node): boolean {
  return (
    ts.findAncestor(node, (inner) => inner.parent && hasBody(inner.parent) && inner.parent.body === inner) !== undefined
  );
}

/** The variable of a `catch` clause, or the parameter of a promise's `catch` callback. */
export function isCaughtError(
  declaration: TS.Node | undefined,
): declaration is TS.VariableDeclaration | TS.ParameterDeclaration {
  if (!declaration || !ts.isParameter(declaration))
    return declaration !== undefined && ts.isVariableDeclaration(declaration) && ts.isCatchClause(declaration.parent);
  const callee = callTaking(declaration.parent as TS.Node as TS.Expression)?.expression;
  return callee !== undefined && ts.isPropertyAccessExpression(callee) && callee.name.text === 'catch';
}

/** Whether the node is a class with a decorator: on itself, on a member or on a parameter. */
export function isDecoratedClass(node: TS.Node): node is TS.ClassLikeDeclaration {
  const isDecorated = (part: TS.Node): boolean => ts.canHaveDecorators(part) && Boolean(ts.getDecorators(part)?.length);
  return (
    ts.isClassLike(node) &&
    [
      node,
      ...node.members,
      ...node.members.flatMap((member) => (ts.isFunctionLike(member) ? [...member.parameters] : [])),
    ].some(isDecorated)
  );
}
