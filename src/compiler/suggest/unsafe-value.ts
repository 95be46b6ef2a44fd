import type TS from 'typescript';
import { isTestFile } from '../../system/test-files.js';
import {
  accessOn,
  assignedTo,
  callOf,
  descendants,
  hasBody,
  isAnyKeyword,
  isCast,
  isCaughtError,
  rootName,
  unwrap,
  wrapped,
} from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import { containsAny, isAny, isUnresolved } from '../type-facts.js';
import { usesOfName } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { suggestForCaughtError } from './caught-error.js';
import { claimOnOwner, claims, claimsForWrittenAny, MAX_INLINE_CLAIM_LENGTH } from './claims.js';
import { EditBuilder } from './edit-builder.js';
import { suggestForAny } from './explicit-any.js';

/** The untyped expression that a finding of `no-unsafe-*` points at. */
export function untypedAt(program: TypedProgram, start: TS.Node): TS.Expression | undefined {
  for (let node = start; node.parent && !ts.isBlock(node); node = node.parent) {
    const { parent } = node;
    const value = ts.isReturnStatement(node)
      ? node.expression
      : 'initializer' in parent && (parent as TS.VariableDeclaration).name === node
        ? (parent as TS.VariableDeclaration).initializer
        : ts.isExpression(node) && !(ts.isPropertyAccessExpression(parent) && parent.name === node)
          ? (assignedTo(node) ?? node)
          : undefined;
    if (value && containsAny(program, program.typeOf(value))) return value;
  }
  return undefined;
}

/** Where an `any` enters: a written `any`, a parameter that its context leaves untyped, or a typed call's result. */
function sourceOf(program: TypedProgram, given: TS.Expression, depth = 0): TS.Node | undefined {
  const value = unwrap(given);
  const isUntyped = (inner: TS.Expression): boolean => containsAny(program, program.typeOf(inner));
  const follow = (inner: TS.Expression): TS.Node | undefined =>
    depth < 20 ? sourceOf(program, inner, depth + 1) : undefined;
  const writtenIn = (type: TS.TypeNode | undefined): TS.Node | undefined => type && descendants(type, isAnyKeyword)[0];
  if (isUnresolved(program.typeOf(value))) return undefined;
  if (isCast(value)) return writtenIn(value.type);
  if (ts.isConditionalExpression(value) || ts.isBinaryExpression(value)) {
    const parts = ts.isBinaryExpression(value) ? [value.left, value.right] : [value.whenTrue, value.whenFalse];
    const untyped = parts.find(isUntyped);
    return untyped && follow(untyped);
  }
  if (ts.isArrayLiteralExpression(value)) {
    const untyped = value.elements.find(isUntyped);
    return untyped && follow(untyped);
  }
  if (ts.isAwaitExpression(value)) {
    const inner = follow(value.expression);
    return inner === unwrap(value.expression) ? value : inner;
  }
  const isChain =
    ts.isPropertyAccessExpression(value) || ts.isElementAccessExpression(value) || ts.isCallExpression(value);
  if (isChain && isAny(program.typeOf(value.expression))) return follow(value.expression);
  let declaration: TS.Node | undefined = ts.isCallExpression(value)
    ? program.checker.getResolvedSignature(value)?.declaration
    : program.symbolOf(value)?.valueDeclaration;
  const written = ts.isCallExpression(value) ? value.typeArguments?.map(writtenIn).find(Boolean) : undefined;
  if (written) return written;
  if (!declaration || !program.isOwn(declaration))
    return ts.isElementAccessExpression(value) && ts.isIdentifier(value.expression)
      ? (follow(value.expression) ?? value)
      : value;
  while (ts.isBindingElement(declaration)) declaration = declaration.parent.parent;
  const { type, initializer } = declaration as TS.VariableDeclaration;
  if (type) return writtenIn(type);
  if (hasBody(declaration) || (initializer && !isUntyped(initializer)))
    return ts.isIdentifier(value) ? undefined : value;
  const loop = declaration.parent.parent;
  if (ts.isForOfStatement(loop)) return follow(loop.expression);
  if (initializer) return follow(initializer);
  // A callback of an untyped array gets its elements from there.
  const call = declaration.parent.parent;
  const isOfUntypedCall =
    ts.isParameter(declaration) && ts.isCallExpression(call) && isAny(program.typeOf(call.expression));
  return isOfUntypedCall ? follow(call.expression) : declaration;
}

