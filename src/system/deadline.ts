// A longer delay overflows Node's timers, which then fire at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

export function timerDelay(milliseconds: number): number {
  return Math.ceil(Math.min(Math.max(milliseconds, 1), MAX_TIMER_MS));
}

export class Deadline {
  private readonly at: number;

  constructor(milliseconds: number) {
    this.at = Date.now() + milliseconds;
  }

  get remainingMs(): number {
    return Math.max(0, this.at - Date.now());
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
    return AbortSignal.timeout(timerDelay(this.remainingMs));
  }
}
