import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { isFunction, lastName, nodesIn, type FunctionNode, type Node } from './ast.js';
import type { MeasuredFunction } from './functions.js';
import type { Source } from './source.js';

/** Where a function goes when it leaves the file's sight. `name` is that of the callee, or of the property. */
interface Recipient {
  kind: 'callee' | 'property' | 'export' | 'unknown';
  name: string;
}

/** Functions that, by wide convention, only call their callback: with neither `new` nor a look at its text. */
const PLAIN_CALLERS = new RegExp(
  `^(${[
    'forEach|each|map|flatMap|filter|find(Last)?(Index)?|some|every|reduce(Right)?|sort|toSorted|from|\\w+By|map(Keys|Values)',
    'replace(All)?|parse|stringify|then|catch|finally|done|Promise|\\w+Observer|subscribe|pipe|tap|debounce|throttle',
    'set[A-Z]\\w*|requestAnimationFrame|queueMicrotask|nextTick|\\$?on|once|on[A-Z]\\w*|add(Event)?Listener',
    'use[A-Z]\\w*|watch(Effect)?|computed|get|post|put|patch|delete|listen|(read|write)File',
    'describe|it|test|(before|after)(Each|All)?|expect|throws',
  ].join('|')})$`,
);
/** Setters by name that do take a class or a factory. */
const TAKES_CLASSES = /^set\w*(Class|Constructor|Factory|Impl\w*|Provider|Adapter|Mock)$/;

export function isReactComponent({ name, node, parent }: MeasuredFunction): boolean {
  return !parent && /^[A-Z][^.]*$/.test(name) && nodesIn(node).some(({ type }) => type.startsWith('JSX'));
}

function usesOf(variable: Variable | undefined): Node[] {
  return variable?.references.filter((use) => use.isRead()).map(({ identifier }) => identifier) ?? [];
}

function isCallee(node: Node): boolean {
  return node.parent?.type === 'CallExpression' && node.parent.callee === node;
}

/** The callee is a function of this file, which does nothing with that parameter but call it. */
function isOnlyCalledBy(
  source: Source,
  call: TSESTree.CallExpression | TSESTree.NewExpression,
  index: number,
): boolean {
  const { callee } = call;
  const references = source.scopes.scopes.flatMap((scope) => scope.references);
  const declared = references.find(({ identifier }) => identifier === callee)?.resolved?.defs[0];
  const node = declared?.type === 'Variable' ? declared.node.init : declared?.type === 'FunctionName' && declared.node;
  if (!node || !isFunction(node)) return false;
  const parameter = source.scopes
    .getDeclaredVariables(node)
    .find(({ identifiers }) => identifiers[0] === node.params[index]);
  return parameter !== undefined && usesOf(parameter).every(isCallee);
}

/** The object is kept in a variable, and nothing is done with it but to call its methods. */
function staysHome(source: Source, { parent }: Node): boolean {
  if (parent?.type !== 'VariableDeclarator' || /^(Program|Export)/.test(parent.parent.parent.type)) return false;
  const uses = source.scopes.getDeclaredVariables(parent).flatMap(usesOf);
  return (
    parent.id.type === 'Identifier' &&
    uses.every((use) => use.parent?.type === 'MemberExpression' && isCallee(use.parent))
  );
}

function throughVariable(source: Source, declaration: Node, seen: Set<Node>): Recipient[] {
  const [variable] = source.scopes.getDeclaredVariables(declaration);
  const statement = declaration.type === 'VariableDeclarator' ? declaration.parent : declaration;
  const exported: Recipient[] = statement.parent?.type.startsWith('Export') ? [{ kind: 'export', name: '' }] : [];
  return [...exported, ...usesOf(variable).flatMap((use) => recipientsOf(source, use, seen))];
}

/** Who gets a function, other than code that is known only to call it. */
export function recipientsOf(source: Source, node: Node, seen = new Set<Node>()): Recipient[] {
  const { parent } = node;
  if (!parent || seen.has(node) || isCallee(node)) return [];
  seen.add(node);
  if (node.type === 'FunctionDeclaration' && node.id) return throughVariable(source, node, seen);
  switch (parent.type) {
    case 'CallExpression':
    case 'NewExpression': {
      const name = lastName(parent.callee) ?? '';
      const index = parent.arguments.indexOf(node as never);
      // AngularJS registers a filter under a name.
      const isRegistered = name === 'filter' && parent.arguments[0]?.type === 'Literal';
      const isPlain = index >= 0 && PLAIN_CALLERS.test(name) && !TAKES_CLASSES.test(name) && !isRegistered;
      return isPlain || isOnlyCalledBy(source, parent, index) ? [] : [{ kind: 'callee', name }];
    }
    case 'VariableDeclarator':
      return throughVariable(source, parent, seen);
    case 'MemberExpression':
      return /^(bind|call|apply)$/.test(lastName(parent) ?? '') ? [] : [{ kind: 'unknown', name: '' }];
    case 'Property':
      return staysHome(source, parent.parent) ? [] : [{ kind: 'property', name: lastName(parent.key) ?? '' }];
    case 'AssignmentExpression':
      return [{ kind: 'property', name: lastName(parent.left) ?? '' }];
    case 'LogicalExpression':
    case 'ConditionalExpression':
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
      return recipientsOf(source, parent, seen);
    case 'JSXExpressionContainer':
      return [];
    default:
      return [{ kind: parent.type.startsWith('Export') ? 'export' : 'unknown', name: '' }];
  }
}

/** The built-in methods that take a callback first, and never look at its number of parameters. */
const IGNORES_ARITY = /^(forEach|map|flatMap|filter|find(Last)?(Index)?|some|every|reduce(Right)?|then|catch)$/;

export function isUnobservedCallback(node: FunctionNode): boolean {
  const { parent } = node;
  if (parent.type === 'NewExpression') return parent.callee.type === 'Identifier' && parent.callee.name === 'Promise';
  if (parent.type === 'JSXExpressionContainer') {
    const element = parent.parent.parent;
    return (
      element?.type === 'JSXOpeningElement' &&
      element.name.type === 'JSXIdentifier' &&
      /^[a-z]+$/.test(element.name.name)
    );
  }
  const isMethodCall = parent.type === 'CallExpression' && parent.callee.type === 'MemberExpression';
  return isMethodCall && parent.arguments[0] === node && IGNORES_ARITY.test(lastName(parent.callee) ?? '');
}
