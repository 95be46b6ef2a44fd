import { byEmittedCode } from '../../changes/emitted-evidence.js';
import { keepsComments, keepsDirectives, keepsFrame, writesHonestTypes } from '../../changes/file-guards.js';
import { acrossFiles } from '../../changes/file-scope.js';
import type { Kind } from '../../changes/kind.js';

/** The removal of a needless `async`. */
export const ASYNC: Kind = {
  name: 'async',
  title: 'drops async',
  ...acrossFiles({ outsideFunctions: () => false, inComplexFunctions: () => false }),
  guards: [keepsFrame, keepsDirectives, keepsComments, writesHonestTypes],
  evidence: byEmittedCode({ ignoresAsync: true }),
  types: { needsProject: 'always', exports: 'may-lose-promises', policy: 'kinds/async/in-compiler/assess.js' },
};
