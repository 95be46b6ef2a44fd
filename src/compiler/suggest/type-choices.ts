import type TS from 'typescript';
import { isTestFile } from '../../system/test-files.js';
import { unique } from '../../system/lists.js';
import { inflows } from '../inflows.js';
import {
  accessOn,
  callOf,
  descendants,
  hasBody,
  identifiersNamed,
  isAnyKeyword,
  isCast,
  isCaughtError,
  returnedBy,
  wrapped,
} from '../nodes.js';
import { anyReceivers } from '../outflows.js';
import type { TypeChoice, TypeQuestion } from '../protocol.js';
import { containsAny, elementOrWhole, isNullish, isPrimitive, isPromise, isUnknown, membersOf } from '../type-facts.js';
import { siteOf, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { hasOutsideCallers, isPublic } from '../visibility.js';
import { EditBuilder } from './edit-builder.js';
import { existingTypes } from './existing-types.js';
import { functionAt } from './return-type.js';
import { isUnnamedObject, shapeAt, shapeOf, writeMembers, type MergedKeys } from './shapes.js';
import { typeNameIdeas } from './type-name-ideas.js';
import { exportedTypes, TypeNames } from './type-names.js';
import { sourceOfUnsafeValue } from './unsafe-value.js';
import { UsageReader, UsageShape } from './usage-shape.js';

function newInterface(builder: EditBuilder, at: TS.Node, name: string, members: string[] | undefined): TypeChoice[] {
  // In a script, the interface would be global, and could merge with another file's.
  if (!members || !ts.isExternalModule(at.getSourceFile())) return [];
  const built = builder.declareInterface(at, name, members).build();
  return built.map(({ edits }) => ({ kind: 'interface', name, members, edits }));
}

function interfaceFor(
  program: TypedProgram,
  at: TS.Node,
  name: string,
  shape: MergedKeys,
  use: (builder: EditBuilder) => EditBuilder,
): TypeChoice[] {
  const builder = new EditBuilder(program);
  const members = writeMembers(shape, builder.writerAt(at));
  return newInterface(use(builder), at, name, members);
}

function forInflows(program: TypedProgram, site: TypeSite, name: string): TypeChoice[] {
  const { holder, node } = site;
  if (isCast(holder) || (ts.isParameter(holder) && hasOutsideCallers(holder.parent))) return [];
  const all = unique((inflows(program, site) ?? []).flatMap(membersOf));
  const [nullish, objects] = [all.filter(isNullish), all.filter((type) => !isNullish(type))];
  const isPlain = (type: TS.Type): boolean =>
    !(containsAny(program, type) || isUnknown(type) || isPrimitive(type) || program.checker.isArrayLikeType(type));
  if (objects.length === 0 || !objects.every(isPlain)) return [];
  const union = [name, ...nullish.map((type) => program.checker.typeToString(type))].join(' | ');
  const text = nullish.length > 0 && ts.isArrayTypeNode(node.parent) ? `(${union})` : union;
  const shape = shapeAt(program, site, objects);
  // A type with just the keys that are read here says too little of a value that goes on to untyped code.
  const isHandedOn = anyReceivers(program, holder).length > 0;
  const lacksKeys = (keys: string[]): boolean =>
    objects.some((type) => type.getProperties().some((key) => !keys.includes(key.name)));
  const existing = existingTypes(program, site, objects, nullish).filter(
    ({ members }) => !(isHandedOn && lacksKeys(members)),
  );
  if (lacksKeys([...shape.keys()]) && (isHandedOn || shape.size < 2)) return existing;
  // Given the choice, a small model makes up a name, and the project would have the same type twice.
  const isCopy = existing.some(
    ({ members }) => members.length === shape.size && members.every((key) => shape.has(key)),
  );
  return isCopy
    ? existing
    : [...existing, ...interfaceFor(program, node, name, shape, (builder) => builder.replace(node, text))];
}

/** A parameter that the function hands back, alone or inside another value, and never looks into. */
function typeParameter(program: TypedProgram, { holder, node, annotation }: TypeSite, name: string): TypeChoice[] {
  if (!ts.isParameter(holder) || !hasBody(holder.parent)) return [];
  const fn = holder.parent;
  const uses = program.usesOf(holder);
  const isReturned = returnedBy(fn).some((value) => uses.some(({ pos, end }) => value.pos <= pos && end <= value.end));
  const isRead = node === annotation && uses.some((use) => accessOn(use) ?? callOf(use));
  if (!isReturned || isRead || ts.isConstructorDeclaration(fn) || ts.isAccessor(fn)) return [];
  const builder = new EditBuilder(program).replace(node, name);
  const last = fn.typeParameters?.at(-1);
  const comma = ts.isArrowFunction(fn) && fn.getSourceFile().languageVariant === ts.LanguageVariant.JSX ? ',' : '';
  // Callers that write type arguments would lack the new one, which the compiler reports.
  if (last) builder.insert(fn, last.end, `, ${name}`);
  else builder.insert(fn, fn.parameters.pos - 1, `<${name}${comma}>`);
  const [returned, other] = fn.type ? descendants(fn.type, isAnyKeyword) : [];
  if (other) return [];
  if (returned) builder.replace(returned, name);
  return builder.build().map(({ edits }) => ({ kind: 'type-parameter', name, members: [], edits }));
}

function forAny(program: TypedProgram, keyword: TS.TypeNode, name: string): TypeChoice[] {
  const site = siteOf(keyword);
  if (!site || isCaughtError(site.holder) || isPublic(program, keyword)) return [];
  const generic = typeParameter(program, site, name);
  return generic.length > 0 ? generic : forInflows(program, site, name);
}

/** An object, or a list or promise of one, that is too long to write in a function's head. */
function forReturnType(program: TypedProgram, at: TS.Node, name: string): TypeChoice[] {
  const { checker } = program;
  const fn = functionAt(at);
  const whole = fn && !fn.type && checker.getSignatureFromDeclaration(fn)?.getReturnType();
  if (!fn || !whole || containsAny(program, whole)) return [];
  const awaited = (isPromise(whole) && checker.getAwaitedType(whole)) || whole;
  const value = awaited.getNonNullableType();
  const object = elementOrWhole(program, value);
  if (!isUnnamedObject(object)) return [];
  const nullish = membersOf(awaited).filter(isNullish);
  const union = [object === value ? name : `${name}[]`, ...nullish.map((type) => checker.typeToString(type))];
  const text = awaited === whole ? union.join(' | ') : `Promise<${union.join(' | ')}>`;
  return interfaceFor(program, fn, name, shapeOf(program, [object]), (builder) => builder.annotateReturn(fn, text));
}

/** In a test, an untyped value of which the test assumes too much to write in a cast. */
function forUnsafeValue(program: TypedProgram, at: TS.Node, name: string): TypeChoice[] {
  const source = sourceOfUnsafeValue(program, at);
  if (source && isAnyKeyword(source)) return forAny(program, source, name);
  if (!source || !ts.isExpression(source) || !isTestFile(program.nameOf(source))) return [];
  const { parent } = wrapped(source);
  if (!ts.isVariableDeclaration(parent) || parent.type) return [];
  const builder = new EditBuilder(program);
  const writer = builder.writerAt(source);
  const shape = new UsageShape();
  new UsageReader(program, writer).read(source, shape);
  const isObject = shape.properties.size > 1 && shape.write(writer.quote) !== undefined;
  return newInterface(builder.cast(source, name), source, name, isObject ? shape.members(writer.quote) : undefined);
}

/** The ways to type a site that need somebody to choose a type or a name. `name` is for a type that is new. */
export function typeChoices(program: TypedProgram, at: TS.Node, question: TypeQuestion, name: string): TypeChoice[] {
  const finders: Partial<Record<TypeQuestion, () => TypeChoice[]>> = {
    'explicit-any': () => (isAnyKeyword(at) ? forAny(program, at, name) : []),
    'unsafe-value': () => forUnsafeValue(program, at, name),
    'return-type': () => forReturnType(program, at, name),
  };
  // A new type of a known name would hide the other, merge with it or be taken for it.
  const isFree = (wanted: string): boolean =>
    !new TypeNames(program, at).inScope(wanted) &&
    !exportedTypes(program).some((type) => type.name === wanted) &&
    identifiersNamed(at.getSourceFile(), wanted).length === 0;
  const subject =
    question === 'return-type' ? functionAt(at) : question === 'unsafe-value' ? sourceOfUnsafeValue(program, at) : at;
  return (finders[question]?.() ?? []).flatMap((choice) => {
    if (choice.kind === 'existing') return choice;
    return isFree(name) ? { ...choice, idea: typeNameIdeas(choice, subject ?? at).find(isFree) } : [];
  });
}
