import type TS from 'typescript';
import { isTestFile } from '../../system/test-files.js';
import {
  bindingOf,
  callOf,
  callTaking,
  hasBody,
  hasModifier,
  returnedBy,
  rootName,
  visit,
  wrapped,
  type FunctionWithBody,
} from '../nodes.js';
import { isAny, isPromise, membersOf } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { hasOutsideCallers } from '../visibility.js';

/** Test runners treat a throw and a rejection of these callbacks alike. */
const TEST_FUNCTIONS = /^(it|test|beforeEach|afterEach|beforeAll|afterAll|before|after)$/;

function holds(fn: FunctionWithBody, test: (node: TS.Node) => boolean): boolean {
  let found = false;
  visit(fn, (node) => {
    found ||= test(node);
    return node === fn || !ts.isFunctionLike(node);
  });
  return found;
}

/** `await f()` sees a throw as it sees a rejection. So does `return f()` in an async function, outside a `try`. */
function isAwaited(call: TS.Expression | undefined): boolean {
  if (!call) return false;
  const { parent } = wrapped(call);
  if (ts.isAwaitExpression(parent)) return true;
  const around = ts.findAncestor(parent, (node) => hasBody(node) || ts.isTryStatement(node));
  const isReturned = ts.isReturnStatement(parent) || parent === around;
  return isReturned && around !== undefined && hasBody(around) && hasModifier(around, ts.ModifierFlags.Async);
}

/** Whether a callback's type allows both a promise and a plain value, as `() => T | Promise<T>` does. */
function takesEither(expected: TS.Type | undefined): boolean {
  const results = (expected ? membersOf(expected) : [])
    .flatMap((type) => type.getCallSignatures())
    .flatMap((signature) => membersOf(signature.getReturnType()));
  return results.some(isPromise) && results.some((type) => !isPromise(type) && !isAny(type));
}

function expectedOf({ checker }: TypedProgram, fn: FunctionWithBody): TS.Type | undefined {
  if (!ts.isMethodDeclaration(fn)) return ts.isExpression(fn) ? checker.getContextualType(fn) : undefined;
  const owner = ts.isObjectLiteralExpression(fn.parent) ? checker.getContextualType(fn.parent) : undefined;
  const property = owner?.getNonNullableType().getProperty(fn.name.getText());
  return property && checker.getTypeOfSymbol(property);
}

/** The repo's parameter or property that a callback is handed to. Nothing where a library takes it. */
function ownReceiver(program: TypedProgram, fn: FunctionWithBody): TS.NamedDeclaration | undefined {
  const call = ts.isExpression(fn) ? callTaking(fn) : undefined;
  const callee = call && program.checker.getResolvedSignature(call)?.declaration;
  const member = ts.isMethodDeclaration(fn) ? fn : fn.parent;
  const literal =
    ts.isObjectLiteralElementLike(member) && ts.isObjectLiteralExpression(member.parent) ? member.parent : undefined;
  const property =
    literal &&
    program.checker
      .getContextualType(literal)
      ?.getNonNullableType()
      .getProperty((member as TS.PropertyAssignment).name.getText());
  const receiver =
    (callee?.parameters as readonly TS.Declaration[] | undefined)?.[
      call!.arguments!.indexOf(wrapped(fn as TS.Expression))
    ] ?? property?.valueDeclaration;
  return receiver && program.isOwn(receiver) ? receiver : undefined;
}

/** A test of an async hook would still pass with a plain one, and no longer test anything. */
function isAsyncOnPurpose(program: TypedProgram, fn: FunctionWithBody): boolean {
  const saysSo = (text = ''): boolean => /async|promise|await/i.test(text);
  const file = program.nameOf(fn);
  const hasTitle = (node: TS.Node): boolean =>
    ts.isCallExpression(node) &&
    node.arguments.slice(0, 1).some((first) => ts.isStringLiteralLike(first) && saysSo(first.text));
  return (
    saysSo(ts.getNameOfDeclaration(fn)?.getText()) ||
    (isTestFile(file) && (/-d\.\w+$/.test(file) || ts.findAncestor(fn, hasTitle) !== undefined))
  );
}

/** Why someone could tell that a function lost its `async`. Nothing, if nobody can. */
export function whyAsyncMatters(program: TypedProgram, fn: FunctionWithBody): string | undefined {
  const isAwait = (node: TS.Node): boolean =>
    ts.isAwaitExpression(node) ||
    (ts.isForOfStatement(node) && node.awaitModifier !== undefined) ||
    (ts.isVariableDeclarationList(node) && node.getText().startsWith('await'));
  if (fn.asteriskToken || holds(fn, isAwait)) return 'The function awaits or yields.';
  const member = ts.isPropertyDeclaration(fn.parent) ? fn.parent : fn;
  if (member.modifiers?.some(ts.isDecorator)) return 'Its decorator may expect a promise.';
  const call = ts.isExpression(fn) ? callTaking(fn) : undefined;
  const isTest = call && isTestFile(program.nameOf(fn)) && TEST_FUNCTIONS.test(rootName(call.expression) ?? '');
  // Without `async`, a callback with a parameter could be taken for one that calls `done`.
  if (isTest)
    return fn.parameters.some(({ name }) => name.getText() === 'done')
      ? 'The test takes a `done` callback.'
      : undefined;
  if (isAsyncOnPurpose(program, fn)) return 'Its name or its test says that it is meant to be async.';
  if (returnedBy(fn).some((value) => membersOf(program.typeOf(value)).some((type) => isAny(type) || isPromise(type))))
    return 'The function may return a promise.';

  const expected = expectedOf(program, fn);
  if (takesEither(expected)) {
    const receiver = ownReceiver(program, fn);
    const calls = receiver ? program.usesOf(receiver).flatMap((use) => callOf(use) ?? []) : [];
    if (calls.length > 0 && calls.every(isAwaited)) return undefined;
    const mayThrow = holds(
      fn,
      (node) => ts.isThrowStatement(node) || (receiver !== undefined && ts.isCallOrNewExpression(node)),
    );
    return mayThrow ? 'Its caller may treat a throw and a rejection differently.' : undefined;
  }
  const binding = bindingOf(fn);
  const isOverridable =
    ts.isClassElement(binding ?? fn) &&
    !hasModifier(binding ?? fn, ts.ModifierFlags.Private) &&
    !(binding?.name && ts.isPrivateIdentifier(binding.name));
  if (expected || !binding || ts.isObjectLiteralExpression(fn.parent))
    return 'The code that receives the function may expect a promise.';
  if (isOverridable || hasOutsideCallers(fn)) return 'Callers elsewhere may expect a promise.';
  const uses = program.usesOf(binding);
  return uses.length > 0 && uses.every((use) => isAwaited(callOf(use)))
    ? undefined
    : 'Not every caller awaits the result.';
}
