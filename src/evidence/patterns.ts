import { parseRegExpLiteral, type AST } from '@eslint-community/regexpp';
import { lastName, nodesIn, type Node } from '../syntax/ast.js';

const SAMPLE_OF_SET = { any: 'a', digit: '7', space: ' ', word: 'w', property: 'é' };
const NOT_IN_SET = { any: '\n', digit: 'x', space: 'x', word: '-', property: '-' };

function spelledIn(node: Node): string | undefined {
  if (node.type === 'Literal' && 'regex' in node) return node.raw;
  if ((node.type !== 'NewExpression' && node.type !== 'CallExpression') || lastName(node.callee) !== 'RegExp')
    return undefined;
  const [pattern, flags] = node.arguments.map((part) => (part.type === 'Literal' ? part.value : null));
  return typeof pattern === 'string' && flags !== null
    ? String(new RegExp(pattern, flags as string | undefined))
    : undefined;
}

export function patternsIn(root: Node): AST.RegExpLiteral[] {
  return nodesIn(root)
    .flatMap((node) => spelledIn(node) ?? [])
    .map((text) => parseRegExpLiteral(text));
}

const RANGES_OF_SET: Record<string, string[]> = { digit: ['48-57'], word: ['48-57', '65-90', '95-95', '97-122'] };

function classOf(members: AST.Node[], negate: boolean): string {
  const ranges = members.flatMap((node) => {
    if (node.type === 'Character') return `${node.value}-${node.value}`;
    if (node.type === 'CharacterClassRange') return `${node.min.value}-${node.max.value}`;
    return (node.type === 'CharacterSet' && 'negate' in node && !node.negate && RANGES_OF_SET[node.kind]) || node.raw;
  });
  return `[${negate ? '^' : ''}${[...new Set(ranges)].sort().join()}]`;
}

/** What a pattern means, however its characters, classes and repeats are spelt. */
export function meaningOf(node: AST.Node): string {
  const inside = 'alternatives' in node ? (node.alternatives as AST.Node[]).map(meaningOf).join('|') : '';
  switch (node.type) {
    case 'RegExpLiteral':
      return `/${meaningOf(node.pattern)}/${[...node.flags.raw].sort().join('')}`;
    case 'Pattern':
      return inside;
    case 'Alternative':
      return node.elements.map(meaningOf).join('');
    case 'Quantifier':
      return node.min === node.max && node.max < 100 && node.element.type.startsWith('Character')
        ? meaningOf(node.element).repeat(node.min)
        : `${meaningOf(node.element)}{${node.min},${node.max}}${node.greedy ? '' : '?'}`;
    case 'CharacterClass':
      return classOf(node.elements, node.negate);
    case 'Character':
    case 'CharacterSet':
      return classOf([node], false);
    default:
      return 'alternatives' in node
        ? `${node.raw.slice(0, node.alternatives[0]!.start - node.start)}${inside})`
        : node.raw;
  }
}

/** A string that a pattern is likely to match. `variant` picks among its alternatives and repeats. */
export function sampleOf(node: AST.Node, variant: number): string {
  const pick = <Item extends AST.Node>(items: Item[]): string =>
    items.length > 0 ? sampleOf(items[variant % items.length]!, variant) : '';
  switch (node.type) {
    case 'RegExpLiteral':
      return sampleOf(node.pattern, variant);
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      return pick(node.alternatives);
    case 'Alternative':
      return node.elements.map((element) => sampleOf(element, variant)).join('');
    case 'Quantifier':
      return sampleOf(node.element, variant).repeat(Math.min(node.min + (variant % 3), node.max, 64));
    case 'CharacterClass':
      return node.negate ? 'q' : pick<AST.Node>(node.elements);
    case 'CharacterClassRange':
      return sampleOf(variant % 2 ? node.max : node.min, variant);
    case 'CharacterSet':
      return ('negate' in node && node.negate ? NOT_IN_SET : SAMPLE_OF_SET)[node.kind];
    case 'Character':
      return String.fromCodePoint(node.value);
    default:
      return '';
  }
}
