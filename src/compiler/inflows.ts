import type TS from 'typescript';
import { accessOn, assignedTo, bindingOf, callOf, hasBody, isCast, returnedBy, unwrap, wrapped } from './nodes.js';
import { elementBindingOf } from './outflows.js';
import { isAny, isNullish, membersOf } from './type-facts.js';
import { containerOf, partAt, readsOf, type TypeSite } from './type-sites.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';

/** The values that object literals and JSX attributes give to a property of a declared type. */
export function givenTo(program: TypedProgram, property: TS.PropertySignature): TS.Expression[] {
  const name = property.name.getText();
  return program.possibleUsesOf(property, name).flatMap((key) => {
    const { parent } = key;
    const isMember =
      ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent) || ts.isJsxAttribute(parent);
    if (!isMember || parent.name !== key) return [];
    const expected = program.checker.getContextualType(parent.parent);
    const isOfThisType =
      expected && membersOf(expected).some((type) => type.getProperty(name)?.declarations?.includes(property));
    const value = (('initializer' in parent && parent.initializer) || key) as TS.Expression;
    return !isOfThisType ? [] : ts.isJsxExpression(value) ? (value.expression ?? []) : value;
  });
}

/** A prop that other files give, and whose keys the component never names, as the rows of a table. It may take any type. */
export function isGeneralPurposeProp(program: TypedProgram, property: TS.PropertySignature): boolean {
  const isFromOtherFile = (value: TS.Expression): boolean =>
    value.getSourceFile() !== property.getSourceFile() && [value.parent, value.parent.parent].some(ts.isJsxAttribute);
  const namesAKey = (read: TS.Expression): boolean => {
    const element = elementBindingOf(read);
    if (element) return !ts.isIdentifier(element.name) || program.usesOf(element).some(namesAKey);
    const access = accessOn(read);
    return access !== undefined && access.name.text !== 'length' && !callOf(access);
  };
  return givenTo(program, property).some(isFromOtherFile) && !readsOf(program, property).some(namesAKey);
}

/** The types of what callers pass. Nothing, if the function is used in a way that hides its callers. */
function passedTo(program: TypedProgram, parameter: TS.ParameterDeclaration): TS.Type[] | undefined {
  const { checker } = program;
  const fn = parameter.parent;
  const index = fn.parameters.filter(({ name }) => name.getText() !== 'this').indexOf(parameter);
  const fromContext = (callback: TS.Expression): TS.Type[] | undefined => {
    const [signature, other] = checker.getContextualType(callback)?.getNonNullableType().getCallSignatures() ?? [];
    return signature && !other ? [signature.getTypeParameterAtPosition(index)] : undefined;
  };
  if (parameter.dotDotDotToken || index < 0) return undefined;
  const binding = bindingOf(fn);
  if (!binding || ('type' in binding && binding !== fn && binding.type))
    return fromContext(fn as TS.Node as TS.Expression);
  const passed = program
    .usesOf(binding)
    .filter((use) => !isHookDependency(use))
    .map((use) => {
      const args = callOf(use)?.arguments;
      if (!args) return fromContext(wrapped(use));
      return args.some(ts.isSpreadElement)
        ? undefined
        : args.slice(index, index + 1).map((value) => program.typeOf(value));
    });
  return passed.includes(undefined) ? undefined : (passed as TS.Type[][]).flat();
}

function isHookDependency({ parent }: TS.Expression): boolean {
  return (
    ts.isArrayLiteralExpression(parent) &&
    ts.isCallExpression(parent.parent) &&
    /\buse[A-Z]\w*$/.test(parent.parent.expression.getText())
  );
}

