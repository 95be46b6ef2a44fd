import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { membersOf, orUndefined, propertyOf, type Shape } from '../result/shapes.js';
import { isFunction, lastName, nodesIn, type FunctionNode, type Node } from '../syntax/ast.js';
import type { Version } from '../syntax/function-change.js';
import { outerReferences, variableOf } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';
import { doubtsIn, isCast, withDoubts } from './doubted-types.js';
import { namesOf } from './names-and-literals.js';

/** By access path: `arguments[0]`, `this`, or an outside name. */
export type DeclaredTypes = Record<string, Shape | undefined>;

/** Gives the declared types that start at these offsets of the function's file. */
export type TypeReader = (places: number[]) => Promise<(Shape | null)[]>;

interface TypedSource {
  source: Source;
  typeAt(annotation: TSESTree.TSTypeAnnotation | undefined): Shape | undefined;
}

const WALKS_LIST = /^(forEach|map|flatMap|filter|find(Last)?(Index)?|some|every)$/;

/** Nothing checks that the value has the type which it is given. */
function isUnchecked(value: Node): boolean {
  return nodesIn(value).some(
    (node) => isCast(node) || (node.type === 'CallExpression' && /^(parse|json)$/.test(lastName(node.callee) ?? '')),
  );
}

/** An annotation on the callback of `then` or `on` is a claim, and so is one that the file itself feeds a cast. */
function getsUncheckedArguments(source: Source, fn: FunctionNode): boolean {
  const { parent } = fn;
  if (parent.type === 'CallExpression') return parent.callee.type === 'MemberExpression';
  const name = source.functions.find(({ node }) => node === fn)?.name.replace(/^.*\./, '');
  return nodesIn(source.program).some(
    (node) => node.type === 'CallExpression' && lastName(node.callee) === name && node.arguments.some(isUnchecked),
  );
}

function typeOfParameter(file: TypedSource, parameter: TSESTree.Parameter): Shape | undefined {
  const inner = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
  const declared = inner.type === 'AssignmentPattern' ? inner.left : inner;
  const shape = file.typeAt(declared.typeAnnotation);
  // A framework fills a decorated parameter from a request, whose parts are texts or missing, whatever the type says.
  if (parameter.decorators.length + declared.decorators.length > 0)
    return shape?.kind === 'string' ? orUndefined(shape, true) : undefined;
  return orUndefined(shape, declared.optional || declared !== inner);
}

