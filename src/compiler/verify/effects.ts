import { isBuiltin } from 'node:module';
import path from 'node:path';
import type TS from 'typescript';
import { foldersAbove } from '../../system/files.js';
import { parseJson } from '../../system/json.js';
import { unwrap } from '../nodes.js';
import type { Projects } from '../projects.js';
import { ts } from '../typescript.js';
import { emit, type EmittedCode } from './emitted-code.js';

/** They have no `sideEffects` field, and no effect that code without them could miss. */
const KNOWN_PACKAGES = /^(react|vue)$/;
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

/** The repo's file that an import names, also from a file that is in no project. */
function ownModule(projects: Projects, specifier: string, from: string): string | undefined {
  const [config] = projects.configsOf(from);
  const resolved = config?.resolve(specifier, projects.absolute(from));
  if (resolved || !specifier.startsWith('.')) return resolved && path.relative(projects.root, resolved);
  const base = path.join(path.dirname(from), specifier);
  return ['', '.js', '.jsx', '.mjs', '/index.js']
    .map((ending) => base + ending)
    .find((file) => ts.sys.fileExists(projects.absolute(file)));
}

/** Whether loading a module is known to do nothing that other code could notice. A cycle of imports is not. */
export function loadsWithoutEffect(
  projects: Projects,
  specifier: string,
  from: string,
  importers: string[] = [],
): boolean {
  if (isBuiltin(specifier) || KNOWN_PACKAGES.test(specifier)) return true;
  const file = ownModule(projects, specifier, from);
  if (file?.endsWith('.json')) return true;
  if (file && !/\.d\.[cm]?ts$/.test(file)) {
    if (!/\.[cm]?[jt]sx?$/.test(file) || file === from || importers.includes(file) || importers.length > 5)
      return false;
    const code = emit(file, projects.textOf(file, {}), projects.configsOf(file)[0]?.options);
    return (
      code.statements.every(({ node }) => onlyDeclares(node, code)) &&
      code.modules.every(
        (module) => !module.isBare && loadsWithoutEffect(projects, module.specifier, file, [...importers, from]),
      )
    );
  }
  const [name = ''] = /^(@[^/]+\/)?[^/.][^/]*/.exec(specifier) ?? [];
  const manifest = foldersAbove(from)
    .map((folder) => ts.sys.readFile(projects.absolute(`${folder}/node_modules/${name}/package.json`)))
    .find(Boolean);
  return (parseJson(manifest ?? '') as { sideEffects?: unknown } | undefined)?.sideEffects === false;
}
