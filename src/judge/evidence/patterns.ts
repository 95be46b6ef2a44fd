import { parseRegExpLiteral, type AST } from '@eslint-community/regexpp';
import { nodesIn, type Node } from '../../lint/ast.js';

const SAMPLE_OF_SET = { any: 'a', digit: '7', space: ' ', word: 'w', property: 'é' };
const NOT_IN_SET = { any: '\n', digit: 'x', space: 'x', word: '-', property: '-' };

export function patternsIn(root: Node): AST.RegExpLiteral[] {
  return nodesIn(root).flatMap((node) =>
    node.type === 'Literal' && 'regex' in node ? parseRegExpLiteral(node.raw) : [],
  );
}

/** What a pattern means, whichever way its characters are escaped. */
export function meaningOf(pattern: AST.RegExpLiteral): string {
  return JSON.stringify(pattern, (key, value: unknown) =>
    ['parent', 'raw', 'start', 'end', 'references', 'resolved'].includes(key) ? undefined : value,
  );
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
