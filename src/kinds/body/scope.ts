import { editOfFixer } from '../../sources/findings.js';
import type { Finding, TextFix } from '../../result/finding.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import type { Span } from '../../syntax/ast.js';
import { applyEdits, narrow, shift, type Edit } from '../../syntax/edits.js';
import type { Source } from '../../syntax/source.js';
import { applyToCandidate, targetsOf, type Candidate } from '../../judge/candidate.js';
import type { ChangeSet, FileState } from '../../changes/change-set.js';
import { closedFence, fenceAround, fenceOfFinding, type Bounds, type Fence } from '../../changes/fence.js';
import { KINDS } from '../all-kinds.js';
import { CHANGES_NOTHING } from '../../changes/refusals.js';

export const LEAVES_FUNCTION = refuse(
  'unsafe-edit',
  'The edit reaches outside its function.',
  'Send that one function and nothing else.',
);

export function startOf({ start }: Span): Span {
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

/** Finds the one function that a change to a body may edit, and applies the edits to its text. */
export function checkScope({ source }: FileState, changeSet: ChangeSet, given: Bounds): Candidate | Refusal {
  const { target } = changeSet;
  if (changeSet.edits.size > 1) return LEAVES_FUNCTION;
  const { threshold } = given;
  // Only a fixed procedure may write code outside functions.
  const bounds = { threshold, moduleLevel: KINDS.body.outsideFunctions(given) && changeSet.isMechanical };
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
  const isOwnFix = edits.every(fixed);
  const candidate: Candidate = { changeSet, isOwnFix, fn, region: fn, text: source.slice(fn), untidy: [], fixers: [] };
  applyToCandidate(
    candidate,
    fn.start,
    edits.map((edit) => ({ ...edit, fixer: fixed(edit) ?? suggested(edit) })),
  );
  return candidate;
}
