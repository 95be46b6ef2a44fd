import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import type { FileState } from '../../changes/change-set.js';
import { isVue } from '../../frameworks/file-types.js';
import { SIGNATURE } from '../../kinds/replace/kind.js';
import type { Finding } from '../../result/finding.js';
import type { Refusal } from '../../result/reasons.js';
import { contains, spanOf, type Node } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { isUnobservedCallback } from '../../syntax/handed-out.js';
import { isPureCall } from '../../syntax/pure-calls.js';
import { topLevelVariables, variableAt } from '../../syntax/scope.js';
import { unique } from '../../system/lists.js';
import { mayTestTypes } from '../../system/test-files.js';
import {
  leaveToAPerson,
  removeLine,
  replace,
  standsAlone,
  textOf,
  type Recipe,
  type RecipeContext,
} from '../code-text.js';
import { isOnlyComputed } from '../effects.js';
import { renameVariable } from '../naming/rename.js';
import type { Rule } from '../rule.js';
import { isMentioned, removableNode, removeDeclarations } from '../unused-declarations.js';
import { removeLastParameters, withoutLastParameters } from '../unused-parameters.js';

/** Takes one of several out of a list, with its comma. */
function removeItem(items: Node[], item: Node): Edit {
  const [previous, next] = [items[items.indexOf(item) - 1], items[items.indexOf(item) + 1]];
  return next
    ? { start: item.range[0], end: next.range[0], text: '' }
    : { start: previous!.range[1], end: item.range[1], text: '' };
}

/** What takes the place of a statement that only stored a value: nothing, or the call for whatever else it does. */
function withoutStoring(context: RecipeContext, statement: Node, value: Node | null): Edit | undefined {
  if (!standsAlone(context, statement)) return undefined;
  if (!value || isOnlyComputed(value)) return removeLine(context, spanOf(statement));
  return /^(Call|Await)Expression$/.test(value.type) && !isPureCall(value)
    ? replace(statement, textOf(context, value) + context.style.semicolon)
    : undefined;
}

function removeVariable(context: RecipeContext, variable: Variable, declarator: TSESTree.VariableDeclarator): Edit[][] {
  const { parent: statement, init } = declarator;
  if (!['var', 'let', 'const'].includes(statement.kind)) return [];
  const assignments = variable.references
    .filter((use) => !use.init)
    .map(({ identifier: { parent } }) =>
      parent.type === 'AssignmentExpression' && parent.parent.type === 'ExpressionStatement'
        ? withoutStoring(context, parent.parent, parent.right)
        : undefined,
    );
  const fromList =
    !init || isOnlyComputed(init) ? (): Edit => removeItem(statement.declarations, declarator) : undefined;
  const edits = [
    statement.declarations.length > 1 ? fromList?.() : withoutStoring(context, statement, init),
    ...assignments,
  ];
  return edits.includes(undefined) ? [] : [edits as Edit[]];
}

/** `[a, b]` becomes `[a]` or `[, b]`. */
function removeElement(
  context: RecipeContext,
  { elements, parent }: TSESTree.ArrayPattern,
  name: Node,
): Edit[][] | Refusal {
  const user = parent.type === 'VariableDeclarator' ? parent.parent.parent : parent.parent;
  const list = user?.type === 'ForOfStatement' ? user.right : user?.type === 'CallExpression' ? user.callee : undefined;
  if (list && /\bentries\b/.test(textOf(context, list)))
    return leaveToAPerson('With half of each entry unused, the code should go over the keys or the values.');
  const named = elements.filter((element) => element !== null);
  if (named.length < 2) return [];
  return [[named.at(-1) === name ? removeItem(named, name) : replace(name, '')]];
}

function allowsUnderscore({ message }: Finding): boolean {
  return /must match \/\^_|parameters should start with a '_'/.test(message);
}

