import type { TSESTree } from '@typescript-eslint/types';
import { spanOf, type Node } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { variableAt } from '../../syntax/scope.js';
import {
  leaveToAPerson,
  removeLine,
  replace,
  standsAlone,
  textOf,
  type Recipe,
  type RecipeContext,
} from '../code-text.js';
import { hasEffects } from '../effects.js';
import { renameVariable } from '../naming/rename.js';
import type { Rule } from '../rule.js';

/** Takes one of several out of a list, with its comma. */
function removeItem(items: Node[], item: Node): Edit {
  const [previous, next] = [items[items.indexOf(item) - 1], items[items.indexOf(item) + 1]];
  return next
    ? { start: item.range[0], end: next.range[0], text: '' }
    : { start: previous!.range[1], end: item.range[1], text: '' };
}

function removeDeclarator(context: RecipeContext, declarator: TSESTree.VariableDeclarator): Edit[][] {
  const { parent: statement, init } = declarator;
  if (statement.declarations.length > 1)
    return hasEffects(init) ? [] : [[removeItem(statement.declarations, declarator)]];
  if (!standsAlone(context, statement) || !['var', 'let', 'const'].includes(statement.kind)) return [];
  if (!hasEffects(init)) return [[removeLine(context, spanOf(statement))]];
  // The call stays, for whatever else it does.
  return /^(Call|Await)Expression$/.test(init!.type)
    ? [[replace(statement, textOf(context, init!) + context.style.semicolon)]]
    : [];
}

/** An unused variable, destructured key or `catch` binding goes. */
const removeUnused: Recipe = (context) => {
  const { source, finding, fn } = context;
  const variable = variableAt(source, fn, finding.start);
  const [definition] = variable?.defs ?? [];
  if (!variable || !definition || variable.references.some(({ init }) => !init)) return [];
  const name = definition.name as Node;
  const holder = name.parent!;

  if (holder.type === 'CatchClause') {
    const keyword = holder.range[0] + 'catch'.length;
    return [
      [
        {
          start: keyword,
          end: holder.body.range[0],
          text: /\s*$/.exec(source.text.slice(keyword, holder.body.range[0]))![0],
        },
      ],
    ];
  }
  if (holder.type === 'VariableDeclarator') return removeDeclarator(context, holder);
  if (holder.type === 'Property' && holder.parent.type === 'ObjectPattern') {
    const { properties } = holder.parent;
    // Beside a rest element, the key is there to be left out.
    return properties.length > 1 && properties.at(-1)!.type === 'Property' ? [[removeItem(properties, holder)]] : [];
  }
  if (definition.type !== 'Parameter' || holder.type === 'ArrayPattern') return [];
  if (!/must match \/\^_/.test(finding.message))
    return leaveToAPerson(`Removing ${variable.name} would change the function's number of parameters.`);
  const edits = renameVariable(source, fn, variable, `_${variable.name}`);
  return 'kind' in edits ? edits : [edits];
};

export const noUnusedVars: Rule = { names: ['no-unused-vars'], recipe: removeUnused };
