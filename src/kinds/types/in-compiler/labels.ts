import type TS from 'typescript';
import { inflows, isGeneralPurposeProp, isUncheckedArgument } from '../../../compiler/inflows.js';
import {
  bindingOf,
  callTaking,
  descendants,
  hasBody,
  identifiersNamed,
  isCast,
  isCaughtError,
  unwrap,
} from '../../../compiler/nodes.js';
import { anyReceivers, isPassedAsObject, outflows } from '../../../compiler/outflows.js';
import { areEquivalent, containsAny, elementOrWhole, isAny, isUnknown } from '../../../compiler/type-facts.js';
import { siteOf, type TypeSite } from '../../../compiler/type-sites.js';
import type { TypedProgram } from '../../../compiler/typed-program.js';
import { ts } from '../../../compiler/typescript.js';
import { whyUnchecked } from '../../../compiler/unchecked.js';
import type { ProgramPair } from '../../../compiler/verify/program-pair.js';
import { hasOutsideCallers } from '../../../compiler/visibility.js';
import type { TypeLabel } from '../../../result/fix-labels.js';
import { refuse, type Refusal } from '../../../result/reasons.js';
import { unique } from '../../../system/lists.js';
import { checkUnknown } from './right-unknown.js';

const LEAVE = 'Leave this finding to a person.';

export const ONLY_MOVES = refuse(
  'needs-decision',
  'The value would still be `any`, there or where it goes next.',
  'Give the value a type at its source.',
);

const UNKNOWN_IS_UNCHECKED = refuse(
  'needs-decision',
  'Other code expects a certain type here, and without `strict` the compiler would not hold `unknown` to it.',
  LEAVE,
);

export const NARROWS_EXPORT = refuse(
  'needs-decision',
  'The function is exported, and its callers here do not say what it accepts.',
  LEAVE,
);

const HIDES_KEYS = refuse(
  'needs-decision',
  'The function adds keys to a copy, which a type parameter would not say.',
  LEAVE,
);

const ADDS_CAST = refuse(
  'unsafe-edit',
  'The edit adds a cast, which silences the type checker.',
  'Fix it without a cast.',
);

/** A caller whose arguments the compiler does not check, such as one in JavaScript. */
function checkCallers(program: TypedProgram, fn: TS.SignatureDeclaration): Refusal | undefined {
  const binding = bindingOf(fn);
  const files = unique((binding ? program.usesOf(binding) : []).map((use) => program.nameOf(use)));
  const unchecked = files.find((file) => whyUnchecked(program, file));
  return unchecked === undefined
    ? undefined
    : refuse('no-evidence', `The compiler does not check the caller in ${unchecked}.`, LEAVE);
}

function isAllUnknown(program: TypedProgram, node: TS.TypeNode): boolean {
  if (!ts.isTypeLiteralNode(node)) return isUnknown(program.checker.getTypeFromTypeNode(node));
  // One key that is taken out of a callback's parameter, as in `({ value }: { value: unknown })`.
  return (
    ts.isParameter(node.parent) &&
    ts.isObjectBindingPattern(node.parent.name) &&
    node.members.every((member) => ts.isPropertySignature(member) && member.type && isAllUnknown(program, member.type))
  );
}

/** Whether the function's own body needs a parameter to have its new type, since it passes it on as one. */
function isDemandedByBody(program: TypedProgram, { holder, annotation }: TypeSite): boolean {
  const type = program.checker.getTypeFromTypeNode(annotation);
  return outflows(program, holder).some((value) => {
    const expected = callTaking(value) && program.checker.getContextualType(value);
    return (
      expected && !isAny(expected) && areEquivalent(program, expected.getNonNullableType(), type.getNonNullableType())
    );
  });
}

