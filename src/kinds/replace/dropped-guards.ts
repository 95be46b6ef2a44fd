import type { Variable } from '@typescript-eslint/scope-manager';
import { isCast, removesCheck } from '../../evidence/doubted-types.js';
import { literalOf } from '../../evidence/names-and-literals.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { lastName, nodesIn, smallestNodeAround, type Node } from '../../syntax/ast.js';
import { editAround, shift } from '../../syntax/edits.js';
import type { Change } from '../../syntax/function-change.js';
import { variableOf } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { tokensIn } from '../../syntax/statements.js';
import { surplus } from '../../system/lists.js';

const GIVES_UNCHECKED = /^(parse|json|at|getItem)$/;

/** The code that a variable gets its values from. Returns `undefined` where the compiler cannot follow them. */
function sourcesOf({ defs: [definition], references }: Variable): Node[] | undefined {
  if (!definition) return [];
  if (
    definition.name.parent?.type === 'ArrayPattern' ||
    references.some(
      (use) =>
        use.isWrite() && !use.init && definition.type === 'Variable' && !/^For/.test(definition.parent.parent.type),
    )
  )
    return undefined;
  if (definition.type === 'FunctionName') return [definition.node];
  if (definition.type === 'Parameter')
    return definition.node.parent.type === 'CallExpression' ? [definition.node.parent.callee] : [];
  return references.flatMap((use) => use.writeExpr ?? []);
}

/** Whether a value may not be what its type says: it comes from an index, from parsed data or through a cast. */
function isUnchecked(source: Source, root: Node, seen = new Set<Variable>()): boolean {
  return nodesIn(root).some((node) => {
    if (node.type === 'MemberExpression') return node.computed && typeof literalOf(node.property) !== 'string';
    if (node.type === 'CallExpression') return GIVES_UNCHECKED.test(lastName(node.callee) ?? '');
    if (node.type === 'AwaitExpression')
      return node.argument.type === 'CallExpression' && Boolean(node.argument.typeArguments);
    const variable = node.type === 'Identifier' ? variableOf(source, node) : undefined;
    if (!variable || seen.has(variable)) return isCast(node) || node.type === 'TSNonNullExpression';
    seen.add(variable);
    return sourcesOf(variable)?.some((from) => isUnchecked(source, from, seen)) ?? true;
  });
}

/** A guard or a conversion that looks needless only because a type is wrong is doing its job. */
export function checkDroppedGuard(change: Change): Refusal | undefined {
  const { before, after } = change;
  const [was, is] = [before, after].map((version) => tokensIn(version.source, version.fn));
  const isOnlyRemoval = surplus(is!, was!).every((token) => /^[.(),;]$/.test(token));
  if (!isOnlyRemoval || !removesCheck(change)) return undefined;
  const { start, end } = shift(
    editAround(before.source.slice(before.fn), after.source.slice(after.fn)),
    before.fn.start,
  );
  return isUnchecked(before.source, smallestNodeAround(before.source.program, { start, end }))
    ? refuse(
        'changes-behaviour',
        'The edit drops a check of a value whose type may be wrong, as that of an element, of parsed data or of a cast may be.',
        'Correct the type, and keep the check.',
      )
    : undefined;
}
