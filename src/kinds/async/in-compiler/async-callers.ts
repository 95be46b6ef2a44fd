import type TS from 'typescript';
import { TAKES_SYNC_OR_ASYNC } from '../../../frameworks/packages.js';
import { refuse, type Refusal } from '../../../result/reasons.js';
import {
  bindingOf,
  callOf,
  callTaking,
  hasModifier,
  identifiersNamed,
  isDecoratedClass,
  returnedBy,
  visit,
  wrapped,
  type FunctionWithBody,
} from '../../../compiler/nodes.js';
import { isAny, isPromise, membersOf } from '../../../compiler/type-facts.js';
import type { TypedProgram } from '../../../compiler/typed-program.js';
import { ts } from '../../../compiler/typescript.js';
import { hasOutsideCallers } from '../../../compiler/visibility.js';

/** `it`, `test.each(rows)`, `test.beforeEach` and the like, but not `test.step` or `test.describe`. */
const TEST_OR_HOOK =
  /^([fx]?it|test|specify|(before|after)(Each|All)?)(\.(only|skip|each|for|concurrent|sequential|skipIf|runIf|(before|after)(Each|All)))*$/;

function holds(fn: FunctionWithBody, test: (node: TS.Node) => boolean): boolean {
  let found = false;
  visit(fn, (node) => {
    found ||= test(node);
    return node === fn || !ts.isFunctionLike(node);
  });
  return found;
}

function isAwait(node: TS.Node): boolean {
  return (
    ts.isAwaitExpression(node) ||
    (ts.isForOfStatement(node) && node.awaitModifier !== undefined) ||
    (ts.isVariableDeclarationList(node) && node.getText().startsWith('await'))
  );
}

/** A directive such as 'use server' or 'use cache' hands the code to a compiler, which may require `async`. */
function directiveOver(fn: FunctionWithBody): string | undefined {
  for (let node: TS.Node | undefined = fn.body; node; node = node.parent) {
    const statements = ts.isBlock(node) || ts.isSourceFile(node) ? node.statements : [];
    for (const statement of statements) {
      const text =
        ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression)
          ? statement.expression.text
          : undefined;
      if (text !== undefined && text !== 'use strict') return text;
    }
  }
  return undefined;
}

/** A callee without its calls and tagged templates: `test.each` for `test.each(rows)`. */
function chainOf(callee: TS.Expression): string {
  if (ts.isPropertyAccessExpression(callee)) return `${chainOf(callee.expression)}.${callee.name.text}`;
  if (ts.isTaggedTemplateExpression(callee)) return chainOf(callee.tag);
  return ts.isCallExpression(callee) ? chainOf(callee.expression) : callee.getText();
}

function isCallbackOfKnownTestRunner({ checker }: TypedProgram, fn: FunctionWithBody): boolean {
  const call = ts.isExpression(fn) ? callTaking(fn) : undefined;
  const declaration =
    call && TEST_OR_HOOK.test(chainOf(call.expression)) && checker.getResolvedSignature(call)?.declaration;
  return Boolean(declaration && TAKES_SYNC_OR_ASYNC.test(declaration.getSourceFile().fileName));
}

/** Whether all its callers are known. A test may reach a private method by `object['name']`, or through `any`. */
function isPrivate(program: TypedProgram, fn: FunctionWithBody, binding: TS.NamedDeclaration): boolean {
  if (ts.isObjectLiteralExpression(fn.parent) || (ts.isFunctionExpression(fn) && fn.name) || !binding.name)
    return false;
  if (!ts.isClassElement(binding))
    return !hasOutsideCallers(fn) && (binding === fn || !(binding as TS.VariableDeclaration).type);
  if (isDecoratedClass(binding.parent)) return false;
  if (ts.isPrivateIdentifier(binding.name)) return true;
  const name = binding.name.getText();
  const isReachedAnotherWay = (file: TS.SourceFile): boolean =>
    new RegExp(`['"\`]${name.replaceAll('$', '\\$')}['"\`]`).test(file.text) ||
    identifiersNamed(file, name).some(
      (use) =>
        !program.symbolOf(use) || (ts.isBindingElement(use.parent) && ts.isObjectBindingPattern(use.parent.parent)),
    );
  return (
    hasModifier(binding, ts.ModifierFlags.Private) &&
    ts.isIdentifier(binding.name) &&
    !program.imports.filesThatMaySee(fn.getSourceFile()).some(isReachedAnotherWay)
  );
}

/** Why someone could tell that a function lost its `async`. Returns `undefined` where nobody can. */
export function whyAsyncMatters(program: TypedProgram, fn: FunctionWithBody): Refusal | undefined {
  const stays = (why: string): Refusal => refuse('needs-decision', why, 'Leave this finding to a person.');
  if (fn.asteriskToken || holds(fn, isAwait)) return stays('The function awaits or yields.');
  const directive = directiveOver(fn);
  if (directive !== undefined)
    return stays(`The function is under '${directive}', whose compiler may require \`async\`.`);
  const results = returnedBy(fn).flatMap((value) => membersOf(program.typeOf(value)));
  if (results.some((type) => isAny(type) || isPromise(type))) return stays('The function may return a promise.');
  if (isCallbackOfKnownTestRunner(program, fn))
    return results.every(({ flags }) => flags & ts.TypeFlags.VoidLike)
      ? undefined
      : stays('Jest fails a test that returns a value other than a promise.');

  const binding = bindingOf(fn);
  if (!binding || !isPrivate(program, fn, binding))
    return stays('The code that calls the function may expect a promise.');
  const isAwaited = (use: TS.Expression): boolean => {
    const call = callOf(use);
    return call !== undefined && ts.isAwaitExpression(wrapped(call).parent);
  };
  const uses = program.usesOf(binding);
  return uses.length > 0 && uses.every(isAwaited) ? undefined : stays('Not every caller awaits the result at once.');
}
