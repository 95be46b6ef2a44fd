import { refuse, type Refusal } from '../../result/reasons.js';
import { contains, lastName, nodesIn, spanOf, type Node } from '../../syntax/ast.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { withoutNodePrefix } from '../../syntax/specifiers.js';
import { surplus, unique } from '../../system/lists.js';

const REPLACED =
  /^((globalThis\.)?process\??\.(env(\??\.[\w$]+|\[.*\])?|browser|client|server|dev)|import\.meta(\??\.env(\??\.[\w$]+|\[.*\])?|\??\.[\w$]+)?)$/;

function tight({ source }: Version, node: Node): string {
  return source.slice(spanOf(node)).replace(/\s+/g, '').replace(/["`]/g, "'");
}

/** The longest expression from a node on that a bundler would replace, such as `process.env.API`. */
function replacedAt(version: Version, node: Node): string[] {
  if (node.type !== 'MetaProperty' && !(node.type === 'Identifier' && node.name === 'process')) return [];
  const chain = [node as Node];
  while (chain[0]!.parent?.type === 'MemberExpression') chain.unshift(chain[0]!.parent);
  return chain
    .map((part) => tight(version, part))
    .filter((text) => REPLACED.test(text))
    .slice(0, 1);
}

/** The modules and files that a bundler finds by reading a call's first argument. */
function bundledAt(version: Version, node: Node): string[] {
  const isCall = node.type === 'CallExpression' || node.type === 'NewExpression';
  const isAsset = isCall && lastName(node.callee) === 'URL' && tight(version, node).includes('import.meta.url');
  const loads =
    isCall && (isAsset || /^(require(\.resolve|\.context)?|import\.meta\.glob)$/.test(tight(version, node.callee)));
  const first = node.type === 'ImportExpression' ? node.source : loads ? node.arguments[0] : undefined;
  const isText = first?.type === 'Literal' || (first?.type === 'TemplateLiteral' && first.expressions.length === 0);
  return isText ? [`the path ${withoutNodePrefix(tight(version, first).slice(1, -1))}`] : [];
}

function textsReadIn(version: Version): string[] {
  const nodes = nodesIn(version.fn.node);
  const { tokens } = version.source.program;
  const directives = nodes.flatMap((node) =>
    node.type === 'ExpressionStatement' && node.directive?.startsWith('use ') && node.directive !== 'use strict'
      ? `'${node.directive}'`
      : [],
  );
  const decorators = nodes
    .filter(({ type }) => type === 'Decorator')
    .map((node) =>
      tokens
        .filter((token) => contains(spanOf(node), spanOf(token)))
        .map(({ type, value }) => (type === 'String' ? `'${value.slice(1, -1)}'` : value))
        .join('')
        .replace(/,(?=[)\]}])/g, ''),
    );
  const expressions = nodes.flatMap((node) => [...replacedAt(version, node), ...bundledAt(version, node)]);
  return [...directives, ...decorators, ...unique(expressions)];
}

/** Bundlers and compilers act on how some things are written, which running the function cannot show. */
export function checkCompiledText({ before, after }: Change): Refusal | undefined {
  const [was, is] = [textsReadIn(before), textsReadIn(after)];
  const [text] = [...surplus(was, is), ...surplus(is, was)];
  if (text === undefined) return undefined;
  return refuse(
    'changes-behaviour',
    `A bundler or compiler reads ${text.slice(0, 80)} as it is written, and the edit changes that.`,
    'Keep it word for word, or leave this finding to a person.',
  );
}
