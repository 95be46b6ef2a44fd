import type TS from 'typescript';
import { code } from '../../report/text.js';
import type { Assumption } from '../../result/proposal.js';
import { callTaking, descendants, identifiersNamed, isAnyKeyword, isCast, isCaughtError } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import { isAny } from '../type-facts.js';
import { isWhole, readsOf, siteOf } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { isPublic } from '../visibility.js';
import { EditBuilder } from './edit-builder.js';
import { rankTypes, type Clues } from './project-types.js';
import { namesAround, typeNameIdeas } from './type-name-ideas.js';
import { sourceOfUnsafeValue } from './unsafe-value.js';
import { UsageReader, UsageShape } from './usage-shape.js';

const MAX_RIVALS = 3;
const MIN_KEYS_OF_NEW_INTERFACE = 2;
/** With one key, only a name that the type shares with the value itself, or with its source, says enough. */
const MIN_SCORE = { oneKey: 2.5, moreKeys: 0.5 };

/** An `any` that stands for one value or for the elements of a list, or a parameter that its context leaves untyped. */
interface Binding {
  /** The `any`, or the parameter. */
  node: TS.TypeNode | TS.ParameterDeclaration;
  read(reader: UsageReader, shape: UsageShape): void;
}

function bindingAt(program: TypedProgram, node: TS.Node): Binding | undefined {
  if (ts.isParameter(node))
    return node.dotDotDotToken || isCaughtError(node)
      ? undefined
      : { node: node as TS.ParameterDeclaration, read: (reader, shape) => reader.readBinding(node, shape) };
  const site = isAnyKeyword(node) ? siteOf(node) : undefined;
  if (!site || isCaughtError(site.holder) || isPublic(program, node)) return undefined;
  const { holder, annotation } = site;
  const isList = node.parent === annotation && ts.isArrayTypeNode(annotation);
  if ((!isWhole(site) && !isList) || (isCast(holder) && !isAny(program.typeOf(holder.expression)))) return undefined;
  const read = (reader: UsageReader, shape: UsageShape): void => {
    const whole = isList ? Object.assign(new UsageShape(), { element: shape }) : shape;
    if (ts.isParameter(holder) || ts.isVariableDeclaration(holder)) reader.readBinding(holder, whole);
    else for (const use of readsOf(program, holder)) reader.read(use, whole);
  };
  return { node: site.node, read };
}

function parameterOf({ node }: Binding): TS.ParameterDeclaration | undefined {
  return ts.isParameter(node) ? node : ts.isParameter(node.parent) ? node.parent : undefined;
}

/** The callbacks of one table get the same row: parameters of one name, at one place, in one list of objects. */
function withSiblings(program: TypedProgram, first: Binding): Binding[] {
  const parameter = parameterOf(first);
  const table =
    parameter &&
    ts.isPropertyAssignment(parameter.parent.parent) &&
    ts.findAncestor(parameter, ts.isArrayLiteralExpression);
  if (!table) return [first];
  const index = parameter.parent.parameters.indexOf(parameter);
  const keyOf = ({ parent }: TS.ParameterDeclaration): string =>
    (parent.parent as TS.PropertyAssignment).name.getText();
  const isComparison = parameter.parent.parameters.length === 2 && /sort|compar/i.test(keyOf(parameter));
  const isSibling = (other: TS.ParameterDeclaration): boolean =>
    ts.isPropertyAssignment(other.parent.parent) &&
    (other.parent.parameters.indexOf(other) === index || isComparison) &&
    (other.name.getText() === parameter.name.getText() ||
      ((index > 0 || isComparison) && keyOf(other) === keyOf(parameter))) &&
    (other.type ? isAnyKeyword(other.type) : ts.isIdentifier(other.name) && isAny(program.typeOf(other.name)));
  return descendants(table, ts.isParameter)
    .filter(isSibling)
    .flatMap((other) => bindingAt(program, other.type ?? other) ?? []);
}

