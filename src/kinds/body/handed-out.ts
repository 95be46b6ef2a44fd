import { refuse, type Refusal } from '../../result/reasons.js';
import { contains, isFunction, lastName, nodesIn, walk, type FunctionNode, type Node } from '../../syntax/ast.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { isMethod, type MeasuredFunction } from '../../syntax/functions.js';
import { isReactComponent, recipientsOf } from '../../syntax/handed-out.js';
import type { Source } from '../../syntax/source.js';
import { surplus } from '../../system/lists.js';

/** Names under which a function is a method or a handler by convention. */
const METHOD_NAME =
  /^((get|set|has|is|to|on|handle|add|remove|update|delete)([A-Z]\w*)?|on[a-z]+|next|return|throw|then|value(Of)?|success|error|complete|render|read|write|flush|open|close|start|stop|reset|clear|dispose)$/;
const INJECTED_NAME = /(controller|service|factory|provider|repository|resolver)$|^(make|create|\$get$)/i;
const INJECTS_BY_NAME = /\bangular\.module\b|@ngInject|['"]ngInject['"]|['"]awilix[\w-]*['"]/;
const PRIMITIVE = /^(Literal|TemplateLiteral|(Binary|Unary|Update)Expression)$/;

function isConstructible(node: FunctionNode): boolean {
  return node.type !== 'ArrowFunctionExpression' && !node.async && !node.generator && !isMethod(node);
}

function usedAsConstructor(node: Node, name: string): boolean {
  const { parent } = node;
  if (!parent || lastName(node) !== name) return false;
  if (parent.type === 'NewExpression') return parent.callee === node;
  if (parent.type === 'MemberExpression') return parent.object === node && lastName(parent) === 'prototype';
  return (
    ('superClass' in parent && parent.superClass === node) ||
    (parent.type === 'BinaryExpression' && parent.operator === 'instanceof')
  );
}

/** What a function's body says about how it is meant to be called. */
function habitsOf({ body }: FunctionNode): { setsThis: boolean; returnsValue: boolean; needsNoNew: boolean } {
  const own: Node[] = [];
  walk(body, (node) => !isFunction(node) && own.push(node) > 0);
  const isSetting = (node: Node): boolean =>
    node.type === 'MetaProperty' ||
    (node.type === 'AssignmentExpression' &&
      node.operator === '=' &&
      node.left.type === 'MemberExpression' &&
      node.left.object.type === 'ThisExpression');
  const results = own.flatMap((node) => (node.type === 'ReturnStatement' && node.argument) || []);
  const setsThis = own.some(isSetting);
  const uses = own.filter(({ type }) => type === 'ThisExpression');
  const readsThis = uses.length > 0 && uses.every(({ parent }) => parent?.type === 'MemberExpression');
  // `new` would throw a primitive result away, and would give a method an empty `this` to read.
  const givesPrimitive = results.length > 0 && results.every(({ type }) => PRIMITIVE.test(type));
  return { setsThis, returnsValue: results.length > 0, needsNoNew: !setsThis && (readsThis || givesPrimitive) };
}

/** Other files may call it with `new`, so it is enough that it looks like a constructor, or leaves our sight. */
function mayBeConstructed(source: Source, { node, name }: MeasuredFunction): boolean {
  const { setsThis, returnsValue, needsNoNew } = habitsOf(node);
  const takesError = /^err(or)?$/.test((node.params[0] && lastName(node.params[0])) ?? '');
  return (
    /^[_$]*\p{Lu}[^(]*$|^(constructor|ctor|init)$/u.test(name) ||
    (setsThis && !returnsValue) ||
    nodesIn(source.program).some((other) => usedAsConstructor(other, name)) ||
    recipientsOf(source, node).some(({ kind, name: recipient }) =>
      kind === 'callee' ? !takesError : !needsNoNew && !METHOD_NAME.test(recipient),
    )
  );
}

function functionsIn({ source, fn }: Version): MeasuredFunction[] {
  return source.functions.filter((inner) => contains(fn, inner));
}

/** Each function with what became of it. Where a fixer took its name, that is the one at its place in the order. */
function pairsOf({ before, after }: Change): [was: MeasuredFunction, is: MeasuredFunction][] {
  const [was, is] = [functionsIn(before), functionsIn(after)];
  return was.flatMap((fn, index) => {
    const other = is.find(({ id }) => id === fn.id) ?? (was.length === is.length ? is[index] : undefined);
    return other ? [[fn, other]] : [];
  });
}

function namesOf({ params }: FunctionNode): string[] {
  return params.map((parameter) => {
    const inner = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
    return lastName(inner.type === 'AssignmentPattern' ? inner.left : inner) ?? '';
  });
}

function keysOf({ params }: FunctionNode): string[] {
  return params
    .map((parameter) => (parameter.type === 'AssignmentPattern' ? parameter.left : parameter))
    .flatMap((pattern) => (pattern.type === 'ObjectPattern' ? pattern.properties : []))
    .map((property) => (property.type === 'Property' && lastName(property.key)) || '...');
}

/** AngularJS, Awilix and their like find what to pass by the names of the parameters. */
function mayBeInjected(source: Source, { node, name }: MeasuredFunction, parameter: string): boolean {
  const recipients = recipientsOf(source, node);
  if (recipients.length === 0) return false;
  if (/^\$\w/.test(parameter) || INJECTS_BY_NAME.test(source.text)) return true;
  const isBuilt = !source.isTyped && (name.endsWith('.constructor') || INJECTED_NAME.test(name));
  const isCallback = /^(err(or)?|req(uest)?)$/.test(namesOf(node)[0] ?? '');
  return isBuilt || (!isCallback && recipients.some(({ kind }) => kind === 'callee'));
}

function checkPair(source: Source, was: MeasuredFunction, is: MeasuredFunction): Refusal | undefined {
  if (isConstructible(was.node) && !isConstructible(is.node) && mayBeConstructed(source, was))
    return refuse(
      'changes-behaviour',
      `${was.name} could no longer be called with new.`,
      'Keep it a `function`, or leave this finding to a person.',
    );
  const [had, has] = [keysOf(was.node), keysOf(is.node)];
  const isTest = was.node.parent.type === 'CallExpression' && /^(test|it|before|after)/.test(was.name);
  const [key] = isReactComponent(was) ? [] : [...surplus(had, has), ...(isTest ? surplus(has, had) : [])];
  const names = namesOf(is.node);
  const renamed = namesOf(was.node).find(
    (name, index) => name && name !== names[index] && mayBeInjected(source, was, name),
  );
  if (key === undefined && !renamed) return undefined;
  return refuse(
    'needs-decision',
    `A framework may read the ${renamed ? `parameter name ${renamed}` : `destructured key ${key}`} to decide what to pass or set up.`,
    'Keep the parameters as they are, or leave this finding to a person.',
  );
}

/** What the receiver of a function can tell without calling it: whether `new` works, and how its parameters read. */
export function checkHandedOut(change: Change): Refusal | undefined {
  for (const [was, is] of pairsOf(change)) {
    const refusal = checkPair(change.before.source, was, is);
    if (refusal) return refusal;
  }
  return undefined;
}
