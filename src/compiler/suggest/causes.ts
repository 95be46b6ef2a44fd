import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type TS from 'typescript';
import { packageOfSpecifier } from '../../frameworks/packages.js';
import { code } from '../../report/text.js';
import type { Cause } from '../../result/finding.js';
import { lineNumberAt } from '../../syntax/lines.js';
import { bindingOf, callTaking, descendants, hasBody, isAnyKeyword, isInFunctionBody, unwrap } from '../nodes.js';
import { containsAny, isAny } from '../type-facts.js';
import { siteOf } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { namesAround } from './type-name-ideas.js';
import { sourceOfUnsafeValue, untypedAt } from './unsafe-value.js';

const MAX_NAME_LENGTH = 50;

const shown = (node: TS.Node): string => code(node.getText().replace(/\([^]*\)$/, '(…)'), MAX_NAME_LENGTH);

function causeAt(program: TypedProgram, node: TS.Node, what: string): Cause {
  const line = lineNumberAt(program.textOf(node.getSourceFile()), program.placeOf(node)?.start ?? 0);
  return { file: program.nameOf(node), line, what };
}

/** The import of a module without types that a value comes from, through variables and annotations. */
function untypedImportOf(
  program: TypedProgram,
  node: TS.Node,
  seen = new Set<TS.Node>(),
): TS.StringLiteral | undefined {
  for (const name of descendants(node, ts.isIdentifier)) {
    const [declaration] = program.checker.getSymbolAtLocation(name)?.declarations ?? [];
    if (!declaration || seen.has(declaration) || !program.isOwn(declaration) || seen.add(declaration).size > 20)
      continue;
    const specifier = ts.findAncestor(declaration, ts.isImportDeclaration)?.moduleSpecifier as
      TS.StringLiteral | undefined;
    if (specifier && !program.checker.getSymbolAtLocation(specifier)?.exports?.size) return specifier;
    const { type, initializer } = declaration as TS.VariableDeclaration;
    const isCallback =
      ts.isParameter(declaration) && !type && callTaking(declaration.parent as TS.Node as TS.Expression);
    const from = type ?? initializer ?? (isCallback ? isCallback.expression : undefined);
    const found = from && containsAny(program, program.typeOf(name)) ? untypedImportOf(program, from, seen) : undefined;
    if (found) return found;
  }
  return undefined;
}

/** All files that import it share one cause. */
function ofImport(program: TypedProgram, { text }: TS.StringLiteral): Cause {
  const first = program.ownFiles
    .flatMap(({ statements }) => statements.filter(ts.isImportDeclaration))
    .find(({ moduleSpecifier }) => (moduleSpecifier as TS.StringLiteral).text === text)!;
  const name = packageOfSpecifier(text);
  const places = createRequire(first.getSourceFile().fileName).resolve.paths(text) ?? [];
  // A name that starts like an alias, or one of Node's own, is no package to install.
  if (
    name &&
    /^@?\w[^:]*$/.test(text) &&
    places.length > 0 &&
    !places.some((place) => existsSync(path.join(place, name)))
  )
    return causeAt(program, first, `${code(text)} cannot be found; install it, or correct the import`);
  const remedy = name
    ? `install ${code(`@types/${name.replace(/^@(.*)\//, '$1__')}`)}, or declare the module`
    : 'generate it, or correct the import';
  return causeAt(program, first, `${code(text)} has no types; ${remedy}`);
}

function ofKeyword(program: TypedProgram, keyword: TS.TypeNode): Cause {
  const { holder } = siteOf(keyword) ?? {};
  const table = ts.isParameter(keyword.parent) && ts.findAncestor(keyword, ts.isArrayLiteralExpression);
  // The callbacks of one table lack the same row type.
  if (table && ts.isPropertyAssignment(keyword.parent.parent.parent)) {
    const { value } = namesAround(table);
    return causeAt(program, table, `The callbacks of ${value ? code(value) : 'a list'} take \`any\``);
  }
  const named =
    holder && (hasBody(holder) ? bindingOf(holder)?.name : 'name' in holder ? holder.name : holder.expression);
  return causeAt(program, keyword, named ? `${shown(named)} is untyped` : '`any` is written here');
}

/** The repo's variable that holds a value which a library or a spread leaves untyped. */
function variableOver(program: TypedProgram, value: TS.Expression): TS.VariableDeclaration | undefined {
  let root = unwrap(value);
  while (ts.isPropertyAccessExpression(root) || ts.isElementAccessExpression(root)) root = unwrap(root.expression);
  const declaration = program.symbolOf(root)?.valueDeclaration;
  const isShared =
    declaration &&
    ts.isVariableDeclaration(declaration) &&
    program.isOwn(declaration) &&
    !declaration.type &&
    !isInFunctionBody(declaration);
  return isShared && isAny(program.typeOf(root)) ? declaration : undefined;
}

/** Where the `any` of a finding starts. */
export function causeOf(program: TypedProgram, at: TS.Node): Cause | undefined {
  if (isAnyKeyword(at)) return ofKeyword(program, at);
  const value = untypedAt(program, at);
  const source = sourceOfUnsafeValue(program, at);
  if (source && isAnyKeyword(source)) return ofKeyword(program, source);
  const untyped =
    value &&
    untypedImportOf(
      program,
      source && ts.isParameter(source)
        ? (callTaking(source.parent as TS.Node as TS.Expression)?.expression ?? value)
        : value,
    );
  if (untyped) return ofImport(program, untyped);
  const variable = value && variableOver(program, value);
  if (variable) return causeAt(program, variable, `${shown(variable.name)} is untyped`);
  if (!source) return undefined;
  if (!ts.isExpression(source))
    return causeAt(program, source, `${shown((source as TS.NamedDeclaration).name ?? source)} is untyped`);

  const call = ts.isAwaitExpression(source) ? unwrap(source.expression) : source;
  if (!ts.isCallExpression(call)) return causeAt(program, source, `${shown(source)} is untyped`);
  if (/\b(parse|json)$/.test(call.expression.getText()))
    return causeAt(program, call, `${shown(call)} gives parsed data`);
  const callee = program.checker.getResolvedSignature(call)?.declaration as TS.SignatureDeclaration | undefined;
  if (callee?.typeParameters && !call.typeArguments)
    return causeAt(program, call, `${shown(call)} lacks its type argument`);
  const isOwn = callee && program.isOwn(callee);
  return causeAt(program, isOwn ? callee : call, `${shown(call.expression)} returns an untyped value`);
}
