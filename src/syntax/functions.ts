import { childrenOf, isFunction, lastName, spanOf, type FunctionNode, type Node, type Span } from './ast.js';

/** Anything that ESLint gives a complexity: a function, a class field's value or a static block. */
export interface Measured extends Span {
  node: Node;
  implicit: boolean;
  name: string;
  /** The names from the outermost function inwards. Namesakes share one. */
  path: string;
  /** Unique in its file. */
  id: string;
  /** With a method's key and modifiers, which lie outside its node. */
  whole: Span;
  complexity: number;
  parent: Measured | undefined;
}

export interface MeasuredFunction extends Measured {
  node: FunctionNode;
}

export function isEditable(measured: Measured): measured is MeasuredFunction {
  return !measured.implicit;
}

/** Commit trailers store this. */
export const TOP_LEVEL = '(top level)';

/** The whole file as if it were a function's body, which lets one judge serve `moduleLevel` too. */
export function topLevelOf(program: Node, length: number): MeasuredFunction {
  const whole = { start: 0, end: length };
  const node = { type: 'FunctionExpression', range: [0, length], params: [], body: program, parent: program };
  const names = { name: TOP_LEVEL, path: TOP_LEVEL, id: TOP_LEVEL };
  return {
    ...whole,
    ...names,
    whole,
    node: node as unknown as FunctionNode,
    implicit: false,
    complexity: 1,
    parent: undefined,
  };
}

const BRANCHES = new Set<string>([
  'AssignmentPattern',
  'CatchClause',
  'ConditionalExpression',
  'DoWhileStatement',
  'ForInStatement',
  'ForOfStatement',
  'ForStatement',
  'IfStatement',
  'LogicalExpression',
  'WhileStatement',
]);

function isBranch(node: Node): boolean {
  if (node.type === 'SwitchCase') return node.test !== null;
  if (node.type === 'AssignmentExpression') return ['&&=', '||=', '??='].includes(node.operator);
  if (node.type === 'MemberExpression' || node.type === 'CallExpression') return node.optional;
  return BRANCHES.has(node.type);
}

export function isMethod(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'MethodDefinition') return parent.value === node;
  return parent?.type === 'Property' && parent.value === node && (parent.method || parent.kind !== 'init');
}

/** The name that a function gets from where it stands. It wins over its own, which several fixers remove. */
function nameFromPlace(node: Node): string | undefined {
  const { parent } = node;
  switch (parent?.type) {
    case 'VariableDeclarator':
      return lastName(parent.id);
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return lastName(parent.left);
    case 'Property':
      return lastName(parent.key);
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return `${ownName(parent.parent.parent) ?? 'class'}.${lastName(parent.key) ?? 'computed'}`;
    default:
      return undefined;
  }
}

function ownName(node: Node): string | undefined {
  const id = 'id' in node ? node.id : undefined;
  return nameFromPlace(node) ?? (id?.type === 'Identifier' ? id.name : undefined);
}

function nameOf(node: Node): string {
  const { parent } = node;
  const name = ownName(node);
  if (name !== undefined) return name;
  if ((parent?.type !== 'CallExpression' && parent?.type !== 'NewExpression') || parent.callee === node)
    return 'anonymous';
  const [first] = parent.arguments;
  const label =
    first?.type === 'Literal' && typeof first.value === 'string'
      ? first.value.replace(/[^\w-]+/g, '-').slice(0, 30)
      : '';
  return `${lastName(parent.callee) ?? 'call'}(${label})`;
}

/**
 * Counts as ESLint 10's `complexity` rule does, outermost first, and links each node to its parent.
 * It reads the tree alone, so no comment and no version of the repo's ESLint can change a count.
 */
export function measureFunctions(program: Node): Measured[] {
  const all: Measured[] = [];
  const seen = new Map<string, number>();

  function open(node: Node, parent: Measured | undefined, implicit: boolean): Measured {
    const name = implicit ? 'initializer' : nameOf(node);
    const outer = parent?.implicit ? parent.parent : parent;
    const base = outer ? `${outer.id}/${name}` : name;
    const count = (seen.get(base) ?? 0) + 1;
    seen.set(base, count);
    const measured = {
      ...spanOf(node),
      node,
      implicit,
      name,
      path: outer ? `${outer.path}/${name}` : name,
      id: count > 1 ? `${base}~${count}` : base,
      whole: spanOf(isMethod(node) && node.parent ? node.parent : node),
      complexity: 1,
      parent,
    };
    all.push(measured);
    return measured;
  }

  function visit(node: Node, around: Measured | undefined): void {
    let current = around;
    const isFieldValue = node.parent?.type === 'PropertyDefinition' && node.parent.value === node;
    if (isFieldValue || node.type === 'StaticBlock') current = open(node, current, true);
    if (isFunction(node)) current = open(node, current, false);
    if (current && isBranch(node)) current.complexity += 1;
    for (const child of childrenOf(node)) {
      (child as { parent: Node }).parent = node;
      visit(child, current);
    }
  }

  visit(program, undefined);
  return all;
}

/** Whether two function ids may name the same text: one is the other or a namesake, or lies inside it. */
export function functionsOverlap(first: string, second: string): boolean {
  const [a, b] = [first, second].map((id) => id.replace(/~\d+(?=\/|$)/g, '')) as [string, string];
  return a === b || a === TOP_LEVEL || b === TOP_LEVEL || a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}
