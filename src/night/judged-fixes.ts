import { rmSync } from 'node:fs';
import { z } from 'zod';
import { fromVersion1 } from '../draft/records/trailers.js';
import { KINDS } from '../kinds/all-kinds.js';
import type { ReportedFinding } from '../result/finding.js';
import type { EarlierFix } from '../result/fix.js';
import type { Reason } from '../result/reasons.js';
import { editsBetween } from '../syntax/edits.js';
import { writeWhole } from '../system/files.js';
import { readStored } from '../system/stored.js';

const VERSION = 3;
const MAX_KEPT = 1000;
const Stored = z.object({ version: z.literal([1, 2, VERSION]), fixes: z.array(z.unknown()) });
const Edits = z.array(z.object({ start: z.int(), end: z.int(), text: z.string() }));
/** What remaking a fix needs. The judge sees to the rest. */
const Usable = z.looseObject({
  findings: z.array(z.string()),
  file: z.string(),
  kind: z.enum(KINDS.map(({ name }) => name)),
  edits: z.record(z.string(), z.object({ function: z.string().optional(), before: z.string(), edits: Edits })),
});
/** Versions 1 and 2 kept a function's two texts, and version 1 no kind. */
const Older = z
  .looseObject({
    ids: z.array(z.string()),
    file: z.string(),
    function: z.string(),
    before: z.string().min(1),
    after: z.string(),
  })
  .transform(({ ids, before, after, ...fix }) => ({
    ...fromVersion1(fix),
    findings: ids,
    edits: { [fix.file]: { function: fix.function, before, edits: editsBetween(before, after) } },
  }));
/** These say nothing against a fix. */
const POSTPONED: Reason[] = ['over-limit', 'draft-paused', 'model-unavailable'];

/**
 * The model's accepted fixes, from their verdict until they are pushed. They are the slow part of a night, so a run
 * that is stopped or cannot push leaves them for the next, which judges them again.
 */
export class JudgedFixes {
  fixes: EarlierFix[];

  constructor(private readonly file: string) {
    const stored = readStored(file, Stored);
    const format = stored?.version === VERSION ? Usable : Older;
    this.fixes = (stored?.fixes.flatMap((fix) => format.safeParse(fix).data ?? []) ?? []) as unknown as EarlierFix[];
  }

  /** Adds tonight's. Earlier ones stay, since tonight may not have reached their files. */
  keep(fixes: readonly EarlierFix[]): void {
    const fresh = fixes.filter(({ by }) => by === 'model').map((fix) => ({ ...fix, resolved: undefined }));
    const ids = new Set(fresh.flatMap((fix) => fix.findings));
    this.save([...this.fixes.filter((fix) => !fix.findings.some((id) => ids.has(id))), ...fresh]);
  }

  /** After a finished run, forgets the fixes whose findings it has fixed or refused. */
  settle(findings: ReportedFinding[]): void {
    const settled = findings.filter((finding) => finding.status !== 'flagged' || !POSTPONED.includes(finding.reason));
    const ids = new Set(settled.flatMap(({ id, anchor }) => [id, anchor]));
    this.save(this.fixes.filter((fix) => !fix.findings.some((id) => ids.has(id))));
  }

  private save(fixes: EarlierFix[]): void {
    this.fixes = fixes.slice(-MAX_KEPT);
    if (fixes.length > 0) writeWhole(this.file, JSON.stringify({ version: VERSION, fixes: this.fixes }));
    else rmSync(this.file, { force: true });
  }
}
