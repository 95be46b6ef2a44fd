import type TS from 'typescript';
import { accessOn, isCast, wrapped, type Cast } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import { elementOrWhole, isAny, isUnknown } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';
import { UsageReader, UsageShape } from './usage-shape.js';

/** A longer type would bury the test. */
const MAX_CLAIM_LENGTH = 260;
export const MAX_INLINE_CLAIM_LENGTH = 60;

/** The named types that the file already has, and that hold everything which the test reads. */
function namedTypesFor(program: TypedProgram, builder: EditBuilder, at: TS.Node, shape: UsageShape): string[] {
  const keys = [...shape.properties.keys()];
  const { text } = at.getSourceFile();
  const fitting = builder.writerAt(at).names.typesOfFile.filter(([name, symbol]) => {
    const type = program.checker.getDeclaredTypeOfSymbol(symbol);
    const isUsedSo = new RegExp(`(json\\(\\)\\)?|\\.body) as ${name}\\b`).test(text);
    return (
      keys.length >= (isUsedSo ? 1 : 2) &&
      !(symbol.flags & ts.SymbolFlags.Class) &&
      keys.every((key) => type.getProperty(key))
    );
  });
  return fitting.length === 1 ? [fitting[0]![0]] : [];
}

/** Claims for a value in a test: a type that the file names, and then the smallest that says what the test assumes. */
export function claims(
  program: TypedProgram,
  at: TS.Node,
  read: (reader: UsageReader, shape: UsageShape) => void,
  apply: (builder: EditBuilder, type: string) => EditBuilder | undefined,
): Suggestion[] {
  const builder = new EditBuilder(program);
  const writer = builder.writerAt(at);
  const shape = new UsageShape();
  read(new UsageReader(program, writer), shape);
  const smallest = shape.write(writer.quote);
  const named = namedTypesFor(program, builder, at, shape).flatMap(
    (name) => apply(new EditBuilder(program), name)?.build() ?? [],
  );
  const isWorthIt = smallest && smallest !== 'unknown' && smallest.length <= MAX_CLAIM_LENGTH;
  return [...named, ...((isWorthIt && apply(builder, smallest)?.build()) || [])];
}

/** `response.body`, read in many places, gets its type once, where `response` is declared. */
export function claimOnOwner(program: TypedProgram, access: TS.PropertyAccessExpression): Suggestion[] {
  const owner = ts.isIdentifier(access.expression) ? program.symbolOf(access.expression)?.valueDeclaration : undefined;
  if (!owner || !(ts.isParameter(owner) || (ts.isVariableDeclaration(owner) && owner.initializer)) || owner.type)
    return [];
  const accesses = program.usesOf(owner).map(accessOn);
  if (accesses.includes(undefined)) return [];
  const { text: key } = access.name;
  const [reads, others] = [true, false].map((isIt) => accesses.filter((use) => (use!.name.text === key) === isIt)) as [
    TS.PropertyAccessExpression[],
    TS.PropertyAccessExpression[],
  ];
  return claims(
    program,
    owner,
    (reader, shape) => reads.forEach((read) => reader.read(read, shape)),
    (builder, type) => {
      const kept = new Map(
        others.map(({ name }) => [
          name.text,
          builder.writerAt(owner).write(program.checker.getTypeOfSymbol(program.symbolOf(name)!)),
        ]),
      );
      const members = [...kept].map(([name, text]) => text && `${name}: ${text}`);
      return members.includes(undefined)
        ? undefined
        : builder.annotate(owner, `{ ${[...members, `${key}: ${type}`].join('; ')} }`);
    },
  );
}

/** `(row as any).count as number` becomes `(row as { count: number }).count`. */
function claimInline(program: TypedProgram, cast: Cast): Suggestion[] {
  let last: TS.Expression = cast;
  for (let access = accessOn(last); access; access = accessOn(last)) last = access;
  const { parent } = wrapped(last);
  const apply = (builder: EditBuilder, type: string): EditBuilder | undefined => {
    if (last === cast || type.length > MAX_INLINE_CLAIM_LENGTH || type.includes('unknown')) return undefined;
    const isNeedless = isCast(parent) && type.includes(`: ${parent.type.getText()} }`);
    return (isNeedless ? builder.removeCast(parent) : builder).replace(cast.type, type);
  };
  return claims(program, cast, (reader, shape) => reader.read(cast, shape), apply);
}

export function claimsForWrittenAny(program: TypedProgram, keyword: TS.TypeNode): Suggestion[] {
  const annotation = ts.isArrayTypeNode(keyword.parent) ? keyword.parent : keyword;
  const { parent } = annotation;
  const given = isCast(parent) ? parent.expression : ts.isVariableDeclaration(parent) ? parent.initializer : undefined;
  const value = given && program.typeOf(given);
  const part = value && annotation !== keyword ? elementOrWhole(program, value) : value;
  if (!part || !(isAny(part) || isUnknown(part))) return [];
  const variable = isCast(parent) ? wrapped(parent).parent : parent;
  if (!ts.isVariableDeclaration(variable)) return isCast(parent) ? claimInline(program, parent) : [];
  return claims(
    program,
    keyword,
    (reader, shape) => reader.readBinding(variable, shape),
    (builder, type) => {
      if (annotation !== keyword && !type.endsWith('[]')) return undefined;
      // An annotation on an untyped value would still be an unsafe assignment.
      return isCast(parent)
        ? builder.replace(annotation, type)
        : builder.removeAnnotation(annotation).cast(given!, type);
    },
  );
}