function cluesFor(program: TypedProgram, binding: Binding): Clues {
  const { node } = binding;
  const { value = '', fn = '' } = namesAround(ts.isParameter(node) ? node.name : node);
  const parameter = parameterOf(binding);
  const holder = ts.isParameter(node) ? node : siteOf(node)!.holder;
  const source = parameter
    ? callTaking(parameter.parent as TS.Node as TS.Expression)?.expression
    : 'initializer' in holder
      ? holder.initializer
      : isCast(holder) || ts.isCallExpression(holder)
        ? holder
        : undefined;
  return {
    source: source?.getText().slice(0, 120) ?? '',
    name: value,
    surroundings: `${fn} ${program.nameOf(node).split('/').slice(-3).join(' ')}`,
  };
}

function written(builder: EditBuilder, bindings: Binding[], type: string): EditBuilder {
  for (const { node } of bindings)
    if (ts.isParameter(node)) builder.annotate(node, type);
    else builder.replace(node, type);
  return builder;
}

/** One interface for what the code assumes, named after the value. */
function newInterface(
  program: TypedProgram,
  bindings: Binding[],
  shape: UsageShape,
  builder: EditBuilder,
): Suggestion[] {
  const { node } = bindings[0]!;
  const { names, quote } = builder.writerAt(node);
  const members = shape.properties.size >= MIN_KEYS_OF_NEW_INTERFACE ? shape.members(quote) : undefined;
  const ideas = typeNameIdeas(
    { kind: 'interface', name: '', members: [], edits: {} },
    ts.isParameter(node) ? node.name : node,
  );
  const [name] = ideas;
  const isTaken =
    !name || names.inScope(name) || program.ownFiles.some((file) => identifiersNamed(file, name).length > 0);
  // An interface that is mostly `unknown` says too little.
  if (
    !members ||
    isTaken ||
    !ts.isExternalModule(node.getSourceFile()) ||
    members.filter((line) => line.includes('unknown')).length > members.length / 2
  )
    return [];
  const sentence = `No type of the project has these keys, so it declares what the code assumes: ${code(members.join('; '), 200)}. Nothing checks that against the values.`;
  const assumption: Assumption = {
    code: 'new-interface',
    effect: 'same',
    title: `Declare the interface ${code(name)} for an \`any\``,
    sentence,
  };
  return written(builder, bindings, name)
    .declareInterface(node, name, members, true)
    .build()
    .map((built) => ({ ...built, assumption, typeName: name }));
}

/** For an `any` of which the code only reads keys: the project's type that stands out, or else a new interface. */
export function suggestProjectType(program: TypedProgram, at: TS.Node): Suggestion[] {
  const source = isAnyKeyword(at) ? at : sourceOfUnsafeValue(program, at);
  const first = source && bindingAt(program, source);
  if (!first) return [];
  const bindings = withSiblings(program, first);
  const [shape, builder] = [new UsageShape(), new EditBuilder(program)];
  for (const binding of bindings) binding.read(new UsageReader(program, builder.writerAt(first.node)), shape);
  const keys = [...shape.properties.keys()];
  if (keys.length === 0 || shape.element) return [];

  const [best, ...rivals] = rankTypes(program, first.node, shape, cluesFor(program, bindings[0]!));
  if (!best) return shape.isOpaque ? [] : newInterface(program, bindings, shape, builder);
  if (best.score < MIN_SCORE[keys.length > 1 ? 'moreKeys' : 'oneKey'] || best.score === rivals[0]?.score) return [];
  const others = rivals.slice(0, MAX_RIVALS).map(({ ownName }) => code(ownName));
  const sentence = `It assumes that these values are ${code(best.ownName)}s, going by the keys that the code reads and by names. ${others.length > 0 ? `Those keys are also in ${others.join(', ')}${rivals.length > MAX_RIVALS ? ' and more' : ''}.` : 'No other type has those keys.'}`;
  const assumption: Assumption = {
    code: 'project-type',
    effect: 'same',
    title: `Write ${code(best.name)} for \`any\``,
    sentence,
  };
  // Where one callback does not compile with the type, the others may.
  const own = bindings.filter((each) => parameterOf(each)?.parent === parameterOf(first)?.parent);
  return (own.length < bindings.length ? [bindings, own] : [bindings]).flatMap((some) => {
    // Reading the uses may have asked for imports that this type does not need.
    const fresh = new EditBuilder(program);
    const { names, quote } = fresh.writerAt(first.node);
    const name = names.nameOf(best.symbol);
    const built = name ? written(fresh, some, name + best.suffix(quote)).build() : [];
    return built.map((each) => ({ ...each, assumption, typeName: best.name }));
  });
}
