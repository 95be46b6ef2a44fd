import { childrenOf, isFunction, lastName, smallestNodeAround, walk, type Node, type Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';

const TYPE_SYNTAX = /^TS(TypeAnnotation|TypeParameter\w+)$/;
const HOLDS_STATEMENTS = /^(Program|BlockStatement|SwitchCase|StaticBlock|ClassBody|TSModuleBlock|TSInterfaceBody)$/;
const MAX_WORDS = 12;

function isCastType(node: Node): boolean {
  const { parent } = node;
  return (parent?.type === 'TSAsExpression' || parent?.type === 'TSTypeAssertion') && parent.typeAnnotation === node;
}

/** The names and literals of a node that no change to types touches. Nested blocks are left out. */
function wordsOf(root: Node): string {
  if (root.type === 'ImportDeclaration') return root.source.value;
  if (root.type === 'TSTypeAliasDeclaration') return root.id.name;
  const words = new Set<string>();
  walk(root, (node) => {
    if (TYPE_SYNTAX.test(node.type) || isCastType(node) || (node !== root && HOLDS_STATEMENTS.test(node.type)))
      return false;
    if (node.type === 'Identifier' || node.type === 'Literal') words.add(lastName(node)!);
    return words.size < MAX_WORDS && node.type !== 'TSTypeAliasDeclaration';
  });
  return [...words].join(' ');
}

/** The name that a node declares, or the operand that it casts. */
function labelOf(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'TSAsExpression' || node.type === 'TSTypeAssertion') return wordsOf(node.expression);
  if ('key' in node) return lastName(node.key);
  return 'id' in node && node.id && !isFunction(node) ? lastName(node.id) : undefined;
}

/**
 * Describes places in a file by the code around them, and not by the findings before them. Of statements that read
 * alike, each is counted whether or not it has a finding, so fixing one does not change the description of the next.
 */
export function placeDescriber(source: Source): (span: Span) => (string | number)[] {
  const counted = new Map<Node, Map<Node, [string, number]>>();
  const describeStatement = (statement: Node, block: Node): [string, number] => {
    if (!counted.has(block)) {
      const seen = new Map<string, number>();
      const described = childrenOf(block).map((child): [Node, [string, number]] => {
        const words = wordsOf(child);
        seen.set(words, (seen.get(words) ?? 0) + 1);
        return [child, [words, seen.get(words)!]];
      });
      counted.set(block, new Map(described));
    }
    return counted.get(block)!.get(statement)!;
  };
  return (span) => {
    const innermost = smallestNodeAround(source.program, span);
    const parts: (string | number)[] = innermost.type === 'Program' ? [] : [wordsOf(innermost)];
    for (let node = innermost; node.parent; node = node.parent) {
      const label = labelOf(node);
      if (label) parts.push(label);
      if (HOLDS_STATEMENTS.test(node.parent.type)) parts.push(...describeStatement(node, node.parent));
    }
    return parts;
  };
}
