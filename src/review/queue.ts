import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { writeWhole } from '../system/files.js';
import { readStored } from '../system/stored.js';

export interface QueuedReview {
  dir: string;
  number: number;
  /** How often it was started. One that takes the process down must not be started for ever. */
  tries: number;
}

const Stored = z.object({
  version: z.literal(1),
  waiting: z.array(z.object({ dir: z.string(), number: z.number(), tries: z.number() })),
  /** The ids and body hashes of recent deliveries. */
  seen: z.array(z.string()).catch([]),
});

const MAX_SEEN = 2000;
const MAX_TRIES = 3;

/** Pull requests to review, one at a time. Every change is on disk before it is acted on. */
export class ReviewQueue {
  private readonly state: z.infer<typeof Stored>;
  private running: QueuedReview | undefined;
  private isDraining = false;

  /** `review` says whether it is done with one. If not, that one goes to the back after `pauseMs`. */
  constructor(
    private readonly file: string,
    private readonly review: (job: QueuedReview) => Promise<boolean>,
    private readonly pauseMs = 30_000,
  ) {
    this.state = readStored(file, Stored) ?? { version: 1, waiting: [], seen: [] };
  }

  private save(): void {
    writeWhole(this.file, JSON.stringify(this.state));
  }

  /** False for a delivery that has come before. A review that has not started covers every push until it does. */
  add(dir: string, number: number, marks: string[]): boolean {
    const { state } = this;
    if (marks.some((mark) => state.seen.includes(mark))) return false;
    const same = state.waiting.find((job) => job !== this.running && job.dir === dir && job.number === number);
    if (same) same.tries = 0;
    else state.waiting.push({ dir, number, tries: 0 });
    writeWhole(this.file, JSON.stringify({ ...state, seen: [...state.seen, ...marks].slice(-MAX_SEEN) }));
    state.seen = [...state.seen, ...marks].slice(-MAX_SEEN);
    return true;
  }

  async drain(): Promise<void> {
    if (this.isDraining) return;
    this.isDraining = true;
    const { waiting } = this.state;
    try {
      for (let job = waiting[0]; job; job = waiting[0]) {
        if (job.tries > 0 && this.running) await sleep(this.pauseMs);
        this.running = job;
        job.tries += 1;
        this.save();
        const isDone = job.tries > MAX_TRIES || (await this.review(job));
        waiting.shift();
        if (!isDone && job.tries < MAX_TRIES) waiting.push(job);
        this.save();
      }
    } finally {
      [this.isDraining, this.running] = [false, undefined];
    }
  }
}
