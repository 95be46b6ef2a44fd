import { byEmittedCode } from '../../changes/emitted-evidence.js';
import { dropsOnlyProse, keepsDirectives, keepsFrame, writesHonestTypes } from '../../changes/file-guards.js';
import { acrossFiles } from '../../changes/file-scope.js';
import type { Kind } from '../../changes/kind.js';

/** A change to imports, or the removal of a declaration that nothing uses. */
export const IMPORTS: Kind = {
  name: 'imports',
  title: 'changes imports',
  ...acrossFiles({ outsideFunctions: ({ moduleLevel }) => Boolean(moduleLevel), inComplexFunctions: () => false }),
  // The comment above an unused declaration goes with it.
  guards: [keepsFrame, keepsDirectives, dropsOnlyProse, writesHonestTypes],
  evidence: byEmittedCode({ dropsUnusedCode: true }),
  // JavaScript has no types that could need an import.
  types: { needsProject: 'for-typed-files', exports: 'untouched', policy: undefined },
};
