import type { TSESTree } from '@typescript-eslint/types';
import { ASYNC } from '../../kinds/async/kind.js';
import type { Assumption } from '../../result/proposal.js';
import { isFunction, lastName, nodesIn, walk, type FunctionNode, type Node, type Span } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { lineEndAt } from '../../syntax/file-style.js';
import { indentAt, startsLine } from '../../syntax/lines.js';
import { insert, replace, textOf, type FileContext } from '../code-text.js';
import type { Rule } from '../rule.js';

const RETURNS_PROMISE: Assumption = {
  code: 'promise-resolve',
  effect: 'changes',
  title: 'Return `Promise.resolve(…)` in place of an `async` with no `await`',
  sentence: 'Callers still get a promise, but an error from a call inside is thrown at once, where it was a rejection.',
};
const RESULT_IS_IGNORED: Assumption = {
  code: 'result-ignored',
  effect: 'changes',
  title: 'Drop `async` from tests and handlers that return nothing',
  sentence: 'It assumes that the caller needs no promise. An error inside is thrown at once, where it was a rejection.',
};
const IGNORES_RESULT =
  /^([fx]?it|test|describe|(before|after)(Each|All)?|forEach|set(Timeout|Interval)|addEventListener)$/;

/** The function's own statements that leave it, and whether it has a `try`. */
function exitsOf({ body }: FunctionNode): {
  returns: TSESTree.ReturnStatement[];
  throws: TSESTree.ThrowStatement[];
  hasTry: boolean;
} {
  const own: Node[] = [];
  walk(body, (node) => !isFunction(node) && own.push(node) > 0);
  return {
    returns: own.filter((node) => node.type === 'ReturnStatement'),
    throws: own.filter((node) => node.type === 'ThrowStatement'),
    hasTry: own.some(({ type }) => type === 'TryStatement'),
  };
}

function isResultIgnored({ parent }: Node): boolean {
  if (parent?.type === 'JSXExpressionContainer')
    return parent.parent.type === 'JSXAttribute' && /^on[A-Z]/.test(String(parent.parent.name.name));
  return parent?.type === 'CallExpression' && IGNORES_RESULT.test(lastName(parent.callee) ?? '');
}

function isCalledAsStatement(node: Node): boolean {
  const call = node.parent;
  return call?.type === 'CallExpression' && call.callee === node && call.parent.type === 'ExpressionStatement';
}

/** Whether the function has a name that only this file sees, and no use of that name needs a promise. */
function isResultOfEachUseIgnored({ source }: FileContext, fn: FunctionNode): boolean {
  const value = fn.parent.type === 'CallExpression' && lastName(fn.parent.callee) === 'useCallback' ? fn.parent : fn;
  const declarator = value.parent.type === 'VariableDeclarator' ? value.parent : undefined;
  const statement = fn.type === 'FunctionDeclaration' ? fn : declarator?.parent;
  if (!statement || statement.parent.type.startsWith('Export')) return false;
  const [variable] = source.scopes.getDeclaredVariables(declarator ?? fn);
  const uses = variable?.references.filter(({ init }) => !init).map(({ identifier }) => identifier) ?? [];
  return uses.length > 0 && uses.every((use) => isResultIgnored(use) || isCalledAsStatement(use));
}

function wrap(node: Node, callee: string): Edit[] {
  return [insert(node.range[0], `${callee}(`), insert(node.range[1], ')')];
}

/** Every way out of the function gives a promise. Returns `undefined` where that takes more than a wrapper. */
function returnPromises(file: FileContext, fn: FunctionNode): Edit[] | undefined {
  const { source, style } = file;
  const { body } = fn;
  if (body.type !== 'BlockStatement') {
    const { tokens } = source.program;
    const arrow = tokens.findLast(({ value, range }) => value === '=>' && range[1] <= body.range[0])!;
    const isInParentheses = source.text.slice(arrow.range[1], body.range[0]).includes('(');
    if (isInParentheses) return [insert(source.text.indexOf('(', arrow.range[1]), 'Promise.resolve')];
    return lastName(body) === 'undefined' ? [replace(body, 'Promise.resolve()')] : wrap(body, 'Promise.resolve');
  }
  if (fn.type === 'ArrowFunctionExpression' && /^\{\s*\}$/.test(textOf(file, body)))
    return [replace(body, 'Promise.resolve()')];

  const { returns, throws, hasTry } = exitsOf(fn);
  const last = body.body.at(-1);
  const endsOpen = last?.type !== 'ReturnStatement' && last?.type !== 'ThrowStatement';
  if ((throws.length > 0 && hasTry) || (endsOpen && returns.some(({ argument }) => argument))) return undefined;
  const keywordOf = ({ range: [start] }: Node, word: string): Span => ({ start, end: start + word.length });
  const edits = [
    ...returns.flatMap((node) =>
      node.argument
        ? wrap(node.argument, 'Promise.resolve')
        : insert(keywordOf(node, 'return').end, ' Promise.resolve()'),
    ),
    ...throws.flatMap((node) => [
      { ...keywordOf(node, 'throw'), text: 'return' },
      ...wrap(node.argument, 'Promise.reject'),
    ]),
  ];
  if (!endsOpen) return edits;
  const closing = body.range[1] - 1;
  const at = source.text.slice(0, closing).trimEnd().length;
  const statement = `return Promise.resolve()${style.semicolon}`;
  if (startsLine(source.text, closing))
    return [
      ...edits,
      insert(at, lineEndAt(source.text, at) + indentAt(source.text, closing) + style.indent + statement),
    ];
  return [
    ...edits,
    { start: at, end: closing, text: `${/[{};]/.test(source.text[at - 1]!) ? '' : ';'} ${statement} ` },
  ];
}

const withoutAsync: Rule['proposalRecipe'] = (file, finding) => {
  const { program, functions } = file.source;
  const fn = functions
    .filter(({ node }) => node.async && node.body.range[0] >= finding.start)
    .sort((a, b) => a.node.body.range[0] - b.node.body.range[0])[0];
  // A directive such as 'use server' hands the code to a compiler, which may require `async`.
  const hasDirective = nodesIn(program).some(
    (node) => 'directive' in node && /^use (?!strict|client)/.test(node.directive ?? ''),
  );
  if (!fn || fn.node.generator || hasDirective) return [];
  const { node, whole } = fn;
  const keyword = program.tokens.findIndex(({ value, range }) => value === 'async' && range[0] >= whole.start);
  const removal = { start: program.tokens[keyword]!.range[0], end: program.tokens[keyword + 1]!.range[0], text: '' };
  const returnsNothing = node.body.type === 'BlockStatement' && !exitsOf(node).returns.some(({ argument }) => argument);
  if (isResultIgnored(node) || (returnsNothing && !node.returnType && isResultOfEachUseIgnored(file, node)))
    return returnsNothing && !node.returnType ? [{ edits: [removal], assumption: RESULT_IS_IGNORED }] : [];
  const edits = returnPromises(file, node);
  return edits ? [{ edits: [removal, ...edits], assumption: RETURNS_PROMISE }] : [];
};

export const requireAwait: Rule = {
  names: ['require-await'],
  typeQuestion: 'needless-async',
  kind: ASYNC,
  proposalRecipe: withoutAsync,
};
