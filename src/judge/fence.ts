import { contains, overlaps, type Span } from '../lint/ast.js';
import type { Finding } from '../lint/findings.js';
import { isEditable, type Measured, type MeasuredFunction } from '../lint/functions.js';
import type { Source } from '../lint/source.js';
import { refuse, type Refusal } from '../result/reasons.js';

export type Fence =
  { kind: 'open'; fn: MeasuredFunction } | { kind: 'module-level' } | { kind: 'too-complex'; by: Measured };

/** May this range of the text, as it is now, be edited? If so, in which function? */
export function fenceAround(source: Source, span: Span, threshold: number): Fence {
  const by = source.measured.findLast((measured) => measured.complexity >= threshold && contains(measured.whole, span));
  if (by) return { kind: 'too-complex', by };
  const fn = source.measuredAround(span).findLast(isEditable);
  return fn ? { kind: 'open', fn } : { kind: 'module-level' };
}

export function fenceOfFinding(source: Source, finding: Finding, threshold: number): Fence {
  const fence = fenceAround(source, { start: finding.start, end: finding.start + 1 }, threshold);
  if (fence.kind !== 'open') return fence;
  return finding.fn ? { kind: 'open', fn: finding.fn } : { kind: 'module-level' };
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
  was: MeasuredFunction,
  after: Source,
  is: MeasuredFunction,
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
