import { rmSync } from 'node:fs';
import { z } from 'zod';
import { fromVersion1 } from '../draft/records/trailers.js';
import type { ReportedFinding } from '../result/finding.js';
import type { Redo } from '../result/fix.js';
import type { Reason } from '../result/reasons.js';
import { writeWhole } from '../system/files.js';
import { readStored } from '../system/stored.js';

const VERSION = 2;
const MAX_KEPT = 1000;
const Stored = z.object({ version: z.literal([1, VERSION]), fixes: z.array(z.unknown()) });
/** What making a fix again needs. The judge sees to the rest. */
const Usable = z.object({
  ids: z.array(z.string()),
  file: z.string(),
  function: z.string(),
  tool: z.string(),
  before: z.string(),
  after: z.string(),
});
/** These say nothing against a fix. */
const POSTPONED: Reason[] = ['over-limit', 'draft-paused', 'model-unavailable'];

/**
 * The model's accepted fixes, from their verdict until they are pushed. They are the slow part of a night, so a run
 * that is stopped or cannot push leaves them for the next, which judges them again.
 */
export class JudgedFixes {
  fixes: Redo[];

  constructor(private readonly file: string) {
    const stored = readStored(file, Stored);
    const usable = (stored?.fixes.filter((fix) => Usable.safeParse(fix).success) ?? []) as Redo[];
    this.fixes = stored?.version === 1 ? usable.map(fromVersion1) : usable;
  }

  /** Adds tonight's. Earlier ones stay, since tonight may not have reached their files. */
  keep(fixes: readonly Redo[]): void {
    const fresh = fixes.filter(({ by }) => by === 'model').map((fix) => ({ ...fix, resolved: undefined }));
    const ids = new Set(fresh.flatMap((fix) => fix.ids));
    this.save([...this.fixes.filter((fix) => !fix.ids.some((id) => ids.has(id))), ...fresh]);
  }

  /** After a finished run, forgets the fixes whose findings it has fixed or refused. */
  settle(findings: ReportedFinding[]): void {
    const settled = findings.filter((finding) => finding.status !== 'flagged' || !POSTPONED.includes(finding.reason));
    const ids = new Set(settled.flatMap(({ id, anchor }) => [id, anchor]));
    this.save(this.fixes.filter((fix) => !fix.ids.some((id) => ids.has(id))));
  }

  private save(fixes: Redo[]): void {
    this.fixes = fixes.slice(-MAX_KEPT);
    if (fixes.length > 0) writeWhole(this.file, JSON.stringify({ version: VERSION, fixes: this.fixes }));
    else rmSync(this.file, { force: true });
  }
}
