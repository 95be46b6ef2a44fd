import type TS from 'typescript';
import {
  accessOn,
  assignedTo,
  callOf,
  callTaking,
  descendants,
  hasBody,
  isAnyKeyword,
  isCast,
  wrapped,
} from './nodes.js';
import { containsAny, isAny, isUnknown, membersOf } from './type-facts.js';
import { readsOf, usesOfName, type Holder, type TypeSite } from './type-sites.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';

/** The methods of an array whose callback gets its elements. */
export const PASSES_ELEMENTS = /^(map|flatMap|filter|some|every|find|findLast|findIndex|forEach|sort|toSorted)$/;

/** The parameter or the loop's variable that gets the elements of a list, where that is how the list is used. */
export function elementBindingOf(list: TS.Expression): TS.ParameterDeclaration | TS.VariableDeclaration | undefined {
  const { parent } = wrapped(list);
  if (ts.isForOfStatement(parent) && ts.isVariableDeclarationList(parent.initializer))
    return parent.initializer.declarations[0];
  const access = accessOn(list);
  const [callback] = (access && PASSES_ELEMENTS.test(access.name.text) && callOf(access)?.arguments) || [];
  return callback && hasBody(callback) ? callback.parameters[0] : undefined;
}

/** The expressions that read an element, where the site is the `any` of `any[]`. */
export function elementReadsAt(program: TypedProgram, { node, annotation, holder }: TypeSite): TS.Expression[] {
  if (node.parent !== annotation || !ts.isArrayTypeNode(annotation)) return [];
  return readsOf(program, holder)
    .flatMap((read) => elementBindingOf(read) ?? [])
    .flatMap((binding) => usesOfName(program, binding));
}

/** The expressions that hold a value, or a part of it, after it was read. Unannotated variables are followed. */
function carriers(program: TypedProgram, read: TS.Expression, seen: Set<TS.Node>): TS.Expression[] {
  const node = wrapped(read);
  if (seen.has(node)) return [];
  seen.add(node);
  const { parent } = node;
  const follow = (next: TS.Expression): TS.Expression[] => carriers(program, next, seen);
  if (ts.isVariableDeclaration(parent) && parent.initializer === node && !parent.type)
    return usesOfName(program, parent).flatMap(follow);
  const element = elementBindingOf(node);
  if (element) return element.type ? [node] : usesOfName(program, element).flatMap(follow);
  if (ts.isElementAccessExpression(parent) && parent.expression === node && !assignedTo(parent)) return follow(parent);
  const access = accessOn(node);
  if (access) return callOf(access) || access.name.text === 'length' ? [] : follow(access);
  const isFallback = ts.isBinaryExpression(parent) && /^(\?\?|\|\|)$/.test(parent.operatorToken.getText());
  return ts.isAwaitExpression(parent) || isFallback ? follow(parent as TS.Expression) : [node];
}

export function outflows(program: TypedProgram, holder: Holder): TS.Expression[] {
  const seen = new Set<TS.Node>();
  return readsOf(program, holder)
    .filter((read) => !assignedTo(read))
    .flatMap((read) => carriers(program, read, seen));
}

/** The annotation that says what a declaration holds, also where that is the type argument of `ref` or `useState`. */
function annotationOf(declaration: TS.Node | undefined): TS.TypeNode | undefined {
  if (!declaration) return undefined;
  if (ts.isBindingElement(declaration)) return annotationOf(declaration.parent.parent);
  const { type, initializer } = declaration as TS.VariableDeclaration;
  return type ?? (initializer && ts.isCallOrNewExpression(initializer) ? initializer.typeArguments?.[0] : undefined);
}

/** The prop that a JSX attribute gives a value to. The value's contextual type would have `unknown` for the prop's `any`. */
function propTaking({ checker }: TypedProgram, { parent }: TS.Expression): TS.Symbol | undefined {
  const attribute = parent.parent;
  return ts.isJsxExpression(parent) && ts.isJsxAttribute(attribute)
    ? checker.getContextualType(attribute.parent)?.getProperty(attribute.name.getText())
    : undefined;
}

