import type TS from 'typescript';
import { lacksAssumption } from '../result/reasons.js';
import { isTestFile } from '../system/test-files.js';
import { bindingOf, hasModifier, identifiersNamed, isInFunctionBody } from './nodes.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';
import { isServedComponent } from './vue-script.js';

function namesDeclaredBy(statement: TS.Node): string[] {
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
  return declarations.flatMap((declaration) => (declaration as TS.NamedDeclaration).name?.getText() ?? []);
}

/** Whether other files can see a node's type: it is exported, or an exported declaration's type names it. */
export function isExported(node: TS.Node, seen = new Set<TS.Node>(), ignoresCalls = false): boolean {
  const isHidden = (inner: TS.Node): boolean =>
    ts.isClassElement(inner) &&
    (hasModifier(inner, ts.ModifierFlags.Private) || Boolean(inner.name && ts.isPrivateIdentifier(inner.name)));
  if (isInFunctionBody(node) || ts.findAncestor(node, isHidden)) return false;
  const file = node.getSourceFile();
  const statement = ts.findAncestor(node, ({ parent }) => parent === file);
  if (!statement || seen.has(statement) || ts.isExpressionStatement(statement)) return false;
  seen.add(statement);
  if (!ts.isExternalModule(file) || ts.isExportAssignment(statement) || ts.isExportDeclaration(statement)) return true;
  if (
    ts.canHaveModifiers(statement) &&
    ts.getModifiers(statement)?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword)
  )
    return true;
  // Vue's generated code names every top-level variable in the component's export.
  if (isServedComponent(file.fileName)) return false;
  // A call hands on what a function returns, and not the function.
  const isCalled = (use: TS.Node): boolean => ts.isCallExpression(use.parent) && use.parent.expression === use;
  return namesDeclaredBy(statement).some((name) =>
    identifiersNamed(file, name).some((use) => !(ignoresCalls && isCalled(use)) && isExported(use, seen)),
  );
}

function isTopLevelFunction(fn: TS.SignatureDeclaration): boolean {
  const statement = ts.isVariableDeclaration(fn.parent) ? fn.parent.parent.parent : fn;
  return ts.isSourceFile(statement.parent);
}

/** Whether a function's callers may be in other files. One that is only written inside an exported value is not. */
export function hasOutsideCallers(fn: TS.SignatureDeclaration): boolean {
  const isMember = ts.isClassElement(fn) || ts.isObjectLiteralElement(fn) || ts.isExportAssignment(fn.parent);
  return (isMember || bindingOf(fn) !== undefined) && isExported(fn, new Set(), isTopLevelFunction(fn));
}

/** Whether a node is part of what a published package offers. */
export function isPublic(program: TypedProgram, node: TS.Node): boolean {
  const file = program.nameOf(node);
  return !isTestFile(file) && isExported(node) && program.repo.isInLibrary(file);
}

export const PUBLIC_TYPE = lacksAssumption(
  'needs-decision',
  'The type is part of what the package exports.',
  'no code elsewhere depends on it as it is',
);