/** Whether a call's type argument is a promise about data from outside, as in `get<User>(url)`, which no value is checked against. */
export function isUncheckedArgument(
  { checker }: TypedProgram,
  call: TS.CallExpression | TS.NewExpression,
  argument: TS.TypeNode,
): boolean {
  const declaration = checker.getResolvedSignature(call)?.declaration as TS.SignatureDeclaration | undefined;
  const name = declaration?.typeParameters?.[call.typeArguments!.indexOf(argument)]?.name.text;
  if (ts.isNewExpression(call) || call.arguments.length === 0)
    return /\b(json|parse|get|fetch)\w*$/i.test(call.expression.getText());
  return !name || !declaration.parameters.some(({ type }) => new RegExp(`\\b${name}\\b`).test(type?.getText() ?? ''));
}

/** What React puts into a ref that is written as `ref={use}`. */
function elementGivenTo({ checker }: TypedProgram, use: TS.Expression): TS.Type | undefined {
  const attribute = use.parent.parent;
  const expected =
    ts.isJsxAttribute(attribute) && attribute.name.getText() === 'ref' ? checker.getContextualType(use) : undefined;
  const current =
    expected &&
    membersOf(expected)
      .map((type) => type.getProperty('current'))
      .find(Boolean);
  return current && checker.getTypeOfSymbol(current);
}

function isEmptyLiteral(value: TS.Expression): boolean {
  const inner = unwrap(value);
  return (
    (ts.isArrayLiteralExpression(inner) && inner.elements.length === 0) ||
    (ts.isObjectLiteralExpression(inner) && inner.properties.length === 0)
  );
}

/** `a ?? []` and `c ? a : b` as their separate values, so that a literal among them can be looked into. */
function alternatives(value: TS.Expression): TS.Expression[] {
  const inner = unwrap(value);
  return ts.isConditionalExpression(inner) ? [inner.whenTrue, inner.whenFalse].flatMap(alternatives) : [inner];
}

/** What `Array.isArray` makes of an object that is declared as no array. By the types, its branch never runs. */
function isArrayOnlyByTest({ checker }: TypedProgram, type: TS.Type): boolean {
  const parts = type.isIntersection() ? type.types : [];
  const array = parts.find((part) => checker.isArrayType(part) && isAny(part.getNumberIndexType()!));
  // A type parameter, or a type without a key of its own, may well be an array.
  const hasOwnKey = (part: TS.Type): boolean =>
    !(part.flags & ts.TypeFlags.TypeParameter) &&
    part.getProperties().some(({ name, flags }) => !(flags & ts.SymbolFlags.Optional) && !array!.getProperty(name));
  return array !== undefined && parts.some(hasOwnKey);
}

/** The values that are put into an array, a record or a map that a site types the entries of. */
function entriesOf(program: TypedProgram, { node, annotation, holder }: TypeSite): TS.Expression[] {
  const container = ts.isIndexSignatureDeclaration(node.parent) ? node.parent.parent : node.parent;
  const isOfCollection = ts.isNewExpression(holder) && node === annotation && holder.typeArguments!.at(-1) === node;
  if (container !== annotation && !isOfCollection) return [];
  return readsOf(program, holder).flatMap((read) => {
    const { parent } = wrapped(read);
    const access = accessOn(read);
    const args = (access && callOf(access)?.arguments) ?? [];
    if (access && /^(push|unshift|add)$/.test(access.name.text)) return [...args];
    if (access?.name.text === 'set') return args.slice(1);
    return ((access ?? ts.isElementAccessExpression(parent)) && assignedTo(parent as TS.Expression)) || [];
  });
}

/** For a parameter in a callback's type, as in `onSelect: (row: any) => void`, what the callback is called with. */
function calledWith(
  program: TypedProgram,
  { holder }: TypeSite,
  parameter: TS.ParameterDeclaration,
): TS.Type[] | undefined {
  const index = parameter.parent.parameters.indexOf(parameter);
  const isTest = ({ parent }: TS.Expression): boolean =>
    ts.isIfStatement(parent) || (ts.isBinaryExpression(parent) && parent.operatorToken.getText() === '&&');
  const calls = readsOf(program, holder)
    .filter((read) => !isHookDependency(read) && !isTest(read))
    .map((read) => callOf(read)?.arguments);
  if (parameter.dotDotDotToken || calls.some((args) => !args || args.some(ts.isSpreadElement))) return undefined;
  return calls.flatMap((args) => args!.slice(index, index + 1)).map((value) => program.typeOf(value));
}

