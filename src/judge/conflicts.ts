import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../changes/change-set.js';
import type { Edit } from '../syntax/edits.js';
import { functionsOverlap } from '../syntax/functions.js';

const importedModule = ({ text }: Edit): string | undefined => /^\s*import .* from (\S+)/.exec(text)?.[1];

function collide(a: Edit, b: Edit): boolean {
  if (a.start === a.end && b.start === b.end) {
    // Two new lines that import from one module are to become one. Names that join an import can stand side by side.
    if (importedModule(a) && importedModule(a) === importedModule(b)) return !isDeepStrictEqual(a, b);
    return (
      a.start === b.start &&
      !(importedModule(a) && importedModule(b)) &&
      !(a.text.startsWith(',') && b.text.startsWith(','))
    );
  }
  return a.start < Math.max(b.end, b.start + 1) && b.start < Math.max(a.end, a.start + 1);
}

/** Whether two change sets cannot be applied to the same text. */
export function conflict(a: Member, b: Member): boolean {
  return [...a.edits].some(([file, edits]) => {
    const others = b.edits.get(file);
    if (others && a.fn && b.fn) return functionsOverlap(a.fn.id, b.fn.id);
    return others?.some((other) => edits.some((edit) => collide(edit, other)));
  });
}
