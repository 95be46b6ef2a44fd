import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains, overlaps, type Span } from '../syntax/ast.js';
import { isEditable, type Measured, type MeasuredFunction } from '../syntax/functions.js';
import type { Source } from '../syntax/source.js';

export type Fence =
  { kind: 'open'; fn: MeasuredFunction } | { kind: 'module-level' } | { kind: 'too-complex'; by: Measured };

export interface Bounds {
  threshold: number;
  /** What may be edited outside functions: nothing, types and imports, or any code. */
  moduleLevel?: boolean | 'types-and-imports';
  /** What may be edited in a complex function: nothing, its types, or also what an accepted proposal edits. */
  complexFunctions?: 'keep' | 'types' | 'accepted';
}

export function mayEditComplexTypes({ complexFunctions = 'keep' }: Pick<Bounds, 'complexFunctions'>): boolean {
  return complexFunctions !== 'keep';
}

/** The bounds of a change that is made under a proposal. */
export function boundsOfProposals(bounds: Bounds): Bounds {
  return bounds.complexFunctions === 'accepted' ? { ...bounds, threshold: Infinity } : bounds;
}

function outsideFunctions(source: Source, span: Span, { moduleLevel }: Bounds): Fence {
  return moduleLevel === true && source.scripts.some((script) => contains(script, span))
    ? { kind: 'open', fn: source.topLevel }
    : { kind: 'module-level' };
}

/** May this range of the text, as it is now, be edited? If so, in which function? */
export function fenceAround(source: Source, span: Span, bounds: Bounds): Fence {
  const by = source.measured.findLast(
    ({ complexity, whole }) => complexity >= bounds.threshold && contains(whole, span),
  );
  if (by) return { kind: 'too-complex', by };
  const fn = source.measuredAround(span).findLast(isEditable);
  return fn ? { kind: 'open', fn } : outsideFunctions(source, span, bounds);
}

export function fenceOfFinding(source: Source, finding: Finding, bounds: Bounds): Fence {
  const { start } = finding;
  const fn = source.functionOf(finding);
  const fence = fenceAround(source, { start, end: Math.min(start + 1, source.text.length) }, bounds);
  if (fence.kind !== 'open') return fence;
  return fn ? { kind: 'open', fn } : outsideFunctions(source, { start, end: start }, bounds);
}

export function closedFence(fence: Exclude<Fence, { kind: 'open' }>, threshold: number): Refusal {
  if (fence.kind === 'module-level')
    return refuse('module-level', 'The edit reaches outside any function.', 'Leave this finding to a person.');
  const { name, complexity } = fence.by;
  return refuse(
    'too-complex',
    `${name} has complexity ${complexity}; only functions below ${threshold} are edited.`,
    'Leave this finding to a person.',
  );
}

/** Refuses an edit that changed a byte of a complex function inside its own, or that made a function complex. */
export function checkComplexity(
  before: Source,
  was: Span,
  after: Source,
  is: Span,
  threshold: number,
): Refusal | undefined {
  const complexIn = (source: Source, fn: Span): Measured[] =>
    source.measured.filter((measured) => measured.complexity >= threshold && overlaps(measured, fn));
  const kept = complexIn(after, is);
  for (const by of complexIn(before, was)) {
    const index = kept.findIndex((measured) => after.slice(measured.whole) === before.slice(by.whole));
    if (index < 0) return closedFence({ kind: 'too-complex', by }, threshold);
    kept.splice(index, 1);
  }
  const [grown] = kept;
  if (!grown) return undefined;
  const detail = `The edit would raise the complexity of ${grown.name} to ${grown.complexity}, and it must stay below ${threshold}.`;
  return refuse('unsafe-edit', detail, 'Fix it without adding conditions.');
}
