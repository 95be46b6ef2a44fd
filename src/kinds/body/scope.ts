import { targetsOf, type ChangeSet, type FileState, type Member } from '../../changes/change-set.js';
import type { FileChange } from '../../changes/edited-file.js';
import { closedFence, fenceAround, fenceOfFinding, type Bounds, type Fence } from '../../changes/fence.js';
import { CHANGES_NOTHING, LEAVES_FUNCTION } from '../../changes/refusals.js';
import type { Finding, TextFix } from '../../result/finding.js';
import type { Refusal } from '../../result/reasons.js';
import { editOfFixer } from '../../sources/findings.js';
import type { Span } from '../../syntax/ast.js';
import { applyEdits, narrow, shift, type Edit } from '../../syntax/edits.js';
import type { Change } from '../../syntax/function-change.js';
import type { Source } from '../../syntax/source.js';

function startOf({ start }: Span): Span {
  return { start, end: start };
}

/** Finds the finding for which ESLint offers an edit. */
function offersOf(
  text: string,
  findings: Finding[],
  fixesOf: (finding: Finding) => TextFix[],
): (edit: Edit) => Finding | undefined {
  const keyOf = ({ start, end, text: written }: Edit): string => `${start} ${end} ${written}`;
  const offers = new Map(
    findings.flatMap((finding) => fixesOf(finding).map((fix) => [keyOf(editOfFixer(text, fix)), finding] as const)),
  );
  return (edit) => offers.get(keyOf(edit));
}

/** Replacing `(a) => Boolean(a)` with `Boolean` is a change to the function around the callback. */
function fenceOfEdits(source: Source, reach: Span, edits: Edit[], bounds: Bounds): Fence {
  const fence = fenceAround(source, reach, bounds);
  if (fence.kind !== 'open' || fence.fn.node.parent.type !== 'CallExpression') return fence;
  const { fn } = fence;
  const written = applyEdits(
    source.slice(fn),
    edits.map((edit) => shift(edit, -fn.start)),
  );
  return /^[\w$.]+$/.test(written) ? fenceAround(source, { start: fn.start - 1, end: fn.end }, bounds) : fence;
}

/** Finds the one function that a change to a body may edit. */
export function checkScope(
  changeSet: ChangeSet,
  files: ReadonlyMap<string, FileState>,
  given: Bounds,
): Member | Refusal {
  const { source } = files.get([...changeSet.edits.keys()][0]!)!;
  const { target } = changeSet;
  if (changeSet.edits.size > 1) return LEAVES_FUNCTION;
  const { threshold } = given;
  // Only a fixed procedure may write code outside functions.
  const bounds = { threshold, moduleLevel: given.moduleLevel === true && changeSet.isMechanical };
  const edits = changeSet.edits
    .get(source.file)!
    .map((edit) => narrow(source.text, edit))
    .filter((edit) => edit.text || edit.start < edit.end);
  if (edits.length === 0) return CHANGES_NOTHING;

  const home = target && fenceOfFinding(source, target, bounds);
  if (home && home.kind !== 'open') return closedFence(home, threshold);

  const spans: Span[] = home ? [...edits, home.fn === source.topLevel ? startOf(target) : home.fn] : edits;
  const reach = { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
  const fence = fenceOfEdits(source, reach, edits, bounds);
  if (fence.kind !== 'open') return closedFence(fence, threshold);
  const { fn } = fence;
  const fixed = offersOf(source.text, targetsOf(changeSet), ({ fix }) => (fix ? [fix] : []));
  const suggested = offersOf(source.text, targetsOf(changeSet), ({ suggestions }) => suggestions);
  const marked = edits.map((edit) => ({ ...edit, fixer: fixed(edit) ?? suggested(edit) }));
  return { ...changeSet, edits: new Map([[source.file, marked]]), fn, isOwnFix: edits.every(fixed) };
}

/** Both versions of the function that a change of this kind edits. */
export function inFunction({ before, after }: FileChange): Change {
  return { before: { source: before.source, fn: before.fn! }, after: { source: after.source, fn: after.fn! } };
}
