import type { Limits } from '../config/schema.js';
import type { FindingId } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';

// With fewer lines than this to spare, looking for a fix that still fits costs more than it brings.
const MIN_USEFUL_LINES = 8;
const PARALLEL_ABOVE = 10_000;

export type Room = Readonly<Pick<LineBudget, 'room' | 'draftIsFull' | 'isAmple' | 'exhausted' | 'hasRejected'>>;

/** How many changed lines the night and the draft still have room for. */
export class LineBudget {
  private tonight = 0;
  /** Some fix did not fit. */
  hasRejected = false;

  constructor(
    private readonly limits: Pick<Limits, 'changedLinesPerNight' | 'changedLinesPerDraft'> = {
      changedLinesPerNight: Infinity,
      changedLinesPerDraft: Infinity,
    },
    private inDraft = 0,
  ) {}

  get room(): number {
    return Math.min(this.limits.changedLinesPerDraft - this.inDraft, this.limits.changedLinesPerNight - this.tonight);
  }

  /** It was the draft's limit, not the night's, that left no room. */
  get draftIsFull(): boolean {
    return (this.hasRejected || this.exhausted) && this.room === this.limits.changedLinesPerDraft - this.inDraft;
  }

  /** There is so much room that the order of the next files cannot decide which fixes fit. */
  get isAmple(): boolean {
    return this.room > PARALLEL_ABOVE;
  }

  get exhausted(): boolean {
    return this.room < (this.hasRejected ? MIN_USEFUL_LINES : 1);
  }

  /** A fix that the draft already had always fits. */
  check(lines: number, isInDraft = false): Refusal | undefined {
    if (isInDraft || lines <= this.room) return undefined;
    this.noteRejection();
    return refuse(
      'over-limit',
      'The fix does not fit within the limits on changed lines.',
      'Stop; a later night will make it.',
    );
  }

  noteRejection(): void {
    this.hasRejected = true;
  }

  /** A negative number gives lines back. */
  spend(lines: number, isInDraft = false): void {
    this.inDraft += lines;
    if (!isInDraft) this.tonight += lines;
  }
}

export interface FixOptions {
  deadline: Deadline;
  /** Limits the work to these findings. */
  only?: ReadonlySet<FindingId>;
  isInDraft?: boolean;
}

export const OUT_OF_ROOM = refuse('over-limit', "Tonight's limit was reached first.", 'A later night will fix it.');