/** An unused variable, destructured key or `catch` binding goes. */
const removeUnused: Recipe = (context) => {
  const { source, finding, fn } = context;
  const variable = variableAt(source, fn, finding.start);
  const [definition] = variable?.defs ?? [];
  if (!variable || !definition || variable.references.some((use) => use.isRead())) return [];
  const name = definition.name as Node;
  const holder = name.parent!;

  if (holder.type === 'VariableDeclarator') return removeVariable(context, variable, holder);
  if (variable.references.some(({ init }) => !init)) return [];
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
  if (holder.type === 'ArrayPattern') return removeElement(context, holder, name);
  if (definition.type === 'FunctionName' && holder.type === 'FunctionDeclaration')
    return standsAlone(context, holder) ? [[removeLine(context, spanOf(holder))]] : [];
  if (holder.type === 'Property' && holder.parent.type === 'ObjectPattern') {
    const { properties } = holder.parent;
    // Beside a rest element, the key is there to be left out.
    return properties.length > 1 && properties.at(-1)!.type === 'Property' ? [[removeItem(properties, holder)]] : [];
  }
  if (definition.type !== 'Parameter') return [];
  const removal = isUnobservedCallback(fn.node) && removeLastParameters(context, fn, finding.start);
  if (!allowsUnderscore(finding) && removal) return [[removal]];
  if (!allowsUnderscore(finding))
    return leaveToAPerson(`Removing ${variable.name} would change the function's number of parameters.`);
  const edits = renameVariable(source, fn, variable, `_${variable.name}`);
  return 'kind' in edits ? edits : [edits];
};

/** An unused import goes with the other unused names of its statement. An unused declaration goes with what only it used. */
function removeUnusedDeclaration(file: FileState, finding: Finding): Edit[][] | Refusal {
  const { source } = file;
  const variables = topLevelVariables(source);
  const variable = variables.find(({ identifiers }) =>
    identifiers.some(({ range }) => range[0] <= finding.end && finding.start <= range[0]),
  );
  const node = variable && removableNode(variable);
  if (!node) return [];
  const isUnused = (candidate: Variable, own: Node): boolean =>
    candidate.references.every(({ init, identifier }) => init || contains(spanOf(own), spanOf(identifier))) &&
    !isMentioned(source, candidate.name, [spanOf(own)]);
  if (!isUnused(variable, node)) return leaveToAPerson(`${variable.name} is still named elsewhere in the file.`);
  // `import type { Peer } from 'api'` fails once the type is no longer exported.
  const isTypeImport =
    node.parent?.type === 'ImportDeclaration' &&
    /^(import )?type /.test(textOf(file, node.parent.importKind === 'type' ? node.parent : node));
  if (isTypeImport && mayTestTypes(source.file))
    return leaveToAPerson(`${variable.name} may be there to check a type.`);
  const init = node.type === 'VariableDeclaration' ? node.declarations[0].init : undefined;
  // Vue's compiler needs the call, and not its name.
  if (init && isVue(source.file) && /^(define[A-Z]\w+|withDefaults)\b/.test(textOf(file, init)))
    return [[{ start: node.range[0], end: init.range[0], text: '' }]];
  const reported = new Set(file.findings.filter(({ ruleId }) => ruleId === finding.ruleId).map(({ start }) => start));
  const siblings = variables.flatMap((other) => {
    const own = removableNode(other);
    const isSibling = own && own.parent === node.parent && node.parent?.type === 'ImportDeclaration';
    return isSibling && reported.has(other.identifiers[0]!.range[0]) && isUnused(other, own) ? own : [];
  });
  return [removeDeclarations(file, unique([node, ...siblings]))];
}

export const noUnusedVars: Rule = {
  names: ['no-unused-vars', 'no-unused-imports'],
  recipe: removeUnused,
  declarationRecipe: removeUnusedDeclaration,
  proposalRecipe: (file, finding) => (allowsUnderscore(finding) ? [] : withoutLastParameters!(file, finding)),
  proposalQuestion: {
    question: 'unused-parameter',
    kind: SIGNATURE,
    appliesTo: (finding) => finding.function !== null && !allowsUnderscore(finding),
  },
  whyNoRewrite: 'Deleting it could lose an effect or a check of types.',
};
