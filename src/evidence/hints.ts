import type { TSESTree } from '@typescript-eslint/types';
import { isFunction, lastName, nodesIn, type FunctionNode, type Node } from '../syntax/ast.js';
import { literalOf, literalsIn, namesOf } from './names-and-literals.js';
import type { Hint, Hints, ValueKind } from './protocol.js';

const KIND_OF_NAME: Record<string, ValueKind> = {
  Array: 'array',
  Date: 'date',
  Error: 'error',
  Function: 'function',
  Map: 'map',
  Object: 'object',
  Promise: 'promise',
  RegExp: 'regexp',
  Set: 'set',
  Uint8Array: 'bytes',
  bigint: 'bigint',
  boolean: 'boolean',
  function: 'function',
  number: 'number',
  object: 'object',
  string: 'string',
  symbol: 'symbol',
  undefined: 'nullish',
};
const OWNERS: [object, ValueKind][] = [
  [String.prototype, 'string'],
  [Array.prototype, 'array'],
  [Promise.prototype, 'promise'],
  [Number.prototype, 'number'],
];
const NOT_TELLING = new Set([
  'constructor',
  'toString',
  'valueOf',
  'toLocaleString',
  'link',
  'anchor',
  'sub',
  'bold',
  'fixed',
]);

class Collector {
  readonly byName = new Map<string, Hint>();
  /** Pairs of a name and one that gets its value from it. */
  readonly flows: [string, string][] = [];

  hint(name: string): Hint {
    const hint = this.byName.get(name) ?? { kinds: [], literals: [], properties: [], aliases: [] };
    this.byName.set(name, hint);
    return hint;
  }

  note(node: Node | null | undefined, ...kinds: (ValueKind | undefined)[]): void {
    for (const name of namesOf(node)) this.hint(name).kinds.push(...kinds.filter((kind) => kind !== undefined));
  }

  noteLiteral(node: Node, other: Node | null | undefined): void {
    const literal = literalOf(other);
    if (node.type === 'UnaryExpression' && node.operator === 'typeof')
      return this.note(node.argument, KIND_OF_NAME[String(literal)]);
    if (literal === null || (other?.type === 'Identifier' && other.name === 'undefined'))
      return this.note(node, 'nullish', 'object');
    if (literal === undefined) return;
    for (const name of namesOf(node)) this.hint(name).literals.push(literal);
    this.note(node, 'literal', typeof literal as ValueKind);
  }

  /** The value that goes by `from` is bound to a name or taken apart by a pattern. */
  bind(from: string[], pattern: Node | null | undefined): void {
    if (pattern?.type === 'AssignmentPattern') {
      for (const name of from) this.hint(name).kinds.push('nullish');
      return this.bind(from, pattern.left);
    }
    if (pattern?.type === 'ObjectPattern') {
      const keys = pattern.properties.flatMap((property) =>
        property.type === 'Property' ? [[lastName(property.key) ?? '', property.value] as const] : [],
      );
      for (const name of from) this.hint(name).kinds.push('object');
      for (const name of from) this.hint(name).properties.push(...keys.map(([key]) => key));
      for (const [key, value] of keys) this.bind([`.${key}`], value);
    } else if (pattern?.type === 'ArrayPattern') {
      for (const name of from) this.hint(name).kinds.push('array');
      for (const element of pattern.elements)
        this.bind(
          from.map((name) => `${name}[]`),
          element,
        );
    }
    for (const name of from) for (const alias of namesOf(pattern)) this.flows.push([name, alias]);
  }

  private member(node: TSESTree.MemberExpression): void {
    const key = lastName(node);
    if (node.optional) this.note(node.object, 'nullish');
    if (key === undefined || /^\d/.test(key)) return this.note(node.object, 'array', 'object');
    if (key === 'length') return this.note(node.object, 'array', 'array', 'string');
    if (['call', 'apply', 'bind', 'prototype'].includes(key)) return this.note(node.object, 'function');
    const isCalled = 'callee' in node.parent && node.parent.callee === node;
    const owners = OWNERS.filter(
      ([prototype]) => isCalled && Object.hasOwn(prototype, key) && !NOT_TELLING.has(key),
    ).map(([, kind]) => kind);
    this.note(node.object, ...(owners.length > 0 ? [...owners, ...owners] : ['object' as const]));
    if (owners.length === 0) for (const name of namesOf(node.object)) this.hint(name).properties.push(key);
  }

