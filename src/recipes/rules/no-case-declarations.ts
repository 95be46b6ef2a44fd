import type { Node } from '../../syntax/ast.js';
import { startsLine } from '../../syntax/lines.js';
import { insert, Layout, type Recipe } from '../code-text.js';
import type { Rule } from '../rule.js';

/** The braces go around a `case`'s statements, from its colon to a line of their own. */
const braceCase: Recipe = (context) => {
  const { source, style } = context;
  let clause: Node | undefined = context.node;
  while (clause && clause.type !== 'SwitchCase') clause = clause.parent;
  const [first] = clause?.consequent ?? [];
  if (!clause || !first) return [];
  const colon = source.program.tokens.findLast(({ range }) => range[1] <= first.range[0])!.range[1];
  const [start, end] = clause.range;
  if (!startsLine(source.text, first.range[0])) return [[insert(colon, ' {'), insert(end, ' }')]];
  const { next, gap } = new Layout(context, start);
  const comment = /^[ \t]*\/\/[^\r\n]*/.exec(source.text.slice(end, end + 400))?.[0] ?? '';
  return [[insert(colon, style.braceOnOwnLine ? `${next}{` : ' {'), insert(end + comment.length, `${gap}}`)]];
};

export const noCaseDeclarations: Rule = { names: ['no-case-declarations'], recipe: braceCase };
