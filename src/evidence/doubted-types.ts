import type { TSESTree } from '@typescript-eslint/types';
import { lastName, nodesIn, type Node } from '../syntax/ast.js';
import type { Change } from '../syntax/function-change.js';
import { surplus } from '../system/lists.js';
import { literalOf, namesOf } from './names-and-literals.js';
import { fits, membersOf, NULL, UNDEFINED, unionOf, type Shape } from '../result/shapes.js';

export function isCast(node: Node): node is TSESTree.TSAsExpression | TSESTree.TSTypeAssertion {
  if (node.type !== 'TSAsExpression' && node.type !== 'TSTypeAssertion') return false;
  return node.typeAnnotation.type !== 'TSTypeReference' || lastName(node.typeAnnotation.typeName) !== 'const';
}

type Doubt = 'type' | 'missing' | 'null' | 'undefined';

/** The values that a node checks or casts, each with what its author took to be possible. */
function doubtsAt(node: Node): [Node | undefined, Doubt][] {
  if (isCast(node)) return [[node.expression, 'type']];
  switch (node.type) {
    case 'UnaryExpression':
      return /^(typeof|!)$/.test(node.operator) ? [[node.argument, node.operator === '!' ? 'missing' : 'type']] : [];
    case 'CallExpression':
      if (lastName(node.callee) === 'isArray') return [[node.arguments[0], 'type']];
      return node.optional ? [[node.callee, 'missing']] : [];
    case 'MemberExpression':
      return node.optional ? [[node.object, 'missing']] : [];
    case 'LogicalExpression':
    case 'AssignmentPattern':
      return [[node.left, 'missing']];
    case 'AssignmentExpression':
      return /^(\?\?|\|\|)=$/.test(node.operator) ? [[node.left, 'missing']] : [];
    case 'IfStatement':
    case 'ConditionalExpression':
      return [[node.test, 'missing']];
    case 'BinaryExpression': {
      const { operator, left, right } = node;
      if (operator === 'instanceof') return [[left, 'type']];
      const isNothing = (side: Node): boolean => literalOf(side) === null || lastName(side) === 'undefined';
      const [value, nothing] = isNothing(left) ? [right, left] : [left, right];
      if (!isNothing(nothing)) return [];
      const doubts: Doubt[] =
        operator.length < 3 ? ['null', 'undefined'] : [literalOf(nothing) === null ? 'null' : 'undefined'];
      return doubts.map((doubt) => [value, doubt]);
    }
    default:
      return [];
  }
}

/** A check that the type calls needless was often written because the type is wrong. So the inputs still exercise it. */
export function withDoubts(shape: Shape | undefined, name: string, doubts: Set<string>): Shape | undefined {
  if (!shape) return undefined;
  const has = (doubt: Doubt): boolean => doubts.has(`${name.replace(/^\.(__private_|#)?/, '')} ${doubt}`);
  if (has('type') && shape.kind !== 'union') return undefined;
  const members = membersOf(shape).map((member): Shape => {
    if (member.kind !== 'object') return member;
    const entries = Object.entries(member.properties).map(([key, of]) => [key, withDoubts(of, `.${key}`, doubts)]);
    return { kind: 'object', properties: Object.fromEntries(entries) };
  });
  if (has('undefined') || (has('missing') && !fits(shape, null))) members.push(UNDEFINED);
  if (has('null')) members.push(NULL);
  return members.length > 1 ? unionOf(members) : members[0];
}

/** Each as a name and a `Doubt`. */
export function doubtsIn(root: Node): Set<string> {
  return new Set(
    nodesIn(root)
      .flatMap(doubtsAt)
      .flatMap(([value, doubt]) => namesOf(value).map((name) => `${name.replace(/^\.#?/, '')} ${doubt}`)),
  );
}

const CONVERTS = /^(Number|String|Boolean|BigInt|Object|parseInt|parseFloat|toString|valueOf)$/;

/** What a node does about a value that is not as declared: a conversion by its own name, or else `guard`. */
function checkAt(node: Node): string | undefined {
  if (node.type === 'CallExpression' && CONVERTS.test(lastName(node.callee) ?? '')) return lastName(node.callee);
  if (node.type === 'TemplateLiteral' && node.expressions.length > 0) return 'template';
  if (node.type === 'UnaryExpression' && /^[!+~]$/.test(node.operator))
    return node.operator !== '!' || node.parent.type === 'UnaryExpression' ? node.operator : undefined;
  if (node.type === 'BinaryExpression') {
    const forms = [node.left, node.right].map((side) => `${node.operator} ${JSON.stringify(literalOf(side))}`);
    const form = forms.find((each) => /^(\+ ""|\* 1|(-|\||>>>) 0|[=!]==? (true|false))$/.test(each));
    if (form) return form;
  }
  return !isCast(node) && doubtsAt(node).length > 0 ? 'guard' : undefined;
}

/** Whether the function has fewer guards than it had, or has lost a conversion. */
export function removesCheck({ before, after }: Change): boolean {
  const [was, is] = [before, after].map(({ fn }) => nodesIn(fn.node).flatMap((node) => checkAt(node) ?? []));
  return surplus(was!, is!).length > 0;
}
