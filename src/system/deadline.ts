import { awakeMs } from './awake-clock.js';

// A longer delay overflows Node's timers, which then fire at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

export function timerDelay(milliseconds: number): number {
  return Math.ceil(Math.min(Math.max(milliseconds, 1), MAX_TIMER_MS));
}

/** Time asleep does not count. */
export class Deadline {
  private readonly at: number;

  constructor(milliseconds: number) {
    this.at = awakeMs() + milliseconds;
  }

  get remainingMs(): number {
    return Math.max(0, this.at - awakeMs());
  }

  get passed(): boolean {
    return this.remainingMs === 0;
  }

  earlierBy(milliseconds: number): Deadline {
    return new Deadline(this.remainingMs - milliseconds);
  }

  within(milliseconds: number): Deadline {
    return new Deadline(Math.min(this.remainingMs, milliseconds));
  }

  signal(): AbortSignal {
    const abort = new AbortController();
    new AwakeTimer(() => abort.abort(new DOMException('The time ran out.', 'TimeoutError')), this.remainingMs);
    return abort.signal;
  }
}

/** A timeout that does not count time asleep. On macOS, a plain one fires on waking. It does not keep the process alive. */
export class AwakeTimer {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly onTimeout: () => void,
    milliseconds: number,
  ) {
    this.waitFor(new Deadline(milliseconds));
  }

  clear(): void {
    clearTimeout(this.timer);
  }

  private waitFor(deadline: Deadline): void {
    const onTime = (): void => (deadline.passed ? this.onTimeout() : this.waitFor(deadline));
    this.timer = setTimeout(onTime, timerDelay(deadline.remainingMs)).unref();
  }
}
