import type TS from 'typescript';
import { descendants, hasBody, isAnyKeyword, isCast, type FunctionWithBody } from '../../../compiler/nodes.js';
import type { BatchChange } from '../../../compiler/protocol.js';
import { containsAny, isPrimitive, typeArgumentsOf } from '../../../compiler/type-facts.js';
import { siteOf } from '../../../compiler/type-sites.js';
import type { TypedProgram } from '../../../compiler/typed-program.js';
import { ts } from '../../../compiler/typescript.js';
import { editedNodes, holderAfter, holderType, printed } from '../../../compiler/verify/edited-sites.js';
import type { ProgramPair } from '../../../compiler/verify/program-pair.js';
import { refuse, type Refusal } from '../../../result/reasons.js';

/** The properties that a caller can count on, also through a promise or an array. */
function propertiesOf(program: TypedProgram, given: TS.Type): string[] {
  const type = given.getNonNullableType();
  const [inner] = /^(Promise|(Readonly)?Array)$/.test(type.symbol?.name ?? '') ? typeArgumentsOf(program, type) : [];
  if (inner) return propertiesOf(program, inner);
  const properties = isPrimitive(type) ? [] : type.getProperties();
  return properties.flatMap(({ name, flags }) =>
    flags & ts.SymbolFlags.Optional || name.startsWith('__') ? [] : name,
  );
}

/** A new return type must not hide a property or a named union from callers. */
export function checkReturnTypes(pair: ProgramPair, { edits }: BatchChange): Refusal | undefined {
  const { before, after } = pair;
  for (const [name, own] of Object.entries(edits)) {
    const functions: FunctionWithBody[] = [];
    before.visitAround(name, own, (node) => void (hasBody(node) && functions.push(node)));
    for (const fn of functions) {
      const head = !fn.type && before.placeOf(fn, fn.parameters.end, fn.body.getStart());
      const now = head && own.some(({ start, end }) => start <= head.end && head.start <= end) && pair.counterpart(fn);
      if (!now || !now.type || containsAny(before, holderType(before, fn))) continue;
      const [was, is] = [holderType(before, fn), holderType(after, now)];
      const kept = propertiesOf(after, is);
      const lostUnion = was.isUnion() && isPrimitive(was) && !is.isUnion() ? was.aliasSymbol?.name : undefined;
      const lost = lostUnion ?? propertiesOf(before, was).find((property) => !kept.includes(property));
      if (lost)
        return refuse('adds-type-error', `The return type would lose ${lost}.`, 'Keep every type at least as precise.');
    }
  }
  return undefined;
}

/** The name or literal in a deleted annotation that the inferred type lacks, as `Step` in `{ key: Step; icon: any }`. */
function lostWith(annotation: TS.TypeNode, inferred: string): TS.Node | undefined {
  const isNameOrLiteral = (node: TS.Node): node is TS.TypeReferenceNode | TS.LiteralTypeNode =>
    (ts.isTypeReferenceNode(node) && descendants(node, isAnyKeyword).length === 0) || ts.isLiteralTypeNode(node);
  const words = new Set(inferred.match(/[\w$]+/g));
  return descendants(annotation, isNameOrLiteral).find((node) => {
    const text = (ts.isLiteralTypeNode(node) ? node : node.typeName).getText();
    return !words.has(text.match(/[\w$]+/g)?.at(-1) ?? '');
  });
}

/** A fix of an `any` leaves the declared types beside it as they are. */
export function checkOtherTypes(pair: ProgramPair, change: BatchChange): Refusal | undefined {
  const { before, after } = pair;
  for (const { holder, annotation } of editedNodes(pair, change, ts.isTypeNode).flatMap((node) => siteOf(node) ?? [])) {
    const was = holderType(before, holder);
    const now = isCast(holder) ? undefined : holderAfter(pair, holder);
    if (!now) continue;
    const is = printed(after, now.type);
    const isDeleted = now.holder && 'initializer' in now.holder && now.holder.initializer && !now.holder.type;
    const changed =
      containsAny(before, was) || descendants(annotation, isAnyKeyword).length > 0
        ? isDeleted && lostWith(annotation, is)
        : is !== printed(before, was) && annotation;
    if (changed)
      return refuse('unsafe-edit', `The edit also changes the type ${changed.getText()}.`, 'Change only the `any`.');
  }
  return undefined;
}
