import { isSvelte } from '../../frameworks/file-types.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { spanOf, type Node } from '../../syntax/ast.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { outerReferences } from '../../syntax/scope.js';
import { surplus, unique } from '../../system/lists.js';

const LEAVE = 'Leave this finding to a person.';

/** What is assigned to, if an assignment starts at this name: `cart.items` in `cart.items = []`. */
function assignedAt(name: Node): Node | undefined {
  let target = name;
  while (target.parent?.type === 'MemberExpression' && target.parent.object === target) target = target.parent;
  const { parent } = target;
  const isAssigned =
    parent?.type === 'UpdateExpression' || (parent?.type === 'AssignmentExpression' && parent.left === target);
  return isAssigned ? target : undefined;
}

/** Svelte redraws after an assignment, reruns `$:` by the names in it, and rewrites stores and runes where they stand. */
function reactiveTextIn({ source, fn }: Version): string[] {
  const textOf = (node: Node): string => source.slice(spanOf(node)).replace(/\s+/g, '');
  const references = outerReferences(source, fn);
  const assignments = references.flatMap((reference) => {
    const target = reference.isWrite() ? reference.identifier : assignedAt(reference.identifier);
    return target ? `the assignment to ${textOf(target)}` : [];
  });
  const storesAndRunes = references
    .map(({ identifier }) => identifier)
    .filter(({ name }) => name.startsWith('$'))
    .map(({ name, parent }) => (parent.type === 'CallExpression' ? textOf(parent.parent) : name));
  const declared = references.filter(({ resolved }) => resolved?.defs.length).map(({ identifier }) => identifier.name);
  return [...assignments, ...storesAndRunes, ...unique(declared)];
}

/** A Svelte component's script is compiled, and its markup can use and assign to every top-level name. */
export function checkSvelte({ before, after }: Change): Refusal | undefined {
  if (!isSvelte(before.source.file)) return undefined;
  if (before.fn === before.source.topLevel)
    return refuse('module-level', 'In a Svelte component, only functions are edited.', LEAVE);
  const [was, is] = [reactiveTextIn(before), reactiveTextIn(after)];
  const [text] = [...surplus(was, is), ...surplus(is, was)];
  return text === undefined
    ? undefined
    : refuse('changes-behaviour', `Svelte's compiler acts on ${text.slice(0, 80)}, and the edit changes that.`, LEAVE);
}
