import type { Problem, TypeRules } from '../compiler/protocol.js';
import type { Fix } from '../result/fix.js';
import type { Refusal } from '../result/reasons.js';
import type { Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import type { Batch } from './batch.js';
import type { ChangeSet, FileState, Member } from './change-set.js';
import type { JudgeContext } from './context.js';
import type { FileChange } from './edited-file.js';
import type { Bounds } from './fence.js';

export type Guard = (change: FileChange, context: JudgeContext) => Refusal | undefined | Promise<Refusal | undefined>;

export type Grading = Pick<Fix, 'evidence' | 'restsOnTypes'>;

/** One grading for each member of a batch, unless there are problems. */
export interface Gradings {
  gradings: Grading[];
  problems: Problem[];
}

/** All that differs between kinds of change. */
export interface Kind {
  /** Commit trailers and reports store it. */
  name: string;
  /** What a fix of this kind does, as in "changes types". */
  title: string;
  /**
   * Each change lies in one function. Then its follow-on fixes come before its evidence, which is for that function's
   * final text; the fix can be reverted alone; and a tool's fix is remade by that tool. Else its commit is one unit.
   */
  isInOneFunction: boolean;
  /** Whether it may edit these parts of a file. */
  checkSpans(source: Source, spans: Span[], bounds: Bounds): Refusal | undefined;
  /** `files` holds every file that the change set edits. */
  scope(changeSet: ChangeSet, files: ReadonlyMap<string, FileState>, bounds: Bounds): Member | Refusal;
  /** They come on top of those that the judge has for every kind. */
  guards: Guard[];
  evidence(batch: Batch, context: JudgeContext): Promise<Gradings>;
  types: TypeRules;
}
