import { byEmittedCode } from '../../changes/emitted-evidence.js';
import { mayEditComplexTypes } from '../../changes/fence.js';
import {
  keepsComments,
  keepsDirectives,
  keepsFrame,
  keepsModifiers,
  writesHonestTypes,
} from '../../changes/file-guards.js';
import { acrossFiles } from '../../changes/file-scope.js';
import type { Kind } from '../../changes/kind.js';

/** A change to nothing but types. */
export const TYPES: Kind = {
  name: 'types',
  title: 'changes types',
  ...acrossFiles({
    outsideFunctions: ({ moduleLevel }) => Boolean(moduleLevel),
    inComplexFunctions: mayEditComplexTypes,
  }),
  guards: [keepsFrame, keepsDirectives, keepsComments, keepsModifiers, writesHonestTypes],
  evidence: byEmittedCode({}),
  types: { needsProject: 'always', exports: 'may-narrow', policy: 'kinds/types/in-compiler/assess.js' },
};
