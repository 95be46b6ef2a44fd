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
import { containsAny, isAny } from './type-facts.js';
import { readsOf, usesOfName, type Holder } from './type-sites.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';

/** The expressions that hold a value, or a part of it, after it was read. Unannotated variables are followed. */
function carriers(program: TypedProgram, read: TS.Expression, seen: Set<TS.Node>): TS.Expression[] {
  const node = wrapped(read);
  if (seen.has(node)) return [];
  seen.add(node);
  const { parent } = node;
  const follow = (next: TS.Expression): TS.Expression[] => carriers(program, next, seen);
  if (ts.isVariableDeclaration(parent) && parent.initializer === node && !parent.type)
    return usesOfName(program, parent).flatMap(follow);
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
  return ts.isVariableDeclaration(parent) || isCast(parent) ? parent : undefined;
}

/**
 * Where the repo's own code takes a holder's value as `any` again. Each is the `any` keyword that does it, or nothing
 * where none is written. A library that takes `any`, such as `console.log`, does not count.
 */
export function anyReceivers(program: TypedProgram, holder: Holder): (TS.TypeNode | undefined)[] {
  const { checker } = program;
  return outflows(program, holder).flatMap((value) => {
    const expected = checker.getContextualType(value);
    const receiver = expected && containsAny(program, expected) ? receiverOf(program, value) : undefined;
    if (!receiver || (hasBody(receiver) && !receiver.type)) return [];
    const annotation = annotationOf(receiver);
    const keywords = annotation ? descendants(annotation, isAnyKeyword) : [];
    if (keywords.length > 0) return keywords.length === 1 ? keywords : [undefined];
    return isAny(expected!) && !ts.isVariableDeclaration(receiver) ? [undefined] : [];
  });
}