/** Of `a`, `this.a` or `a.b.c`, where it is there at all. */
function typeOfReference(file: TypedSource, node: Node): Shape | undefined {
  const variable = node.type === 'Identifier' && variableOf(file.source, node);
  const key = node.type === 'MemberExpression' && !node.computed && lastName(node)!.replace(/^#/, '__private_');
  const shape = variable
    ? typeOfVariable(file, variable)
    : key
      ? propertyOf(typeOfReference(file, node.object), key)
      : node.type === 'ThisExpression' && typeOfThis(file, node);
  const [only, second] = shape ? membersOf(shape).filter(({ kind }) => kind !== 'undefined') : [];
  return second ? undefined : only;
}

/** The callback of a typed list's method gets that list's elements, with or without an annotation. */
function typeOfArgument(file: TypedSource, fn: FunctionNode, parameter: TSESTree.Parameter): Shape | undefined {
  if (parameter.type === 'RestElement') return undefined;
  const callee = fn.parent.type === 'CallExpression' ? fn.parent.callee : undefined;
  if (callee?.type === 'MemberExpression' && WALKS_LIST.test(lastName(callee) ?? '') && fn.params[0] === parameter) {
    const list = typeOfReference(file, callee.object);
    return list?.kind === 'array' ? list.of : undefined;
  }
  return getsUncheckedArguments(file.source, fn) ? undefined : typeOfParameter(file, parameter);
}

function typeOfVariable(file: TypedSource, { defs, references }: Variable): Shape | undefined {
  const [definition, second] = defs;
  if (!definition || second) return undefined;
  const name = definition.name as TSESTree.Identifier;
  const written = references.filter((use) => use.isWrite()).map(({ writeExpr }) => writeExpr);
  const isPlain = (value: Node | null | undefined): boolean =>
    /^(Literal|TemplateLiteral|(Array|Object|New)Expression)$/.test(value?.type ?? '') && !isUnchecked(value!);
  if (!written.every(isPlain)) return undefined;
  if (definition.type === 'Variable' && name.parent === definition.node)
    return orUndefined(file.typeAt(name.typeAnnotation), !definition.node.init);
  const { node } = definition;
  if (definition.type !== 'Parameter' || !isFunction(node)) return undefined;
  const holder = name.parent.type === 'AssignmentPattern' ? name.parent : name;
  const isParameter = (candidate: Node): candidate is TSESTree.Parameter => node.params.includes(candidate as never);
  if (isParameter(holder)) return typeOfArgument(file, node, holder);
  const { parent } = holder as Node;
  return parent?.type === 'Property' && !parent.computed && isParameter(parent.parent)
    ? propertyOf(typeOfArgument(file, node, parent.parent), lastName(parent.key)!)
    : undefined;
}

function memberAround({ parent }: Node): TSESTree.MethodDefinition | TSESTree.PropertyDefinition | undefined {
  return parent?.type === 'MethodDefinition' || parent?.type === 'PropertyDefinition' ? parent : undefined;
}

function typeOfThis(file: TypedSource, inside: Node): Shape | undefined {
  let owner = inside;
  while (owner.parent && !memberAround(owner) && !/^Function/.test(owner.type)) owner = owner.parent;
  const home = memberAround(owner);
  // In a constructor, the properties have no values yet.
  if (!home || (home.type === 'MethodDefinition' && home.kind === 'constructor')) return undefined;
  const unchecked = nodesIn(home.parent).flatMap((node) =>
    node.type === 'AssignmentExpression' && isUnchecked(node.right) ? lastName(node.left) : [],
  );
  const entries = home.parent.body.flatMap((member): [string | undefined, Shape | undefined][] => {
    if (member.type === 'MethodDefinition' && member.kind === 'constructor' && !home.static)
      return member.value.params
        .filter((parameter) => parameter.type === 'TSParameterProperty')
        .map((parameter) => [namesOf(parameter.parameter)[0], typeOfParameter(file, parameter)]);
    if (member.type !== 'PropertyDefinition' || member.computed || member.static !== home.static) return [];
    if (member.decorators.length > 0 || (member.value && isUnchecked(member.value))) return [];
    const shape = file.typeAt(member.typeAnnotation);
    return [[lastName(member.key), orUndefined(shape, member.optional || member.definite || member.declare)]];
  });
  const known = entries.filter(([key, shape]) => key && shape && !unchecked.includes(key));
  const properties = Object.fromEntries(known.map(([key, shape]) => [key!.replace(/^#/, '__private_'), shape]));
  return known.length > 0 ? { kind: 'object', properties } : undefined;
}

function typesOfInputs({ source, fn }: Version, typeAt: TypedSource['typeAt']): DeclaredTypes {
  const file = { source, typeAt };
  const doubts = doubtsIn(fn.node);
  const entries: [path: string, name: string, Shape | undefined][] = [['this', 'this', typeOfThis(file, fn.node)]];
  const parameters = fn.node.params.filter((parameter) => lastName(parameter) !== 'this');
  for (const [index, parameter] of parameters.entries())
    entries.push([`arguments[${index}]`, namesOf(parameter)[0] ?? '', typeOfArgument(file, fn.node, parameter)]);
  for (const variable of new Set(outerReferences(source, fn).map(({ resolved }) => resolved)))
    if (variable) entries.push([variable.name, variable.name, typeOfVariable(file, variable)]);
  const shapes = entries.map(([path, name, shape]) => [path, withDoubts(shape, name, doubts)] as const);
  return Object.fromEntries(shapes.filter(([, shape]) => shape));
}

/** The types that a function's inputs are declared to have, where its own file says so and gives no cause for doubt. */
export async function declaredTypesOf(version: Version, readTypes: TypeReader): Promise<DeclaredTypes> {
  // The first pass only learns which annotations count.
  const asked = new Set<TSESTree.TSTypeAnnotation>();
  if (version.source.isTyped) typesOfInputs(version, (annotation) => void (annotation && asked.add(annotation)));
  if (asked.size === 0) return {};
  const annotations = [...asked];
  const shapes = await readTypes(annotations.map(({ typeAnnotation }) => typeAnnotation.range[0]));
  return typesOfInputs(version, (annotation) => shapes[annotations.indexOf(annotation!)] ?? undefined);
}
