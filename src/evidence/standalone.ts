import type { TSESTree } from '@typescript-eslint/types';
import globals from 'globals';
import { isVue } from '../frameworks/file-types.js';
import { contains, isFunction, lastName, nodesIn, spanOf, walk, type Node } from '../syntax/ast.js';
import { applyEdits, shift, type Edit } from '../syntax/edits.js';
import type { Version } from '../syntax/function-change.js';
import { isMethod } from '../syntax/functions.js';
import { outerReferences } from '../syntax/scope.js';
import { DOM, NEEDLESS_FRAGMENT } from './elements.js';

// The real ones would run text as code, or lead to everything else.
const NEVER_REAL = new Set([
  'eval',
  'Function',
  'globalThis',
  'Atomics',
  'SharedArrayBuffer',
  'WeakRef',
  'FinalizationRegistry',
]);

function ancestorsOf(node: Node): Node[] {
  return node.parent ? [node.parent, ...ancestorsOf(node.parent)] : [];
}

export function isDomTag(name: Node): boolean {
  return name.type === 'JSXIdentifier' && /^[a-z]/.test(name.name);
}

/** One element in a fragment that is returned or stands in a DOM element. A component could tell it among its children. */
function isNeedless({ children, parent }: TSESTree.JSXFragment): boolean {
  const [only, second] = children.filter(
    (child) => child.type !== 'JSXText' || !/^[ \t]*\r?\n[ \t\r\n]*$/.test(child.raw),
  );
  const isInDom = parent.type === 'JSXElement' && isDomTag(parent.openingElement.name);
  return (
    only?.type === 'JSXElement' &&
    !second &&
    (isInDom || /^(ReturnStatement|ArrowFunctionExpression)$/.test(parent.type))
  );
}

/** Rewrites what is legal only inside the function's own class or module. */
function detach(node: Node, root: Node): Edit[] {
  const span = spanOf(node);
  const inner = (): Node[] => ancestorsOf(node).filter((ancestor) => contains(spanOf(root), spanOf(ancestor)));
  switch (node.type) {
    // They run when the class is defined, not with the function. The judge sees to it that they stay as they are.
    case 'Decorator':
      return node.parent.type === 'TSParameterProperty' && node.parent.parent === root ? [] : [{ ...span, text: '' }];
    case 'JSXOpeningElement':
    case 'JSXClosingElement':
      return isDomTag(node.name) ? [{ start: node.name.range[0], end: node.name.range[0], text: DOM }] : [];
    case 'JSXFragment':
      return isNeedless(node)
        ? [
            { ...spanOf(node.openingFragment), text: `<${NEEDLESS_FRAGMENT}>` },
            { ...spanOf(node.closingFragment), text: `</${NEEDLESS_FRAGMENT}>` },
          ]
        : [];
    case 'Super':
      return inner().some((ancestor) => ancestor.type === 'ClassBody' || (ancestor !== root && isMethod(ancestor)))
        ? []
        : [{ ...span, text: '__super' }];
    case 'PrivateIdentifier':
      return [
        {
          ...span,
          text: node.parent.type === 'BinaryExpression' ? `"__private_${node.name}"` : `__private_${node.name}`,
        },
      ];
    case 'MetaProperty':
      return node.meta.name === 'import' ? [{ ...span, text: '__meta' }] : [];
    case 'ImportExpression':
      return [{ start: span.start, end: span.start + 'import'.length, text: '__import' }];
    case 'TSParameterProperty': {
      if (node.parent !== root || !isFunction(root)) return [];
      const name = lastName(node.parameter.type === 'AssignmentPattern' ? node.parameter.left : node.parameter);
      const top = root.body.range[0] + 1;
      return [
        { start: span.start, end: node.parameter.range[0], text: '' },
        { start: top, end: top, text: `this.${name} = ${name};` },
      ];
    }
    case 'Property':
      // `{ __proto__ }` makes a property and `{ __proto__: x }` sets the prototype, but minifiers take them for the same.
      return node.shorthand && node.key.type === 'Identifier' && node.key.name === '__proto__'
        ? [{ start: span.start, end: span.start, text: '[__protoKey]: ' }]
        : [];
    default:
      return [];
  }
}

/**
 * The function as plain JavaScript that needs no file around it: `__subject(function () { return FUNCTION; })`.
 * The wrapper gives an arrow function its `this`.
 */
export async function standalone({ source, fn }: Version): Promise<string> {
  const { node } = fn;
  const edits: Edit[] = [];
  walk(node, (inner) => {
    edits.push(...detach(inner, node));
    return inner.type !== 'Decorator';
  });
  // Without its name, a declared function calls itself like any other outside function, and the recursion ends there.
  if (node.type === 'FunctionDeclaration' && node.id) edits.push({ ...spanOf(node.id), text: '' });
  const head = isMethod(node) ? `${node.async ? 'async ' : ''}function${node.generator ? '*' : ''} ` : '';
  const text = applyEdits(
    source.slice(fn),
    edits.map((edit) => shift(edit, -fn.start)),
  );
  const { transform } = await import('esbuild');
  const { code } = await transform(`__subject(function () { return (${head}${text}); });`, {
    loader: source.language,
    target: 'node20',
    jsxFactory: '__jsx',
    jsxFragment: '__fragment',
    jsxSideEffects: true,
    legalComments: 'none',
    logLevel: 'silent',
  });
  return code;
}

/** The language's own globals that the function uses and does not assign to. Every other outside name gets a stand-in. */
export function builtInsOf({ source, fn }: Version): string[] {
  const uses = outerReferences(source, fn).filter(
    ({ identifier: { name }, resolved }) => !resolved?.defs.length && name in globals.es2023 && !NEVER_REAL.has(name),
  );
  const patched = uses.filter(({ identifier }) => {
    let target: Node = identifier;
    while (target.parent?.type === 'MemberExpression' && target.parent.object === target) target = target.parent;
    return target.parent?.type === 'AssignmentExpression' && target.parent.left === target;
  });
  return uses
    .map(({ identifier }) => identifier.name)
    .filter((name) => !patched.some(({ identifier }) => identifier.name === name));
}

/** False where the file may run either way, as a script or as a module. */
export function isStrict({ source, fn }: Version): boolean {
  const opensStrictly = (body: Node[]): boolean =>
    body.some((statement) => statement.type === 'ExpressionStatement' && statement.directive === 'use strict');
  return (
    /\.m[jt]s$/.test(source.file) ||
    isVue(source.file) ||
    ancestorsOf(fn.node).some((node) => {
      if (node.type === 'Program')
        return opensStrictly(node.body) || node.body.some(({ type }) => /^(Import|Export)/.test(type));
      return (
        node.type === 'ClassBody' ||
        (isFunction(node) && node.body.type === 'BlockStatement' && opensStrictly(node.body.body))
      );
    })
  );
}

/** `eval` and `with` reach variables by their names, which neither the minifier nor a comparison can follow. */
export function hidesNames({ fn }: Version): boolean {
  return nodesIn(fn.node).some(
    (node) =>
      node.type === 'WithStatement' ||
      (node.type === 'Identifier' && node.name === 'eval' && node.parent.type === 'CallExpression'),
  );
}
