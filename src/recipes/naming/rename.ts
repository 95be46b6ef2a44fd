import type { Variable } from '@typescript-eslint/scope-manager';
import type { Edit } from '../../syntax/edits.js';
import type { Node } from '../../syntax/ast.js';
import type { MeasuredFunction } from '../../syntax/functions.js';
import { lineStart } from '../../syntax/lines.js';
import { occurrencesOf } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { refuse, type Refusal } from '../../result/reasons.js';

function isShorthand(node: Node): boolean {
  const holder =
    node.parent?.type === 'AssignmentPattern' && node.parent.left === node ? node.parent.parent : node.parent;
  return holder?.type === 'Property' && holder.shorthand;
}

/** `{ a }` keeps its key and becomes `{ a: b }`. */
export function renameOccurrences(nodes: Node[], name: string, newName: string): Edit[] {
  const byStart = new Map(nodes.map((node) => [node.range[0], node]));
  return [...byStart].map(([start, node]) => ({
    start,
    end: start + name.length,
    text: isShorthand(node) ? `${name}: ${newName}` : newName,
  }));
}

function isDocumented(source: Source, fn: MeasuredFunction, name: string): boolean {
  const line = lineStart(source.text, fn.whole.start);
  const comment = source.program.comments.findLast(({ range }) => range[1] <= fn.start);
  if (!comment || source.text.slice(comment.range[1], line).trim()) return false;
  return new RegExp(String.raw`@param\s+(\{.*\}\s*)?\[?${name.replaceAll('$', '\\$')}\b`).test(comment.value);
}

export function renameVariable(
  source: Source,
  fn: MeasuredFunction,
  variable: Variable,
  newName: string,
): Edit[] | Refusal {
  const { name, defs } = variable;
  if (defs[0]?.type === 'Parameter' && defs[0].node === fn.node && isDocumented(source, fn, name)) {
    return refuse(
      'needs-decision',
      `The comment above the function documents ${name}, and lies outside it.`,
      'Leave this finding to a person.',
    );
  }
  return renameOccurrences(occurrencesOf(variable), name, newName);
}
