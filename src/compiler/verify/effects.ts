import type TS from 'typescript';
import { unwrap } from '../nodes.js';
import { ts } from '../typescript.js';
import type { EmittedCode } from './emitted-code.js';

/** Calls that only make a value, by their module and name. */
const PURE_CALLS = /^(vue (ref|shallowRef|reactive|computed)|react (createContext|createRef)) /;

/** Whether evaluating an expression can neither throw, nor run other code, nor depend on when it happens. */
function isPure(given: TS.Expression, code: EmittedCode): boolean {
  const node = unwrap(given);
  const pure = (inner: TS.Expression): boolean => isPure(inner, code);
  if (ts.isLiteralExpression(node) || ts.isArrowFunction(node) || ts.isFunctionExpression(node)) return true;
  if (ts.isIdentifier(node))
    return (
      node.text === 'undefined' ||
      code.bindings.has(node.text) ||
      code.statements.some((other) => other.node.end <= node.pos && declaredNames(other.node).includes(node.text))
    );
  if (ts.isPrefixUnaryExpression(node)) return ts.isLiteralExpression(node.operand);
  if (ts.isBinaryExpression(node))
    return (
      /^[-+*/]$/.test(node.operatorToken.getText()) &&
      [node.left, node.right].every(
        (side) => (ts.isLiteralExpression(side) || ts.isBinaryExpression(unwrap(side))) && pure(side),
      )
    );
  if (ts.isArrayLiteralExpression(node)) return node.elements.every(pure);
  if (ts.isObjectLiteralExpression(node))
    return node.properties.every(
      (member) =>
        member.name &&
        !ts.isComputedPropertyName(member.name) &&
        (ts.isPropertyAssignment(member)
          ? pure(member.initializer)
          : !ts.isShorthandPropertyAssignment(member) || pure(member.name)),
    );
  if (ts.isNewExpression(node)) return /^(Weak)?(Map|Set)$/.test(node.expression.getText()) && !node.arguments?.length;
  if (ts.isCallExpression(node))
    return PURE_CALLS.test(code.bindings.get(node.expression.getText()) ?? '') && node.arguments.every(pure);
  return /^(true|false|null)$/.test(node.getText());
}

export function declaredNames(statement: TS.Statement): string[] {
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.map(({ name }) => name.getText());
  return ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)
    ? [statement.name?.text ?? 'default']
    : [];
}

/** Whether a top-level statement does nothing but declare names. */
export function onlyDeclares(statement: TS.Statement, code: EmittedCode): boolean {
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.every(
      ({ name, initializer }) => ts.isIdentifier(name) && (!initializer || isPure(initializer, code)),
    );
  if (ts.isExportAssignment(statement)) return isPure(statement.expression, code);
  if (!ts.isClassDeclaration(statement))
    return ts.isFunctionDeclaration(statement) || ts.isExportDeclaration(statement);
  const runsCode = (member: TS.ClassElement): boolean =>
    /^(static\b|@|\[)/.test(member.getText()) &&
    !(ts.isMethodDeclaration(member) && /^static [\w$ ]+\(/.test(member.getText()));
  const base = statement.heritageClauses?.[0]?.types[0]?.expression.getText();
  return (
    !statement.modifiers?.some(ts.isDecorator) &&
    !statement.members.some(runsCode) &&
    [undefined, 'Error'].includes(base)
  );
}
