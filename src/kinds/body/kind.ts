import { closedFence, fenceAround } from '../../changes/fence.js';
import type { Kind } from '../../changes/kind.js';
import { byComparison } from './evidence.js';
import { checkRuntime } from './new-features.js';
import { checkScope, inFunction } from './scope.js';
import { checkBodyStatically } from './static-checks.js';

/** A change to the running code of one function, which must behave as before. */
export const BODY: Kind = {
  name: 'body',
  title: 'changes running code',
  isInOneFunction: true,
  checkSpans: (source, spans, bounds) =>
    spans
      .map((span) => fenceAround(source, span, bounds))
      .flatMap((fence) => (fence.kind === 'open' ? [] : closedFence(fence, bounds.threshold)))[0],
  scope: checkScope,
  guards: [
    (change) => checkBodyStatically(inFunction(change), change.member.isOwnFix),
    (change, { oldestRuntimeOf }) => checkRuntime(inFunction(change), oldestRuntimeOf?.(change.before.source.file)),
  ],
  evidence: byComparison,
  types: { needsProject: 'never', exports: 'same', policy: undefined },
};
