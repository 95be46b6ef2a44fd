import { isDeepStrictEqual } from 'node:util';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains, type Span } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';
import { isEditable } from '../syntax/functions.js';
import type { Source } from '../syntax/source.js';
import type { ChangeSet } from './change-set.js';
import { closedFence, type Bounds } from './fence.js';
import type { CompiledKind } from '../kinds/all-kinds.js';

/** Whether a kind of change may touch these parts of a file. */
export function checkSpans(source: Source, spans: Span[], kind: CompiledKind, bounds: Bounds): Refusal | undefined {
  const { threshold } = bounds;
  for (const span of spans) {
    const by = source.measured.findLast(
      ({ complexity, whole }) =>
        complexity >= threshold && span.start < whole.end && whole.start < Math.max(span.end, span.start + 1),
    );
    if (by && !kind.inComplexFunctions(bounds)) return closedFence({ kind: 'too-complex', by }, threshold);
    const isInFunction = source.measured.some((fn) => isEditable(fn) && contains(fn.whole, span));
    const isInScript = source.scripts.some((script) => contains(script, span));
    if (!isInScript || !(isInFunction || kind.outsideFunctions(bounds)))
      return closedFence({ kind: 'module-level' }, threshold);
  }
  return undefined;
}

export function notEditable(file: string): Refusal {
  return refuse(
    'unsafe-edit',
    `The edit needs a change to ${file}, which nightmend may not edit.`,
    'Leave this finding to a person.',
  );
}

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
export function conflict(a: ChangeSet, b: ChangeSet): boolean {
  return [...a.edits].some(([file, edits]) =>
    b.edits.get(file)?.some((other) => edits.some((edit) => collide(edit, other))),
  );
}
