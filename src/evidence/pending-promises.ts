import { hashText } from './random.js';
import type { Realm } from './realm.js';
import type { Trace } from './trace.js';

/** The outside's promises. Each stays pending until the code can do nothing but wait, which shows what was awaited when. */
export class PendingPromises {
  private readonly waiting: { path: string; rank: number; settle(): void }[] = [];

  constructor(
    private readonly realm: Realm,
    private readonly trace: Trace,
    private readonly seed: number,
  ) {}

  /** `outcome` returns the value, or throws the reason. */
  promise(path: string, outcome: () => unknown): Promise<unknown> {
    const promise = new this.realm.global.Promise((resolve, reject) => {
      const settle = (): void => {
        try {
          resolve(outcome());
        } catch (error) {
          reject(error);
        }
      };
      this.waiting.push({ path, rank: hashText(path, this.seed), settle });
    });
    return this.trace.named(path, promise);
  }

  /** Settles one, in an order that the seed decides. Says whether there was any. */
  settleNext(): boolean {
    const next = this.waiting.sort((a, b) => a.rank - b.rank).pop();
    if (next) this.trace.log(`sees ${next.path} settle`);
    next?.settle();
    return next !== undefined;
  }
}
