import { lastName, spanOf, type FunctionNode, type Node } from '../../syntax/ast.js';
import { namesInScope } from '../../syntax/scope.js';
import { inParentheses, removeLine, replace, type Recipe } from '../code-text.js';
import { receiverScopeOf, usesOfArguments } from '../receivers.js';
import type { Rule } from '../rule.js';

const REST_NAMES = ['args', 'callArgs', 'params'];

/** `arguments` or `[].slice.call(arguments, n)`: the expression, and how many arguments it skips. */
function wholeUse(use: Node): { node: Node; skips: number } {
  const call = use.parent!;
  const isSlice =
    call.type === 'CallExpression' &&
    call.arguments[0] === use &&
    call.callee.type === 'MemberExpression' &&
    lastName(call.callee) === 'call' &&
    lastName(call.callee.object) === 'slice';
  if (!isSlice) return { node: use, skips: 0 };
  const [, from, to] = call.arguments;
  return to || (from && from.type !== 'Literal')
    ? { node: use, skips: 0 }
    : { node: call, skips: Number(from?.value ?? 0) };
}

/** `arguments` becomes a rest parameter, where the uses see just the arguments after the named ones. */
const restParameter: Recipe = (context) => {
  const { source, node } = context;
  const fn = source.functions.find((candidate) => candidate.node === receiverScopeOf(node));
  if (!fn) return [];
  const { params, body, typeParameters, returnType } = fn.node as FunctionNode;
  const named = params.filter((parameter) => lastName(parameter) !== 'this');
  const uses = usesOfArguments(fn.node).map(wholeUse);
  if (named.some(({ type }) => type === 'RestElement') || uses.some(({ skips }) => skips !== named.length)) return [];

  // `const list = arguments;` has named it already.
  const alias = uses.length === 1 ? uses[0]!.node.parent : undefined;
  const isAlias =
    alias?.type === 'VariableDeclarator' &&
    alias.id.type === 'Identifier' &&
    !alias.id.typeAnnotation &&
    alias.parent.declarations.length === 1 &&
    alias.parent.parent === body;
  const name = isAlias ? lastName(alias.id) : REST_NAMES.find((candidate) => !namesInScope(source, fn).has(candidate));
  if (!name) return [];
  const changes = isAlias ? [removeLine(context, spanOf(alias.parent))] : uses.map((use) => replace(use.node, name));

  const rest = `...${name}${source.isTyped ? ': unknown[]' : ''}`;
  const last = params.at(-1);
  if (last) return [[{ start: last.range[1], end: last.range[1], text: `, ${rest}` }, ...changes]];
  const head = source.program.tokens.filter(
    ({ range }) => range[0] >= (typeParameters?.range[1] ?? fn.start) && range[1] <= (returnType ?? body).range[0],
  );
  const [open, close] = [head.find(({ value }) => value === '(')!, head.findLast(({ value }) => value === ')')!];
  return [[{ start: open.range[0], end: close.range[1], text: inParentheses(context, rest) }, ...changes]];
};

export const preferRestParams: Rule = { names: ['prefer-rest-params'], recipe: restParameter };