/** The repo's declaration that receives a value. Nothing where a library does. */
function receiverOf(program: TypedProgram, value: TS.Expression): TS.Node | undefined {
  const { parent } = value;
  const declared = (name: TS.Expression): TS.Node | undefined => {
    const declaration = program.symbolOf(name)?.valueDeclaration;
    if (declaration && program.isOwn(declaration)) return declaration;
    return ts.isPropertyAccessExpression(name) ? declared(name.expression) : undefined;
  };
  const call = callTaking(value);
  if (call) {
    const signature = program.checker.getResolvedSignature(call)?.declaration;
    if (!signature) return call;
    const parameters = signature.parameters as readonly TS.Node[];
    if (program.isOwn(signature)) return parameters[call.arguments!.indexOf(value)] ?? parameters.at(-1);
    return declared(call.expression);
  }
  if (ts.isBinaryExpression(parent) && assignedTo(parent.left) === value) return declared(parent.left) ?? parent;
  if (ts.isReturnStatement(parent) || hasBody(parent)) return ts.findAncestor(parent, hasBody);
  if (ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent)) {
    const property = program.checker
      .getContextualType(parent.parent)
      ?.getProperty(parent.name.getText())?.valueDeclaration;
    return property ? (program.isOwn(property) ? property : undefined) : receiverOf(program, wrapped(parent.parent));
  }
  const prop = propTaking(program, value)?.valueDeclaration;
  if (prop) return program.isOwn(prop) ? prop : undefined;
  return ts.isVariableDeclaration(parent) || isCast(parent) ? parent : undefined;
}

/**
 * Where the repo's own code takes a holder's value as `any` again. Each is the `any` keyword that does it, or nothing
 * where none is written. A library that takes `any`, such as `console.log`, does not count.
 */
export function anyReceivers(program: TypedProgram, holder: Holder): (TS.TypeNode | undefined)[] {
  const { checker } = program;
  return outflows(program, holder).flatMap((value) => {
    const element = elementBindingOf(value)?.type;
    if (element) return descendants(element, isAnyKeyword).slice(0, 1);
    const prop = propTaking(program, value);
    const expected = prop ? checker.getTypeOfSymbol(prop) : checker.getContextualType(value);
    const receiver = expected && containsAny(program, expected) ? receiverOf(program, value) : undefined;
    if (!receiver || (hasBody(receiver) && !receiver.type)) return [];
    const annotation = annotationOf(receiver);
    const keywords = annotation ? descendants(annotation, isAnyKeyword) : [];
    if (keywords.length > 0) return keywords.length === 1 ? keywords : [undefined];
    return isAny(expected!) && !ts.isVariableDeclaration(receiver) ? [undefined] : [];
  });
}

/** The declared type of the parameter, the prop or the key that takes a value, with a type parameter's constraint in its place. */
function boundOf(program: TypedProgram, value: TS.Expression): TS.Type | undefined {
  const { checker } = program;
  if (ts.isPropertyAssignment(value.parent)) return checker.getContextualType(value);
  const call = callTaking(value);
  const signature = call && (checker.getResolvedSignature(call)?.declaration as TS.SignatureDeclaration | undefined);
  const taker = signature?.parameters[call!.arguments!.indexOf(value)] ?? propTaking(program, value)?.valueDeclaration;
  const { type, dotDotDotToken } = (taker ?? {}) as Partial<TS.ParameterDeclaration>;
  const declared = type && !dotDotDotToken ? checker.getTypeFromTypeNode(type) : undefined;
  return declared?.isTypeParameter() ? declared.getConstraint() : declared;
}

/** Without `strictNullChecks`, the compiler lets an `unknown` pass for an object whose keys are all optional. */
export function isPassedAsObject(program: TypedProgram, holder: Holder): boolean {
  if (program.config.hasStrict('strictNullChecks')) return false;
  const takesAnything = (type: TS.Type): boolean => isAny(type) || isUnknown(type) || type.isTypeParameter();
  return outflows(program, holder).some((value) => {
    const bound = isUnknown(program.typeOf(value)) ? boundOf(program, value) : undefined;
    return bound !== undefined && !membersOf(bound).some(takesAnything);
  });
}
