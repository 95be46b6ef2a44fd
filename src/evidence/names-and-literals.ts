import { lastName, nodesIn, type Node } from '../syntax/ast.js';
import { patternsIn, sampleOf } from './patterns.js';

/** The names that an expression's value may have come by. */
export function namesOf(node: Node | null | undefined): string[] {
  switch (node?.type) {
    case 'Identifier':
      return [node.name];
    case 'ThisExpression':
      return ['this'];
    case 'MemberExpression': {
      const key = lastName(node);
      return key === undefined || /^\d/.test(key) ? namesOf(node.object).map((name) => `${name}[]`) : [`.${key}`];
    }
    case 'CallExpression':
    case 'NewExpression': {
      const { callee } = node;
      const indirect = callee.type === 'MemberExpression' && ['call', 'apply'].includes(lastName(callee) ?? '');
      return namesOf(indirect ? callee.object : callee).map((name) => `${name}()`);
    }
    case 'LogicalExpression':
      return [...namesOf(node.left), ...namesOf(node.right)];
    case 'ConditionalExpression':
      return [...namesOf(node.consequent), ...namesOf(node.alternate)];
    case 'AwaitExpression':
    case 'RestElement':
      return namesOf(node.argument);
    case 'ChainExpression':
      return namesOf(node.expression);
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return namesOf(node.left);
    case 'VariableDeclaration':
      return namesOf(node.declarations[0]?.id);
    default:
      return [];
  }
}

/** A product of numbers, such as `1024 * 1024`, counts as a literal. */
export function literalOf(node: Node | null | undefined): Literal | undefined {
  if (node?.type === 'BinaryExpression' && /^\*\*?$/.test(node.operator)) {
    const [left, right] = [literalOf(node.left), literalOf(node.right)];
    if (typeof left !== 'number' || typeof right !== 'number') return undefined;
    return node.operator === '*' ? left * right : left ** right;
  }
  if (node?.type === 'UnaryExpression' && node.operator === '-' && node.argument.type === 'Literal')
    return -Number(node.argument.value);
  if (node?.type === 'TemplateElement') return node.value.cooked ?? undefined;
  return node?.type === 'Literal' && !('regex' in node) && !('bigint' in node) ? node.value : undefined;
}

/** The code's own literals, the characters that its numbers may stand for, and strings that match its patterns or nearly do. */
export function literalsIn(subjects: Node[]): Literal[] {
  const nodes = subjects.flatMap(nodesIn);
  const literals = nodes
    .map(literalOf)
    .filter((literal) => literal !== undefined && !/^(use strict$|dom:)/.test(String(literal))) as Literal[];
  const codes = nodes.some((node) => /^(charCodeAt|codePointAt)$/.test(lastName(node) ?? ''))
    ? literals.filter((literal) => typeof literal === 'number')
    : [];
  const characters = codes.flatMap((code) => [code - 1, code, code + 1].map((near) => String.fromCharCode(near)));
  const samples = subjects
    .flatMap(patternsIn)
    .flatMap((pattern) => [0, 1, 2].map((variant) => sampleOf(pattern, variant)));
  return [...new Set([...literals, ...characters, ...samples, ...samples.map((sample) => sample.slice(0, -1))])];
}

export type Literal = string | number | boolean | null;