  private call(node: TSESTree.CallExpression | TSESTree.NewExpression): void {
    const {
      callee,
      arguments: [first],
    } = node;
    this.note(callee, 'function');
    const method = lastName(callee) ?? '';
    if (method === 'isArray') this.note(first, 'array');
    if (['keys', 'entries', 'values', 'assign'].includes(method)) this.note(first, 'object');
    if (['parseInt', 'parseFloat', 'Number', 'test', 'exec'].includes(method)) this.note(first, 'string');
    if (method === 'apply') this.note(node.arguments[1], 'array');
    if (callee.type !== 'MemberExpression') return;
    if (
      ['includes', 'indexOf', 'startsWith', 'endsWith', 'split'].includes(method) &&
      typeof literalOf(first) === 'string'
    )
      this.noteLiteral(callee.object, first);
    if (isFunction(first))
      this.bind(
        namesOf(callee.object).map((name) => `${name}[]`),
        first.params[method === 'reduce' ? 1 : 0],
      );
    else if (/^(map|filter|forEach|some|every|find\w*|reduce|sort|flatMap)$/.test(method)) this.note(first, 'function');
  }

  private binary({ operator, left, right }: TSESTree.BinaryExpression): void {
    if (operator === 'instanceof') {
      this.note(right, 'function');
      return this.note(left, KIND_OF_NAME[lastName(right) ?? ''] ?? 'object');
    }
    if (operator === 'in') return this.note(right, 'object');
    for (const [side, other] of [
      [left, right],
      [right, left],
    ] as const) {
      if (/^([=!]==?|[<>]=?)$/.test(operator)) this.noteLiteral(side, other);
      if (!/^([=!]==?|\+)$/.test(operator)) this.note(side, 'number');
    }
  }

  visit(node: Node): void {
    if (node.type === 'MemberExpression') this.member(node);
    else if (node.type === 'CallExpression' || node.type === 'NewExpression') this.call(node);
    else if (node.type === 'BinaryExpression') this.binary(node);
    else if (node.type === 'VariableDeclarator') this.bind(namesOf(node.init), node.id);
    else if (node.type === 'AssignmentExpression') this.bind(namesOf(node.right), node.left);
    else if (node.type === 'UpdateExpression') this.note(node.argument, 'number');
    else if (node.type === 'AwaitExpression') this.note(node.argument, 'promise');
    else if (node.type === 'TaggedTemplateExpression') this.note(node.tag, 'function');
    else if (node.type === 'SpreadElement')
      this.note(node.argument, node.parent.type === 'ObjectExpression' ? 'object' : 'array');
    else if (node.type === 'SwitchStatement')
      for (const { test } of node.cases) this.noteLiteral(node.discriminant, test);
    else if (node.type === 'ForInStatement') this.note(node.right, 'object');
    else if (node.type === 'ForOfStatement') {
      this.note(node.right, 'array');
      this.bind(
        namesOf(node.right).map((name) => `${name}[]`),
        node.left.type === 'VariableDeclaration' ? node.left.declarations[0].id : node.left,
      );
    } else if (node.type === 'ClassDeclaration' || node.type === 'ClassExpression')
      this.note(node.superClass, 'function');

    if (node.type === 'LogicalExpression') this.noteTested(node.left);
    if (node.type === 'UnaryExpression' && node.operator === '!') this.noteTested(node.argument);
    if (node.type !== 'SwitchCase' && 'test' in node && node.test) this.noteTested(node.test);
  }

  private noteTested(node: Node): void {
    this.note(node, 'nullish', 'boolean');
  }
}

/** Reads from both versions what kind of value each name should hold, so that inputs get past the first line. */
export function collectHints(subjects: FunctionNode[]): Hints {
  const collector = new Collector();
  const nodes = subjects.flatMap(nodesIn);
  for (const node of nodes) {
    collector.visit(node);
    if (isFunction(node))
      node.params.forEach((parameter, index) =>
        collector.bind([`${subjects.includes(node) ? '' : 'callback'}#${index}`], parameter),
      );
  }

  const byName = new Map<string, Hint>();
  const aliasesOf = (name: string, found = new Set([name])): Set<string> => {
    const elements = /(\[\]|\(\))*$/.exec(name)![0];
    for (const [from, alias] of collector.flows) {
      const next = from === name ? alias : elements && `${from}${elements}` === name ? alias + elements : undefined;
      if (next !== undefined && next.length < 60 && !found.has(next)) aliasesOf(next, found.add(next));
    }
    return found;
  };
  const known = new Set([...collector.byName.keys(), ...collector.flows.map(([from]) => from)]);
  for (const name of [...known].flatMap((plain) => [plain, `${plain}[]`, `${plain}()`])) {
    const aliases = [...aliasesOf(name)];
    const hints = aliases.flatMap((alias) => collector.byName.get(alias) ?? []);
    if (hints.length === 0 && aliases.length === 1) continue;
    byName.set(name, {
      aliases,
      kinds: hints.flatMap(({ kinds }) => kinds),
      literals: [...new Set(hints.flatMap(({ literals }) => literals))],
      properties: [...new Set(hints.flatMap(({ properties }) => properties))],
    });
  }
  const keys = nodes.flatMap((node) => (node.type === 'MemberExpression' && !node.computed && lastName(node)) || []);
  return { byName: Object.fromEntries(byName), literals: literalsIn(subjects), keys: [...new Set(keys)] };
}