/** In a test, `(await res.json()) as any` and `const rows: any[] = …` may also say what the test assumes. */
export function suggestForWrittenAny(program: TypedProgram, keyword: TS.TypeNode): Suggestion[] {
  const derived = suggestForAny(program, keyword);
  const claimed = isTestFile(program.nameOf(keyword)) ? claimsForWrittenAny(program, keyword) : [];
  return [
    ...derived.filter(({ isLastResort }) => !isLastResort),
    ...claimed,
    ...derived.filter(({ isLastResort }) => isLastResort),
  ];
}

/** A callback's parameter that its context leaves untyped. Outside a test it can only say that nothing is known. */
function suggestForParameter(program: TypedProgram, parameter: TS.ParameterDeclaration): Suggestion[] {
  const { name, dotDotDotToken } = parameter;
  const [only, second] = ts.isObjectBindingPattern(name) ? name.elements : [];
  const reads = usesOfName(program, parameter);
  if (dotDotDotToken || (ts.isIdentifier(name) && !isAny(program.typeOf(name)))) return [];
  const isRead = reads.some((read) => accessOn(read) ?? callOf(read));
  const unknown = ts.isIdentifier(name)
    ? 'unknown'
    : only && !second && `{ ${(only.propertyName ?? only.name).getText()}: unknown }`;
  if (!isRead) return unknown ? new EditBuilder(program).annotate(parameter, unknown).build(true) : [];
  if (!isTestFile(program.nameOf(parameter))) return [];
  return claims(
    program,
    parameter,
    (reader, shape) => reader.readBinding(parameter, shape),
    (builder, type) => builder.annotate(parameter, type),
  );
}

/** `mock.calls[0][0]` is one value to a reader, though it is untyped from `calls[0]` on. */
function withIndexes(source: TS.Expression): TS.Expression {
  const { parent } = wrapped(source);
  const isIndexed =
    ts.isElementAccessExpression(source) &&
    ts.isElementAccessExpression(parent) &&
    parent.expression === wrapped(source);
  return isIndexed ? withIndexes(parent) : source;
}

/** A cast where the value is read. It is worth having only if it is the one place that reads the value. */
function isOnlyRead(source: TS.Expression): boolean {
  const scope = ts.findAncestor(source, hasBody) ?? source.getSourceFile();
  return accessOn(source) !== undefined && scope.getText().split(source.getText()).length === 2;
}

export function sourceOfUnsafeValue(program: TypedProgram, at: TS.Node): TS.Node | undefined {
  const value = untypedAt(program, at);
  return value && sourceOf(program, value);
}

/** One type at the source of an untyped value, which clears the findings at all of its uses. */
export function suggestForUnsafeValue(program: TypedProgram, at: TS.Node): Suggestion[] {
  const found = sourceOfUnsafeValue(program, at);
  if (!found) return [];
  if (isAnyKeyword(found)) return suggestForWrittenAny(program, found);
  if (isCaughtError(found)) return suggestForCaughtError(program, found);
  if (ts.isParameter(found as TS.Node)) return suggestForParameter(program, found as TS.ParameterDeclaration);
  // An asymmetric matcher such as `expect.any(String)` is untyped on purpose, and a cast on it would only quiet the linter.
  if (!ts.isExpression(found) || rootName(found) === 'expect' || !isAny(program.typeOf(found))) return [];

  const source = withIndexes(found);
  const { parent } = wrapped(source);
  const variable = ts.isVariableDeclaration(parent) && !parent.type ? parent : undefined;
  const isGuarded = /\b(typeof|instanceof|isArray)\b/.test(variable?.parent.parent.parent.getText() ?? '');
  const isOnlyPassedOn =
    variable && ts.isIdentifier(variable.name) && (isGuarded || !program.usesOf(variable).some(accessOn));
  const asUnknown = isOnlyPassedOn ? new EditBuilder(program).annotate(variable, 'unknown').build(true) : [];
  if (!isTestFile(program.nameOf(source))) return asUnknown;
  const onOwner = ts.isPropertyAccessExpression(source) && !variable ? claimOnOwner(program, source) : [];
  const cast = (builder: EditBuilder, type: string): EditBuilder | undefined =>
    variable || (type.length <= MAX_INLINE_CLAIM_LENGTH && isOnlyRead(source)) ? builder.cast(source, type) : undefined;
  const inPlace =
    onOwner.length > 0 ? [] : claims(program, source, (reader, shape) => reader.read(source, shape), cast);
  return [...onOwner, ...inPlace, ...asUnknown];
}
