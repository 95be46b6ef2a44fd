import type TS from 'typescript';
import { refuse } from '../../result/reasons.js';
import { hasBody, isInFunctionBody, visit } from '../nodes.js';
import type { TypeRules } from '../protocol.js';
import { countAny, isAny, isUnknown, membersOf, typeArgumentsOf } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { isExported, isPublic, PUBLIC_TYPE } from '../visibility.js';
import type { TypeProblem } from './new-diagnostics.js';
import type { ProgramPair } from './program-pair.js';
import type { TouchedStatements } from './touched-statements.js';

const { TypeFlags } = ts;
const FULL = ts.TypeFormatFlags.NoTruncation;
const FAMILIES = [
  TypeFlags.StringLike,
  TypeFlags.NumberLike,
  TypeFlags.BooleanLike,
  TypeFlags.BigIntLike,
  TypeFlags.Null,
  TypeFlags.VoidLike,
  TypeFlags.Unknown,
  TypeFlags.NonPrimitive,
];

/** The names of values that some code declares, and its functions for what they return. */
function declaredValues(root: TS.Node): TS.Node[] {
  const found: TS.Node[] = [];
  visit(root, (node) => {
    const declares =
      ts.isVariableDeclaration(node) ||
      ts.isParameter(node) ||
      ts.isBindingElement(node) ||
      ts.isPropertyDeclaration(node) ||
      ts.isPropertySignature(node);
    if (declares && ts.isMemberName(node.name) && !node.name.text.startsWith('__VLS')) found.push(node.name);
    if (hasBody(node)) found.push(node);
  });
  return found;
}

function valueType(program: TypedProgram, node: TS.Node): TS.Type {
  return hasBody(node) ? program.checker.getSignatureFromDeclaration(node)!.getReturnType() : program.typeOf(node);
}

/** The kinds of value that a type allows, as bits. Types of two programs cannot be compared directly. */
function familiesOf(program: TypedProgram, type: TS.Type, depth = 0): number {
  return membersOf(type).reduce((bits, member) => {
    const index = FAMILIES.findIndex((family) => member.flags & family);
    const isPromiseOrArray = depth === 0 && /^(Promise|Array)$/.test(member.symbol?.name ?? '');
    const inner = isPromiseOrArray ? typeArgumentsOf(program, member)[0] : undefined;
    const innerBits =
      inner && !isAny(inner) && !isUnknown(inner) && !(inner.flags & TypeFlags.Never)
        ? familiesOf(program, inner, 1) << 16
        : 0;
    return bits | (member.flags & TypeFlags.Never ? 0 : 1 << (index + 1)) | innerBits;
  }, 0);
}

/** A type as text, sorted, because the order in which a union is printed depends on what was checked first. */
function wordsOf({ checker }: TypedProgram, type: TS.Type): string {
  // A parameter's name is no part of a function's type.
  const text = checker.typeToString(type, undefined, FULL).replace(/(?<=[(,] ?)[\w$]+(?=\??:)/g, '');
  return text
    .split(/\s+|(?=[^\w])|(?<=[^\w])/)
    .sort()
    .join('');
}

/** Whether an exported type that is still inferred has `string` where it had `'dark'`, as after a dropped assertion. */
function losesLiteral({ before, after }: ProgramPair, node: TS.Node, oldType: TS.Type, type: TS.Type): boolean {
  const declaration = (hasBody(node) ? node : node.parent) as TS.VariableDeclaration;
  if (declaration.type || !isExported(node)) return false;
  const [was, is] = [
    before.checker.typeToString(oldType, undefined, FULL),
    after.checker.typeToString(type, undefined, FULL),
  ];
  const primitives = (text: string): number => text.match(/\b(string|number|boolean)\b/g)?.length ?? 0;
  return !/\b(any|unknown)\b/.test(was) && primitives(is) > primitives(was);
}

export interface TypeDifferences {
  problems: TypeProblem[];
  /** Some value's type has another `any` count or allows other kinds of value. */
  hasChanged: boolean;
  /** The names of those values that other files can see. */
  sharedNames: string[];
}

/** Compares the type of every value that a file declares. None may get weaker, and no public one may change. */
export function compareTypes(
  pair: ProgramPair,
  name: string,
  exports: TypeRules['exports'],
  touched?: TouchedStatements,
): TypeDifferences {
  const { before, after } = pair;
  const [was, is] = [before.file(name), after.file(name)];
  const [mustStay, lostAsync] = [exports === 'same', exports === 'may-lose-promises'];
  const differences: TypeDifferences = { problems: [], hasChanged: false, sharedNames: [] };
  if (!was || !is) return differences;
  for (const old of (touched?.was ?? [was]).flatMap(declaredValues)) {
    if (before.sourceOffset(was, old.getStart()) === undefined || (mustStay && !isExported(old))) continue;
    const node = pair.counterpart(old);
    if (!node) continue;
    const [oldType, type] = [valueType(before, old), valueType(after, node)];
    const [oldAnys, anys] = [countAny(before, oldType), countAny(after, type)];
    const [oldBits, bits] = [familiesOf(before, oldType), familiesOf(after, type)];
    const isWidened = mustStay
      ? wordsOf(before, oldType) !== wordsOf(after, type)
      : name in pair.batch.layers && losesLiteral(pair, node, oldType, type);
    if (oldAnys === anys && oldBits === bits && !isWidened) continue;
    const label = hasBody(node) ? (ts.getNameOfDeclaration(node)?.getText() ?? 'a function') : node.getText();
    differences.hasChanged = true;
    if (!isInFunctionBody(node) || ts.isPropertySignature(node.parent)) differences.sharedNames.push(label);

    if (isWidened || anys > oldAnys || (oldAnys === 0 && !isUnknown(oldType) && !lostAsync && bits & ~oldBits)) {
      const detail = `The type of ${label} would change from ${before.checker.typeToString(oldType)} to ${after.checker.typeToString(type)}.`;
      differences.problems.push({
        node,
        refusal: refuse('adds-type-error', detail, 'Keep every type at least as precise.'),
      });
    } else if (!lostAsync && isPublic(after, node)) differences.problems.push({ node, refusal: PUBLIC_TYPE });
  }

  return differences;
}
