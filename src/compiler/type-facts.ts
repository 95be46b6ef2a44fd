import type TS from 'typescript';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';

const { TypeFlags, ObjectFlags } = ts;
/** In any other generic type, only the first argument is what people read: `AxiosResponse<User, any>` is a good type. */
const CONTAINERS = /^(Readonly|Weak)?(Map|Record)$/;
const MAX_DEPTH = 3;

export const isAny = (type: TS.Type): boolean => Boolean(type.flags & TypeFlags.Any);
export const isUnknown = (type: TS.Type): boolean => Boolean(type.flags & TypeFlags.Unknown);
export const isNullish = (type: TS.Type): boolean => Boolean(type.flags & (TypeFlags.Null | TypeFlags.Undefined));

/** The `any` of something that the compiler could not resolve. */
export function isUnresolved(type: TS.Type): boolean {
  return isAny(type) && (type as TS.Type & { intrinsicName: string }).intrinsicName !== 'any';
}

export function membersOf(type: TS.Type): TS.Type[] {
  return type.isUnion() ? type.types : [type];
}

export function isPrimitive(type: TS.Type): boolean {
  const { StringLike, NumberLike, BooleanLike, BigIntLike } = TypeFlags;
  return membersOf(type).every(
    (member) => isNullish(member) || member.flags & (StringLike | NumberLike | BooleanLike | BigIntLike),
  );
}

export function hasObjectFlag(type: TS.Type, flag: TS.ObjectFlags): boolean {
  return Boolean(type.flags & TypeFlags.Object && (type as TS.ObjectType).objectFlags & flag);
}

export function typeArgumentsOf({ checker }: TypedProgram, type: TS.Type): readonly TS.Type[] {
  if (type.aliasTypeArguments) return type.aliasTypeArguments;
  if (!hasObjectFlag(type, ObjectFlags.Reference)) return [];
  const reference = type as TS.TypeReference;
  return checker.getTypeArguments(reference).slice(0, reference.target.typeParameters?.length ?? 0);
}

export function elementOrWhole({ checker }: TypedProgram, type: TS.Type): TS.Type {
  return checker.isArrayType(type) ? type.getNumberIndexType()! : type;
}

export function isPromise(type: TS.Type): boolean {
  return !isAny(type) && type.getProperty('then') !== undefined;
}

/** How many of the values that can be read from a type are `any`. Named types of libraries are taken as they are. */
export function countAny(program: TypedProgram, type: TS.Type, depth = 0): number {
  if (isAny(type)) return 1;
  if (depth >= MAX_DEPTH) return 0;
  const { checker } = program;
  const sum = (types: readonly TS.Type[], step = 1): number =>
    types.reduce((total, inner) => total + countAny(program, inner, depth + step), 0);
  const alias = type.aliasSymbol?.declarations?.[0];
  if (alias && !type.aliasTypeArguments && !program.isOwn(alias)) return 0;
  if (type.isUnionOrIntersection()) return sum(type.types, 0);
  const given = typeArgumentsOf(program, type);
  const readsAll = checker.isTupleType(type) || CONTAINERS.test((type.aliasSymbol ?? type.symbol)?.name ?? '');
  if (given.length > 0) return sum(readsAll ? given : given.slice(0, 1));
  const declaration = type.symbol?.declarations?.[0];
  if (!hasObjectFlag(type, ObjectFlags.Anonymous) || type.aliasSymbol || !declaration || !program.isOwn(declaration))
    return 0;
  return sum([
    ...type.getProperties().map((property) => checker.getTypeOfSymbol(property)),
    ...checker.getIndexInfosOfType(type).map((index) => index.type),
    ...type.getCallSignatures().map((signature) => signature.getReturnType()),
  ]);
}

export function containsAny(program: TypedProgram, type: TS.Type): boolean {
  return countAny(program, type) > 0;
}

export function areEquivalent({ checker }: TypedProgram, a: TS.Type, b: TS.Type): boolean {
  return a === b || (checker.isTypeAssignableTo(a, b) && checker.isTypeAssignableTo(b, a));
}

/** The type that a variable would get from a value: `string` for `'a'`. A declared union of literals stays. */
export function widened({ checker }: TypedProgram, type: TS.Type): TS.Type {
  const isLiteral = type.flags & (TypeFlags.Literal | TypeFlags.EnumLiteral) && !type.isUnion();
  return checker.getWidenedType(isLiteral ? checker.getBaseTypeOfLiteralType(type) : type);
}
