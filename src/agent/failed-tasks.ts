import path from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import type { Refusal } from '../result/reasons.js';
import { writeWhole } from '../system/files.js';
import { readStored } from '../system/stored.js';

const MAX_KEPT = 5000;
const Failure = z.looseObject({ kind: z.string(), reason: z.string(), detail: z.string() });
const Stored = z.object({ version: z.literal(1), failures: z.array(z.tuple([z.string(), Failure])) });

/** What a model failed on, so that no later night pays for the same failure. A key covers the function's text and the model. */
export class FailedTasks {
  private readonly failures: Map<string, Refusal>;

  private readonly file: string;

  constructor(home: Home, cloneRoot: string) {
    this.file = path.join(home.cache, `failed-${path.basename(cloneRoot)}.json`);
    this.failures = new Map(readStored(this.file, Stored)?.failures as [string, Refusal][] | undefined);
  }

  get(key: string): Refusal | undefined {
    return this.failures.get(key);
  }

  keep(key: string, refusal: Refusal): void {
    this.failures.delete(key);
    this.failures.set(key, refusal);
    writeWhole(this.file, JSON.stringify({ version: 1, failures: [...this.failures].slice(-MAX_KEPT) }));
  }
}
