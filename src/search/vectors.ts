import { existsSync, readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { Deadline } from '../system/deadline.js';
import { writeWhole } from '../system/files.js';

export type Embed = (texts: string[], signal?: AbortSignal) => Promise<number[][]>;

export interface Effort {
  deadline: Deadline;
  signal?: AbortSignal;
  progress(text: string): void;
}

const VERSION = 1;
const BATCH = 32;

function unit(values: number[]): Float32Array {
  const length = Math.hypot(...values) || 1;
  return Float32Array.from(values, (value) => value / length);
}

function load(file: string): Map<string, Float32Array> {
  try {
    const stored = existsSync(file)
      ? (deserialize(readFileSync(file)) as { version: number; vectors: Map<string, Float32Array> })
      : undefined;
    return stored?.version === VERSION ? stored.vectors : new Map();
  } catch {
    return new Map();
  }
}

/** One model's embeddings, by the hash of their text, so that only what changed is embedded again. */
export class Vectors {
  private readonly vectors: Map<string, Float32Array>;

  constructor(
    private readonly file: string,
    private readonly embed: Embed,
  ) {
    this.vectors = load(file);
  }

  /** Embeds what is missing, while there is time. Returns how many are still missing. */
  async fill(items: { hash: string; embedded(): string }[], { deadline, signal, progress }: Effort): Promise<number> {
    const missing = [
      ...new Map(items.filter(({ hash }) => !this.vectors.has(hash)).map((item) => [item.hash, item])).values(),
    ];
    let done = 0;
    try {
      for (; done < missing.length && !deadline.passed; done += BATCH) {
        progress(`embedding ${done} of ${missing.length} pieces`);
        const batch = missing.slice(done, done + BATCH);
        const made = await this.embed(
          batch.map((item) => item.embedded()),
          signal,
        );
        batch.forEach(({ hash }, index) => this.vectors.set(hash, unit(made[index]!)));
      }
    } finally {
      if (done > 0) this.save(new Set(items.map(({ hash }) => hash)));
    }
    return Math.max(missing.length - done, 0);
  }

  /** Some that are out of use stay, for the next switch of branch. */
  private save(inUse: Set<string>): void {
    const spare = [...this.vectors.keys()].filter((hash) => !inUse.has(hash));
    for (const hash of spare.slice(0, -inUse.size)) this.vectors.delete(hash);
    writeWhole(this.file, serialize({ version: VERSION, vectors: this.vectors }));
  }

  /** Best first. */
  async nearest<Item extends { hash: string }>(
    query: string,
    items: Item[],
    most: number,
    signal?: AbortSignal,
  ): Promise<Item[]> {
    const wanted = unit((await this.embed([query], signal))[0]!);
    const scored = items.map((item) => {
      const vector = this.vectors.get(item.hash)!;
      let score = 0;
      for (let index = 0; index < wanted.length; index += 1) score += wanted[index]! * vector[index]!;
      return { item, score };
    });
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, most)
      .map(({ item }) => item);
  }
}
