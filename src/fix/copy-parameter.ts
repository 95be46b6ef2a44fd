import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import type { Edit } from '../judge/edits.js';
import { lineEndAt } from '../judge/file-style.js';
import type { FileState } from '../judge/proposal.js';
import { contains, isFunction, spanOf, type Node } from '../lint/ast.js';
import { indentAt, startsLine } from '../lint/lines.js';
import { isTypeScript } from '../lint/source.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { renameOccurrences } from './rename.js';

function assignmentTo(statement: Node, name: string): TSESTree.AssignmentExpression | undefined {
  const expression = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
  const isPlain = expression?.type === 'AssignmentExpression' && expression.operator === '=';
  return isPlain &&
    expression.left.type === 'Identifier' &&
    expression.left.name === name &&
    expression.range[0] === statement.range[0]
    ? expression
    : undefined;
}

/** A declaration on its own line, above the statement and the comments that belong to it. */
function declareBefore({ source, style }: FileState, statement: Node, declaration: string): Edit {
  const { text, program } = source;
  const previous = program.tokens.findLast(({ range }) => range[1] <= statement.range[0])!;
  const comment = program.comments.find(
    ({ range }) => range[0] >= previous.range[1] && range[1] <= statement.range[0] && startsLine(text, range[0]),
  );
  const start = (comment ?? statement).range[0];
  const after = startsLine(text, start) ? `${style.semicolon}${lineEndAt(text, start)}${indentAt(text, start)}` : '; ';
  return { start, end: start, text: declaration + after };
}

/**
 * Leaves a parameter as it came, and has a local variable take over from where it was first assigned.
 * `list = list || [];` becomes `const items = list || [];`. Any other first assignment gets `let items = list;` above it.
 */
export function copyParameter(state: FileState, variable: Variable, newName: string): Edit[] | Refusal {
  const {
    name,
    defs: [def],
    references,
    scope,
  } = variable;
  const body = def?.type === 'Parameter' && isFunction(def.node) ? def.node.body : undefined;
  if (!body)
    return refuse(
      'unsafe-edit',
      `${name} is not a parameter.`,
      'Name a parameter that is assigned to, or call rename_variable.',
    );
  if (body.type !== 'BlockStatement')
    return refuse(
      'unsafe-edit',
      'The function has no block to declare a variable in.',
      'Call replace_function instead.',
    );

  const uses = references.filter(({ identifier }) => contains(spanOf(body), spanOf(identifier)));
  const writes = uses.filter((use) => use.isWrite());
  if (writes.length === 0)
    return refuse('unsafe-edit', `${name} is never assigned to.`, 'Name the parameter that the finding names.');

  // An inner function may run at any time, so it must see the new variable from the start.
  const closures = uses.filter(({ from }) => from.variableScope !== scope);
  const statements = body.body.filter(
    (statement) => !(statement.type === 'ExpressionStatement' && statement.directive),
  );
  const holds = (statement: Node, among: typeof uses): boolean =>
    among.some(({ identifier }) => contains(spanOf(statement), spanOf(identifier)));
  const isHoisted = statements.some(
    (statement) => statement.type === 'FunctionDeclaration' && holds(statement, closures),
  );
  const first = statements.find((statement) => isHoisted || holds(statement, [...writes, ...closures]))!;
  const usesFrom = (offset: number): Edit[] =>
    renameOccurrences(
      uses.map(({ identifier }) => identifier).filter(({ range }) => range[0] >= offset),
      name,
      newName,
    );

  const assignment = holds(first, closures) ? undefined : assignmentTo(first, name);
  const inFirst = writes.filter((write) => holds(first, [write])).length;
  // A `let` would take the type of its first value, which later assignments may not fit.
  if (assignment && inFirst === 1 && (writes.length === 1 || !isTypeScript(state.source.file))) {
    return [
      { ...spanOf(assignment.left), text: `${writes.length === 1 ? 'const' : 'let'} ${newName}` },
      ...usesFrom(first.range[1]),
    ];
  }
  return [declareBefore(state, first, `let ${newName} = ${name}`), ...usesFrom(first.range[0])];
}
