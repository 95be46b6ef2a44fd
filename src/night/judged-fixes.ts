import { rmSync } from 'node:fs';
import { fromVersion1 } from '../draft/trailers.js';
import type { Redo } from '../result/fix.js';
import { readIfThere, writeWhole } from '../system/files.js';
import { parseJson } from '../system/json.js';

const VERSION = 2;

/**
 * The model's accepted fixes, from their verdict until they are pushed. They are the slow part of a night, so a run
 * that is stopped or cannot push leaves them for the next, which judges them again. A dry run has no file.
 */
export class JudgedFixes {
  fixes: Redo[];

  constructor(private readonly file: string | undefined) {
    const stored = parseJson((file && readIfThere(file)) ?? '') as { version?: number; fixes: Redo[] } | undefined;
    this.fixes =
      stored?.version === 1 ? stored.fixes.map(fromVersion1) : stored?.version === VERSION ? stored.fixes : [];
  }

  keep(fixes: readonly Redo[]): void {
    this.fixes = fixes.filter(({ by }) => by === 'model').map((fix) => ({ ...fix, resolved: undefined }));
    if (!this.file) return;
    if (this.fixes.length > 0) writeWhole(this.file, JSON.stringify({ version: VERSION, fixes: this.fixes }));
    else rmSync(this.file, { force: true });
  }
}
