import type { Member } from '../../changes/change-set.js';
import { contains } from '../../syntax/ast.js';
import { applyEdits, type Edit } from '../../syntax/edits.js';
import type { Change } from '../../syntax/function-change.js';
import { tryParse, type Source } from '../../syntax/source.js';

const known = new WeakMap<Member, Map<Source, Change | Error>>();

function isolate(source: Source, edits: Edit[]): Change | Error {
  const after = tryParse(source.file, applyEdits(source.text, edits));
  if (after instanceof Error) return after;
  const inFunctions = edits.filter((edit) => source.functions.some(({ whole }) => contains(whole, edit)));
  const fn = source.functions.findLast(
    ({ id, whole }) =>
      inFunctions.length > 0 && inFunctions.every((edit) => contains(whole, edit)) && after.functionById(id),
  );
  return {
    before: { source, fn: fn ?? source.topLevel },
    after: { source: after, fn: fn ? after.functionById(fn.id)! : after.topLevel },
  };
}

/** The function around one change set's edits, with those edits alone. A batch may hold others in the same function. */
export function alone(member: Member, source: Source): Change | Error {
  const own = known.get(member) ?? known.set(member, new Map()).get(member)!;
  return own.get(source) ?? own.set(source, isolate(source, member.edits.get(source.file)!)).get(source)!;
}