/** Whether values of a declared type are also taken on trust somewhere, as in `get<User>(url)` or `json as User`. */
function isClaimedElsewhere(program: TypedProgram, property: TS.PropertySignature): boolean {
  const declaration = ts.findAncestor(
    property,
    (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node),
  );
  return (declaration ? program.usesOf(declaration as TS.NamedDeclaration) : []).some((use) => {
    const site = ts.isTypeNode(use.parent) ? siteOf(use.parent) : undefined;
    if (!site) return !ts.isExportSpecifier(use.parent);
    const { holder, annotation } = site;
    if (ts.isCallOrNewExpression(holder)) return isUncheckedArgument(program, holder, annotation);
    return (
      isCast(holder) ||
      ts.isPropertySignature(holder) ||
      (!ts.isParameter(holder) && (inflows(program, { ...site, node: annotation }) ?? []).some(isAny))
    );
  });
}

/** Whether a node is part of an interface that the change declares. What that says is judged where it is used. */
export function isInNewInterface({ before, after }: ProgramPair, node: TS.Node | undefined): boolean {
  const { name } = ts.findAncestor(node, ts.isInterfaceDeclaration) ?? {};
  const earlier = name && after.isOwn(name) && before.file(after.nameOf(name));
  // One that shares its name with another adds to that type, wherever its values come from.
  return Boolean(
    earlier && identifiersNamed(earlier, name.text).length === 0 && after.symbolOf(name)?.declarations?.length === 1,
  );
}

function labelOfUnknown(program: TypedProgram, site: TypeSite): TypeLabel | Refusal {
  if (anyReceivers(program, site.holder).length > 0) return ONLY_MOVES;
  return isPassedAsObject(program, site.holder) ? UNKNOWN_IS_UNCHECKED : (checkUnknown(program, site) ?? 'unknown');
}

/** `T` would say that a function returns its argument's type, where it returns a copy with other keys. */
function isSpreadIntoResult(program: TypedProgram, parameter: TS.ParameterDeclaration): boolean {
  return program
    .usesOf(parameter)
    .some(({ parent }) => ts.isSpreadAssignment(parent) && parent.parent.properties.length > 1);
}

/** How much is known of one type that a change wrote. */
export function labelOf(pair: ProgramPair, site: TypeSite, replacesCastToAny: boolean): TypeLabel | Refusal {
  const program = pair.after;
  const { holder, node } = site;
  const { checker } = program;
  if (isCast(holder)) {
    const operand = unwrap(holder.expression);
    const isUntyped =
      containsAny(program, program.typeOf(operand)) ||
      (replacesCastToAny && isUnknown(elementOrWhole(program, program.typeOf(operand)))) ||
      isCaughtError(program.symbolOf(operand)?.valueDeclaration);
    return isUntyped && !isCast(operand) ? 'claimed' : ADDS_CAST;
  }
  if (isAllUnknown(program, node)) return labelOfUnknown(program, site);
  const isGeneric = descendants(node, ts.isTypeReferenceNode).some(
    (name) => checker.getTypeFromTypeNode(name).flags & ts.TypeFlags.TypeParameter,
  );
  if (ts.isParameter(holder) && isGeneric) return isSpreadIntoResult(program, holder) ? HIDES_KEYS : 'inferred';
  if (ts.isParameter(holder) && hasOutsideCallers(holder.parent) && !isDemandedByBody(program, site))
    return NARROWS_EXPORT;
  if (ts.isPropertySignature(holder) && isGeneralPurposeProp(program, holder)) return NARROWS_EXPORT;
  const uncheckedCaller = ts.isParameter(holder) && checkCallers(program, holder.parent);
  if (uncheckedCaller) return uncheckedCaller;
  const flowing = inflows(program, site);
  if (!flowing || (flowing.length === 0 && !hasBody(holder) && !ts.isParameter(holder))) return 'claimed';
  if (ts.isPropertySignature(holder) && isClaimedElsewhere(program, holder)) return 'claimed';
  // An untyped member of a named type, such as the `body` of a response.
  const type = checker.getTypeFromTypeNode(node).getNonNullableType();
  const hasUntypedMember = (from: TS.Type): boolean =>
    (ts.isTypeLiteralNode(node) || isInNewInterface(pair, type.symbol?.declarations?.[0])) &&
    type.getProperties().some((key) => {
      const given = from.getNonNullableType().getProperty(key.name);
      return given && isAny(checker.getTypeOfSymbol(given));
    });

  return flowing.some((from) => containsAny(program, from) || hasUntypedMember(from)) ? 'claimed' : 'inferred';
}
