import type TS from 'typescript';
import { NULL, UNDEFINED, unionOf, type Shape } from '../result/shapes.js';
import type { Projects } from './projects.js';
import type { Operations } from './protocol.js';
import { typeArgumentsOf } from './type-facts.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';
import { ignoredFileBehind } from './verify/ignored-sources.js';

const { TypeFlags } = ts;
/** Types that refer to each other would otherwise be written out without end. */
const MAX_OBJECT_TYPES = 60;

const PRIMITIVES: [TS.TypeFlags, Shape][] = [
  [TypeFlags.String, { kind: 'string' }],
  [TypeFlags.Number, { kind: 'number' }],
  [TypeFlags.Boolean, { kind: 'boolean' }],
  [TypeFlags.BigInt, { kind: 'bigint' }],
  [TypeFlags.Undefined, UNDEFINED],
  [TypeFlags.Null, NULL],
];

/** An object type that another file declares is left unknown: such types often describe data that nothing has checked. */
function shapeOf(program: TypedProgram, at: TS.TypeNode): Shape | undefined {
  const { checker } = program;
  const open = new Set<TS.Type>();
  let objects = 0;
  const isForeign = (symbol: TS.Symbol | undefined): boolean =>
    (symbol?.declarations ?? []).map((node) => node.getSourceFile()).some((file) => file !== at.getSourceFile());

  function readObject(type: TS.Type): Shape | undefined {
    const parts = (): (Shape | undefined)[] => typeArgumentsOf(program, type).map(read);
    if (checker.isTupleType(type))
      return (type as TS.TupleTypeReference).target.combinedFlags & ts.ElementFlags.NonRequired
        ? { kind: 'array' }
        : { kind: 'tuple', elements: parts().map((of) => ({ of })) };
    const builtIn = isForeign(type.symbol) && !program.isOwn(type.symbol.declarations![0]!) && type.symbol.name;
    const kind = builtIn && builtIn.replace(/^Readonly/, '').toLowerCase();
    if (kind === 'array' || kind === 'set' || kind === 'promise') return { kind, of: parts()[0] };
    if (kind === 'map') return { kind, key: parts()[0], of: parts()[1] };
    if (kind === 'date' || kind === 'regexp') return { kind };
    const members = type.getProperties();
    if (type.isClass() || members.some(isForeign) || type.getConstructSignatures().length > 0) return undefined;
    const [signature, other] = type.getCallSignatures();
    if (signature)
      return members.length > 0
        ? undefined
        : { kind: 'function', of: other ? undefined : read(signature.getReturnType()) };
    // A string has a `length` too, and anything fits `{}`. Under a key that it does not name, a record may hold nothing.
    if (members.every(({ name }) => name in String.prototype) && checker.getIndexInfosOfType(type).length === 0)
      return undefined;
    return {
      kind: 'object',
      properties: Object.fromEntries(members.map((member) => [member.name, read(checker.getTypeOfSymbol(member))])),
    };
  }

  function readExactly(type: TS.Type): Shape | undefined {
    const primitive = PRIMITIVES.find(([flag]) => type.flags & flag);
    if (primitive || type.flags & TypeFlags.EnumLike) return primitive?.[1];
    if (type.isStringLiteral() || type.isNumberLiteral()) return { kind: 'constant', value: type.value };
    if (type.flags & TypeFlags.BooleanLiteral)
      return { kind: 'constant', value: checker.typeToString(type) === 'true' };
    if (type.isUnion()) return unionOf(type.types.map(readExactly));
    const isObject = (type.isIntersection() ? type.types : [type]).every(({ flags }) => flags & TypeFlags.Object);
    if (!isObject || open.has(type) || (objects += 1) > MAX_OBJECT_TYPES) return undefined;
    open.add(type);
    const shape = readObject(type);
    open.delete(type);
    return shape;
  }

  function read(type: TS.Type): Shape | undefined {
    return program.config.hasStrict('strictNullChecks')
      ? readExactly(type)
      : unionOf([readExactly(type), NULL, UNDEFINED]);
  }
  return ignoredFileBehind(program, [at]) ? undefined : read(checker.getTypeFromTypeNode(at));
}

/** The declared types that start at these offsets of a file. */
export function shapesAt(
  projects: Projects,
  { texts, file, places }: Operations['shapes']['request'],
): (Shape | null)[] {
  const [config] = projects.configsOf(file);
  const program = config && projects.project(config).withTexts(texts);
  return places.map((offset) => {
    const node = ts.findAncestor(
      program?.nodeAt(file, offset),
      (outer) => ts.isTypeNode(outer) && !ts.isTypeNode(outer.parent),
    );
    return (node && shapeOf(program!, node as TS.TypeNode)) ?? null;
  });
}
