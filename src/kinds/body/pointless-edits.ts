import { refuse, type Refusal } from '../../result/reasons.js';
import { nodesIn, type Node } from '../../syntax/ast.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { isPureCall } from '../../syntax/pure-calls.js';
import { variablesIn } from '../../syntax/scope.js';

function gainOf({ before, after }: Change, counts: (node: Node) => boolean): number {
  return nodesIn(after.fn.node).filter(counts).length - nodesIn(before.fn.node).filter(counts).length;
}

/** The plain local variables that nothing reads. A destructured name may be there for its position, or to be left out. */
function unusedLocals({ source, fn }: Version): string[] {
  return variablesIn(source, fn)
    .filter(({ defs: [definition], references }) => {
      const declarator = definition?.type === 'Variable' ? definition.node : undefined;
      const isPlain = declarator?.id.type === 'Identifier' && !/^For(In|Of)/.test(declarator.parent.parent.type);
      return isPlain && !declarator.parent.kind.includes('using') && !references.some((use) => use.isRead());
    })
    .map(({ name }) => name);
}

function hidesFailure(change: Change): Refusal | undefined {
  const isOptional = (node: Node): boolean =>
    (node.type === 'MemberExpression' || node.type === 'CallExpression') && node.optional;
  return gainOf(change, ({ type }) => type === 'TSNonNullExpression') < 0 && gainOf(change, isOptional) > 0
    ? refuse(
        'needs-decision',
        '`?.` in the place of `!` would hide a missing value, where the code now fails.',
        'Leave this finding to a person.',
      )
    : undefined;
}

function renamesUnused({ before, after }: Change): Refusal | undefined {
  const [was, is] = [unusedLocals(before), unusedLocals(after)];
  const isRenamed = is.some((name) => !was.includes(name)) && was.some((name) => !is.includes(name));
  return isRenamed
    ? refuse('unsafe-edit', 'The edit only renames a variable that nothing uses.', 'Delete the variable.')
    : undefined;
}

function leavesPureCall(change: Change): Refusal | undefined {
  const isBare = (node: Node): boolean => node.type === 'ExpressionStatement' && isPureCall(node.expression);
  return gainOf(change, isBare) > 0 && unusedLocals(change.after).length < unusedLocals(change.before).length
    ? refuse('unsafe-edit', 'The edit leaves a call that does nothing without its result.', 'Delete the call too.')
    : undefined;
}

/** Edits that quiet the linter and leave the code no better. */
export function checkPointless(change: Change): Refusal | undefined {
  return hidesFailure(change) ?? renamesUnused(change) ?? leavesPureCall(change);
}
