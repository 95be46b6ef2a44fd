import { lastName, nodesIn, type Node } from '../../lint/ast.js';
import { meaningOf, patternsIn } from './patterns.js';

function patternsOf(root: Node): string {
  return [...new Set(patternsIn(root).map(meaningOf))].sort().join();
}

/** The calls of `parseInt` without a radix whose argument may be a text. They read `0x1f` as 31. */
function guessesOfRadix(root: Node): number {
  return nodesIn(root).filter((node) => {
    if (node.type !== 'CallExpression' || lastName(node.callee) !== 'parseInt' || node.arguments.length !== 1)
      return false;
    const [text] = node.arguments;
    return text?.type !== 'BinaryExpression' || text.operator === '+';
  }).length;
}

/** Names a change that shows only on rare strings, so that agreeing on a handful cannot vouch for it. */
export function beyondInputs(before: Node, after: Node): string | undefined {
  if (patternsOf(before) !== patternsOf(after)) return 'a regular expression changed';
  return guessesOfRadix(before) === guessesOfRadix(after)
    ? undefined
    : 'a radix changes how parseInt reads a text such as "0x1f"';
}
