import type { Reference, Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import type { Edit } from '../../syntax/edits.js';
import { contains, isFunction, spanOf, type Node } from '../../syntax/ast.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { declareBefore, fitsOneLine, isInLoop, operand, replace, textOf, type FileContext } from '../code-text.js';
import { renameOccurrences } from './rename.js';

function holds(node: Node, uses: Reference[]): boolean {
  return uses.some(({ identifier }) => contains(spanOf(node), spanOf(identifier)));
}

function assignmentTo(statement: Node, name: string): TSESTree.AssignmentExpression | undefined {
  if (statement.type === 'BlockStatement')
    return statement.body.length === 1 ? assignmentTo(statement.body[0]!, name) : undefined;
  const node = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
  const isPlain = node?.type === 'AssignmentExpression' && node.range[0] === statement.range[0];
  return isPlain && node.left.type === 'Identifier' && node.left.name === name ? node : undefined;
}

/** The one expression for what a name holds after `name += a;` or `if (test) name = a;`. */
function valueAfter(file: FileContext, statement: Node, name: string): string | undefined {
  if (statement.type !== 'IfStatement') {
    const { operator, right } = assignmentTo(statement, name) ?? {};
    return operator && right && `${name} ${operator.slice(0, -1)} ${operand(file, right, operator.slice(0, -1))}`;
  }
  const { test, consequent, alternate } = statement;
  const assignment = alternate ? undefined : assignmentTo(consequent, name);
  if (assignment?.operator !== '=' || [test, assignment.right].some(({ type }) => type === 'ConditionalExpression'))
    return undefined;
  const value = operand(file, assignment.right, '?');
  if (test.type !== 'UnaryExpression' || test.operator !== '!')
    return `${operand(file, test, '?')} ? ${value} : ${name}`;
  return textOf(file, test.argument) === name
    ? `${name} || ${operand(file, assignment.right, '||')}`
    : `${operand(file, test.argument, '?')} ? ${name} : ${value}`;
}

/** Whether a use can run after a block has. One in the `else` of the block's own `if` cannot. */
function canFollow(block: Node, use: Node): boolean {
  for (let inner = block; inner.parent && !isFunction(inner); inner = inner.parent) {
    const { parent } = inner;
    if (
      parent.type === 'IfStatement' &&
      parent.consequent === inner &&
      parent.alternate &&
      contains(spanOf(parent.alternate), spanOf(use))
    )
      return false;
  }
  return use.range[0] >= block.range[1];
}

/** The innermost block that the new variable can live in. */
function homeFor(body: TSESTree.BlockStatement, uses: Reference[], needed: Reference[]): TSESTree.BlockStatement {
  let home = body;
  const path: Node[] = [];
  for (let node: Node = needed[0]!.identifier; node !== body; node = node.parent!) path.unshift(node);
  for (const node of path) {
    if (isFunction(node) || isInLoop(node)) break;
    const fits =
      needed.every((use) => holds(node, [use])) && !uses.some(({ identifier }) => canFollow(node, identifier));
    if (node.type === 'BlockStatement' && fits) home = node;
  }
  return home;
}

/**
 * Leaves a parameter as it came, and has a local variable take over from where it was first assigned. Best first:
 * `list = list || [];` and `if (!list) list = [];` become `const items = list || [];`, and else `let items = list;` goes above.
 */
export function copyParameter(file: FileContext, variable: Variable, newName: string): Edit[][] | Refusal {
  const { name, defs, references, scope } = variable;
  const [def] = defs;
  const owner = def?.type === 'CatchClause' ? def.node : def?.type === 'Parameter' && isFunction(def.node) && def.node;
  if (!owner)
    return refuse(
      'unsafe-edit',
      `${name} is not a parameter.`,
      'Name a parameter that is assigned to, or call rename_variable.',
    );
  const { body } = owner;
  if (body?.type !== 'BlockStatement')
    return refuse(
      'unsafe-edit',
      'The function has no block to declare a variable in.',
      'Call replace_function instead.',
    );

  const uses = references.filter((use) => holds(body, [use]));
  const writes = uses.filter((use) => use.isWrite());
  if (writes.length === 0)
    return refuse('unsafe-edit', `${name} is never assigned to.`, 'Name the parameter that the finding names.');

  // An inner function may run at any time, so it must see the new variable from the start.
  const closures = uses.filter(({ from }) => from.variableScope !== scope.variableScope);
  const home = homeFor(body, uses, [...writes, ...closures]);
  const statements = home.body.filter(
    (statement) => !(statement.type === 'ExpressionStatement' && statement.directive),
  );
  const isHoisted = statements.some(
    (statement) => statement.type === 'FunctionDeclaration' && holds(statement, closures),
  );
  const first = statements.find((statement) => holds(statement, [...writes, ...closures]))!;
  const usesFrom = (start: number): Edit[] =>
    renameOccurrences(
      uses.map(({ identifier }) => identifier).filter((use) => contains({ start, end: home.range[1] }, spanOf(use))),
      name,
      newName,
    );

  const top = isHoisted ? statements[0]! : first;
  const copy = [declareBefore(file, top, `let ${newName} = ${name}`), ...usesFrom(top.range[0])];
  // A `let` would take the type of its first value, which later assignments may not fit.
  const mayMerge =
    !holds(first, closures) &&
    writes.filter((write) => holds(first, [write])).length === 1 &&
    (writes.length === 1 || !file.source.isTyped);
  if (!mayMerge || (isHoisted && first !== top)) return [copy];

  const declared = `${writes.length === 1 ? 'const' : 'let'} ${newName}`;
  const assignment = first.type === 'ExpressionStatement' ? assignmentTo(first, name) : undefined;
  if (assignment?.operator === '=') return [[replace(assignment.left, declared), ...usesFrom(first.range[1])], copy];
  const value = valueAfter(file, first, name);
  const merged = `${declared} = ${value}${file.style.semicolon}`;
  return value && fitsOneLine(file, first.range[0], merged)
    ? [[replace(first, merged), ...usesFrom(first.range[1])], copy]
    : [copy];
}
