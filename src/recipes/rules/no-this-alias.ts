import { nodesIn, spanOf, type Node } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { variableAt } from '../../syntax/scope.js';
import { insert, removeLine, type Recipe, type RecipeContext } from '../code-text.js';
import { renameOccurrences } from '../naming/rename.js';
import { receiverScopeOf, usesOfArguments } from '../receivers.js';
import type { Rule } from '../rule.js';

/** The edits that make an arrow of a function which has no use for a `this` of its own. */
function toArrow({ source }: RecipeContext, fn: Node): Edit[] | undefined {
  if (fn.type !== 'FunctionExpression' || fn.id || fn.generator || usesOfArguments(fn).length > 0) return undefined;
  if (
    nodesIn(fn).some((node) => /^(ThisExpression|Super|MetaProperty)$/.test(node.type) && receiverScopeOf(node) === fn)
  )
    return undefined;
  const { parent, body } = fn;
  const { tokens } = source.program;
  const arrow = insert(tokens.findLast(({ range }) => range[1] <= body.range[0])!.range[1], ' =>');
  const opening = tokens.find(({ value, range }) => range[0] >= fn.range[0] && ['(', '<'].includes(value))!.range[0];
  const head = fn.async ? 'async ' : '';
  if (parent.type === 'MethodDefinition' || (parent.type === 'Property' && parent.kind !== 'init')) return undefined;
  if (parent.type !== 'Property' || !parent.method) return [{ start: fn.range[0], end: opening, text: head }, arrow];
  const key = source.slice(spanOf(parent.key));
  return [{ start: parent.range[0], end: opening, text: `${parent.computed ? `[${key}]` : key}: ${head}` }, arrow];
}

/** `const self = this;` goes, and the functions that needed it become arrows. */
const inlineThis: Recipe = (context) => {
  const { source, node, fn } = context;
  const declarator = node.type === 'VariableDeclarator' ? node : node.parent;
  if (declarator?.type !== 'VariableDeclarator' || declarator.parent.declarations.length > 1) return [];
  const variable = variableAt(source, fn, declarator.id.range[0]);
  const uses = variable?.references.filter(({ init }) => !init) ?? [];
  if (!variable || uses.some((use) => use.isWrite())) return [];

  const home = receiverScopeOf(declarator);
  const between = new Set<Node>();
  for (const { identifier } of uses)
    for (let scope = receiverScopeOf(identifier); scope && scope !== home; scope = receiverScopeOf(scope))
      between.add(scope);
  const arrows = [...between].map((inner) => toArrow(context, inner));
  if (arrows.includes(undefined)) return [];
  const identifiers = uses.map(({ identifier }) => identifier);
  return [
    [
      removeLine(context, spanOf(declarator.parent)),
      ...(arrows as Edit[][]).flat(),
      ...renameOccurrences(identifiers, variable.name, 'this'),
    ],
  ];
};

export const noThisAlias: Rule = {
  names: ['no-this-alias', 'no-this-assignment', 'consistent-this'],
  recipe: inlineThis,
};
