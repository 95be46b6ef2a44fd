import type TS from 'typescript';
import { hasBody, hasModifier, returnedBy, unwrap, type FunctionWithBody } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import { containsAny } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';

/** The function whose head a finding points at: its keyword, its arrow, or the key of the property that holds it. */
export function functionAt(node: TS.Node): FunctionWithBody | undefined {
  const holdsFunction = (inner: TS.Node): boolean => {
    const { initializer } = inner as TS.PropertyAssignment;
    return hasBody(inner) || (initializer !== undefined && !ts.isParameter(inner) && hasBody(unwrap(initializer)));
  };
  const found = ts.findAncestor(node, holdsFunction);
  return found && ((hasBody(found) ? found : unwrap((found as TS.PropertyAssignment).initializer)) as FunctionWithBody);
}

/** `ReturnType<typeof load>`, for a function that only hands on the result of another, whose type has no name. */
function asReturnTypeOfCallee(program: TypedProgram, fn: FunctionWithBody): string | undefined {
  const [value, other] = returnedBy(fn).map(unwrap);
  const call = value && ts.isAwaitExpression(value) ? unwrap(value.expression) : value;
  if (other || !call || !ts.isCallExpression(call) || !/^(?!this\b)[\w$.]+$/.test(call.expression.getText()))
    return undefined;
  const [signature, overload] = program.typeOf(call.expression).getCallSignatures();
  const declaration = program.symbolOf(call.expression)?.valueDeclaration;
  const isLocal =
    declaration &&
    declaration.getSourceFile() === fn.getSourceFile() &&
    declaration.pos >= fn.pos &&
    declaration.end <= fn.end;
  const own = program.checker.getSignatureFromDeclaration(fn)!.getReturnType();
  const isSame =
    signature &&
    !overload &&
    !signature.typeParameters &&
    !isLocal &&
    (signature.getReturnType() === own ||
      (hasModifier(fn, ts.ModifierFlags.Async) &&
        program.checker.getAwaitedType(own) === program.checker.getAwaitedType(signature.getReturnType())));
  return isSame ? `ReturnType<typeof ${call.expression.getText()}>` : undefined;
}

/** The return type that the compiler infers, written down. A finding on a parameter gets that parameter's type. */
export function suggestReturnType(program: TypedProgram, at: TS.Node): Suggestion[] {
  const builder = new EditBuilder(program);
  const { parent } = at;
  const fn = functionAt(at);
  if (ts.isParameter(parent) && !parent.type && parent.initializer) {
    const type = builder.writerAt(parent).write(program.typeOf(parent));
    return type ? builder.annotate(parent, type).build() : [];
  }
  const signature = fn && !fn.type ? program.checker.getSignatureFromDeclaration(fn) : undefined;
  if (!fn || !signature || containsAny(program, signature.getReturnType())) return [];
  const type = builder.writerAt(fn).writeReturnType(signature) ?? asReturnTypeOfCallee(program, fn);
  return type ? builder.annotateReturn(fn, type).build() : [];
}
