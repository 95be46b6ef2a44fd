import { crc32 } from 'node:zlib';
import { writeWhole } from './files.js';
import { shortHash } from './hash.js';
import { parseJson } from './json.js';
import { buildId } from './own-package.js';
import { readStoredText } from './stored.js';

const KEY_LENGTH = 32;
const MAX_CHARACTERS = 80_000_000;

function headerOf(body: string): string {
  return `nightmend-memo 2 ${buildId()} ${crc32(body)}\n`;
}

/**
 * Results of slow, repeatable work. A key must hold everything that its result depends on, but for nightmend's own code:
 * a file that another build wrote, or whose checksum is wrong, counts as empty. Values stay JSON until they are asked for.
 */
export class DiskCache {
  /** The longest unused first. */
  private readonly entries = new Map<string, string>();
  private characters = 0;
  private changed = false;

  constructor(private readonly file?: string) {
    const text = file ? readStoredText(file) : '';
    const body = text.slice(text.indexOf('\n') + 1);
    if (text && text.startsWith(headerOf(body)))
      for (const line of body.split('\n')) this.keep(line.slice(0, KEY_LENGTH), line.slice(KEY_LENGTH));
  }

  private keep(id: string, json: string): void {
    this.characters += json.length - (this.entries.get(id)?.length ?? 0);
    this.entries.delete(id);
    this.entries.set(id, json);
    if (this.characters <= MAX_CHARACTERS) return;
    for (const [oldest, { length }] of this.entries) {
      this.entries.delete(oldest);
      if ((this.characters -= length) <= MAX_CHARACTERS * 0.9) return;
    }
  }

  /** The place of one key: what it holds, if anything, and how to fill it. */
  at<Value>(...key: unknown[]): { known: Value | undefined; keep(value: Value): Value } {
    const id = shortHash(key, KEY_LENGTH);
    const json = this.entries.get(id);
    if (json !== undefined) this.keep(id, json);
    return {
      known: json === undefined ? undefined : (parseJson(json) as Value | undefined),
      keep: (value) => {
        this.changed = true;
        this.keep(id, JSON.stringify(value));
        return value;
      },
    };
  }

  save(): void {
    if (!this.file || !this.changed) return;
    const body = Array.from(this.entries, ([id, json]) => id + json).join('\n');
    writeWhole(this.file, headerOf(body) + body);
    this.changed = false;
  }
}