/** The type of a record's entries, where the annotation is a record and the site is that type or lies in it. */
function entryTypeAround({ node, annotation }: TypeSite): TS.TypeNode | undefined {
  const isRecord = ts.isTypeReferenceNode(annotation) && annotation.typeName.getText() === 'Record';
  const index = ts.isTypeLiteralNode(annotation) ? annotation.members.find(ts.isIndexSignatureDeclaration) : undefined;
  const entry = isRecord ? annotation.typeArguments?.[1] : index?.type;
  return entry && entry.pos <= node.pos && node.end <= entry.end ? entry : undefined;
}

/** The types of all values that reach a site. Nothing, where some come from code that cannot be seen. */
export function inflows(program: TypedProgram, site: TypeSite): TS.Type[] | undefined {
  const { holder, node, annotation } = site;
  const { checker } = program;
  if (ts.isParameter(node.parent) && node.parent.parent === (annotation as TS.Node))
    return calledWith(program, site, node.parent);
  const values: TS.Expression[] = [];
  const types: TS.Type[] = [];
  if (isCast(holder)) values.push(holder.expression);
  else if (hasBody(holder)) values.push(...returnedBy(holder));
  else values.push(...readsOf(program, holder).flatMap((read) => assignedTo(read) ?? []));
  if ('initializer' in holder && holder.initializer) values.push(holder.initializer);
  if (ts.isVariableDeclaration(holder) && !ts.isVariableStatement(holder.parent.parent) && !holder.initializer)
    return undefined;
  if (ts.isPropertySignature(holder)) values.push(...givenTo(program, holder));
  if (ts.isParameter(holder)) {
    const passed = passedTo(program, holder);
    if (!passed) return undefined;
    types.push(...passed);
  }
  if (ts.isCallOrNewExpression(holder)) {
    if (isUncheckedArgument(program, holder, annotation)) return undefined;
    const { setter, binding } = containerOf(holder);
    if (binding) types.push(...program.usesOf(binding).flatMap((use) => elementGivenTo(program, use) ?? []));
    const sets = setter
      ? program
          .usesOf(setter)
          .filter((use) => !isHookDependency(use))
          .map(callOf)
      : [];
    if (sets.includes(undefined)) return undefined;
    const given = [holder, ...sets].flatMap((call) => call!.arguments?.[0] ?? []);
    values.push(...given.flatMap((value) => (hasBody(value) ? returnedBy(value) : value)));
  }

  const entries: (TS.Type | undefined)[] = entriesOf(program, site).map((entry) => program.typeOf(unwrap(entry)));
  const isAwaited = hasBody(holder) && node !== annotation && /^Promise</.test(annotation.getText());
  const inner = isAwaited ? { ...site, annotation: (annotation as TS.TypeReferenceNode).typeArguments![0]! } : site;
  const entry = entryTypeAround(inner);
  for (const value of values.flatMap(alternatives)) {
    if (isEmptyLiteral(value) && node !== annotation) continue;
    const given = program.typeOf(value);
    if (isArrayOnlyByTest(program, given)) continue;
    const type = isAwaited ? (checker.getAwaitedType(given) ?? given) : given;
    if (entry && ts.isObjectLiteralExpression(value) && !isAny(type) && !type.getStringIndexType()) {
      const inEntry = { ...site, annotation: entry };
      entries.push(...type.getProperties().map((key) => partAt(program, inEntry, checker.getTypeOfSymbol(key))));
    } else types.push(type);
  }
  const parts = types
    .filter((type) => node === inner.annotation || !isNullish(type))
    .map((type) => partAt(program, inner, type));
  const all = [...parts, ...entries];
  return all.includes(undefined) ? undefined : (all as TS.Type[]);
}
