import { lastName, nodesIn, type Node } from '../syntax/ast.js';
import { unique } from '../system/lists.js';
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

/** Each comparison by size, as its two sides in any order and whether it holds where they are equal. */
function boundariesOf(root: Node): { sides: string; isInclusive: boolean }[] {
  const shapeOf = (side: Node): string => String(nodesIn(side).map((node) => lastName(node) ?? node.type));
  return nodesIn(root).flatMap((node) =>
    node.type === 'BinaryExpression' && /^[<>]=?$/.test(node.operator)
      ? { sides: [node.left, node.right].map(shapeOf).sort().join(' '), isInclusive: node.operator.endsWith('=') }
      : [],
  );
}

/** `a + b < c` for `a + b <= c` differs only where the sides are equal, which inputs made one by one seldom are. */
function movesBoundary(before: Node, after: Node): boolean {
  const [was, is] = [boundariesOf(before), boundariesOf(after)];
  const gain = (sides: string, isInclusive: boolean): number => {
    const [had, has] = [was, is].map((all) =>
      all.filter((one) => one.sides === sides && one.isInclusive === isInclusive),
    );
    return has!.length - had!.length;
  };
  return was.some(({ sides }) => gain(sides, true) * gain(sides, false) < 0);
}

/** A day of the calendar has 23, 24 or 25 hours, and a month or a year no fixed number of days. */
function calendarMethodsOf(root: Node): string {
  const names = nodesIn(root).flatMap((node) => (node.type === 'MemberExpression' && lastName(node)) || []);
  return unique(names.filter((name) => /^[gs]et(UTC)?(FullYear|Month|Date|Day|Hours)$/.test(name)))
    .sort()
    .join();
}

/** Names a change that shows only on rare inputs, so that agreeing on a handful cannot vouch for it. */
export function beyondInputs(before: Node, after: Node): string | undefined {
  if (patternsOf(before) !== patternsOf(after)) return 'a regular expression changed';
  if (calendarMethodsOf(before) !== calendarMethodsOf(after))
    return 'it counts by the calendar in another way, which shows only on a few days of the year';
  if (movesBoundary(before, after)) return 'a comparison changed for the case that its sides are equal';
  return guessesOfRadix(before) === guessesOfRadix(after)
    ? undefined
    : 'a radix changes how parseInt reads a text such as "0x1f"';
}
