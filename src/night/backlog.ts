import { rmSync } from 'node:fs';
import { z } from 'zod';
import type { ReportedFinding } from '../result/finding.js';
import { writeWhole } from '../system/files.js';
import { readStored } from '../system/stored.js';

const BATCH_SIZE = 25;
const Stored = z.object({ version: z.literal(1), resumeAt: z.string() });

/**
 * The files with older debt, handed out in batches. Findings that cannot be fixed take no room, so a night gets past
 * them by itself. But they take time, and fixes that fail the checks take room until they are dropped. A night that
 * was stopped by either records where the next one goes on.
 */
export class Backlog {
  private readonly files: string[];
  private taken = 0;

  constructor(
    files: string[],
    private readonly stateFile: string,
    private readonly isReadOnly = false,
  ) {
    const stored = files.length > 0 ? readStored(stateFile, Stored) : undefined;
    const first = Math.max(files.indexOf(stored?.resumeAt ?? ''), 0);
    this.files = [...files.slice(first), ...files.slice(0, first)];
  }

  /** Empty, once no file is left. */
  nextBatch(): string[] {
    const batch = this.files.slice(this.taken, this.taken + BATCH_SIZE);
    this.taken += batch.length;
    return batch;
  }

  /** For a night that ended with room to spare. `late` are the files that the time ran out on. */
  recordProgress(findings: ReportedFinding[], late: string[]): void {
    if (this.taken === 0 || this.isReadOnly) return;
    const waiting = findings.filter((finding) => finding.status === 'flagged' && finding.reason === 'over-limit');
    const unfinished = new Set([...late, ...waiting.map(({ file }) => file)]);
    // Never the first file again, which could stop every night.
    const resumeAt = this.files.find((file, index) => index > 0 && (index >= this.taken || unfinished.has(file)));
    if (resumeAt === undefined) rmSync(this.stateFile, { force: true });
    else writeWhole(this.stateFile, JSON.stringify({ version: 1, resumeAt }));
  }
}
