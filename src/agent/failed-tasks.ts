import path from 'node:path';
import type { Home } from '../config/home.js';
import type { Refusal } from '../result/reasons.js';
import { readIfThere, writeWhole } from '../system/files.js';
import { parseJson } from '../system/json.js';

const MAX_KEPT = 5000;

/** What a model failed on, so that no later night pays for the same failure. A key covers the function's text and the model. */
export class FailedTasks {
  private readonly failures: Map<string, Refusal>;

  private readonly file: string;

  constructor(home: Home, cloneRoot: string) {
    this.file = path.join(home.cache, `failed-${path.basename(cloneRoot)}.json`);
    const stored = parseJson(readIfThere(this.file) ?? '') as
      { version?: number; failures: [string, Refusal][] } | undefined;
    this.failures = new Map(stored?.version === 1 ? stored.failures : []);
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
