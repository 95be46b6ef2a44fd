import type { Refusal } from '../result/reasons.js';
import { contains, type Span } from '../syntax/ast.js';
import { isEditable } from '../syntax/functions.js';
import type { Source } from '../syntax/source.js';
import { closedFence, type Bounds } from './fence.js';
import type { Kind } from './kind.js';

/** Where a kind of change may edit, beyond simple functions. */
export interface Reach {
  outsideFunctions(bounds: Bounds, source: Source, span: Span): boolean;
  inComplexFunctions(bounds: Bounds): boolean;
}

function checkReach(source: Source, spans: Span[], reach: Reach, bounds: Bounds): Refusal | undefined {
  const { threshold } = bounds;
  for (const span of spans) {
    const by = source.measured.findLast(
      ({ complexity, whole }) =>
        complexity >= threshold && span.start < whole.end && whole.start < Math.max(span.end, span.start + 1),
    );
    if (by && !reach.inComplexFunctions(bounds)) return closedFence({ kind: 'too-complex', by }, threshold);
    const isInFunction = source.measured.some((fn) => isEditable(fn) && contains(fn.whole, span));
    const isInScript = source.scripts.some((script) => contains(script, span));
    if (!isInScript || !(isInFunction || reach.outsideFunctions(bounds, source, span)))
      return closedFence({ kind: 'module-level' }, threshold);
  }
  return undefined;
}

/** The scope of a kind whose edits may lie in several functions and files. */
export function acrossFiles(reach: Reach): Pick<Kind, 'isInOneFunction' | 'checkSpans' | 'scope'> {
  return {
    isInOneFunction: false,
    checkSpans: (source, spans, bounds) => checkReach(source, spans, reach, bounds),
    scope: (changeSet, files, bounds) =>
      [...changeSet.edits]
        .map(([file, edits]) => checkReach(files.get(file)!.source, edits, reach, bounds))
        .find(Boolean) ?? changeSet,
  };
}
