import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import type { Checkout } from '../git/checkout.js';
import { repoKey } from '../git/repo-key.js';
import { causesOf } from '../report/causes.js';
import { waiting } from '../report/proposals.js';
import { StoredFlagged, toTasks, type TaskList, type TaskSource } from '../report/tasks.js';
import type { Proposal } from '../result/proposal.js';
import { quoteForShell } from '../system/command.js';
import { RunError } from '../system/errors.js';
import { isInside, readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';

/** A run's folder is named for the time at which it began. */
const RUN_FOLDER = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)-(\d{3}Z)$/;

/** Only what every released version has written. */
const Report = z.object({
  version: z.literal(1),
  repo: z.string(),
  dryRun: z.boolean(),
  scan: z.object({
    base: z.string(),
    commit: z.string(),
    scope: z.string(),
    files: z.number(),
    skipped: z.array(z.unknown()),
  }),
  findings: z.array(z.discriminatedUnion('status', [z.object({ status: z.literal('fixed') }), StoredFlagged])),
  proposals: z.array(z.custom<Proposal>((value) => Boolean((value as Proposal | null)?.example))).default([]),
  draft: z.object({ branch: z.string(), number: z.number().optional() }),
});
type Report = z.infer<typeof Report>;

/** Nothing, if the run failed or is still at work. */
function readReport(file: string, remedy: string): Report | RunError | undefined {
  const text = readIfThere(file);
  if (text === undefined) return undefined;
  const stored = parseJson(text) as { version?: unknown } | null | undefined;
  if (typeof stored?.version === 'number' && stored.version > 1)
    return new RunError('newer-report', `A newer nightmend wrote the report ${file}.`, 'Update nightmend.');
  return Report.safeParse(stored).data ?? new RunError('damaged-report', `The report ${file} is damaged.`, remedy);
}

function sourceOf(name: string, reportFolder: string, { dryRun, scan, findings, draft }: Report): TaskSource {
  return {
    time: name.replace(RUN_FOLDER, '$1:$2:$3.$4'),
    dryRun,
    ...scan,
    skipped: scan.skipped.length,
    fixed: findings.filter(({ status }) => status === 'fixed').length,
    draftBranch: draft.number === undefined ? undefined : draft.branch,
    reportFolder,
  };
}

/**
 * What the last run that linted something left in the checkout's folder. The folders of a monorepo may be swept one
 * by one, so each file's findings come from the last run on a folder that holds it.
 */
export function readTasks(home: Home, checkout: Checkout): TaskList {
  const reports = path.join(home.reports, repoKey(checkout));
  const names = existsSync(reports) ? readdirSync(reports).filter((name) => RUN_FOLDER.test(name)) : [];
  const remedy = `Run \`nightmend run ${quoteForShell(checkout.dir)} --dry-run --all\`, which needs no token.`;
  const runs: TaskSource[] = [];
  const flagged: StoredFlagged[][] = [];
  const proposals: Proposal[] = [];
  const notes = new Set<string>();
  const covered: string[] = [];
  const isCovered = (place: string): boolean => covered.some((folder) => isInside(folder, place));
  let passedOver: 'empty' | 'unfinished' | undefined;

  for (const name of names.sort().reverse()) {
    if (isCovered(checkout.dir)) break;
    const report = readReport(path.join(reports, name, 'report.json'), remedy);
    if (report instanceof RunError) {
      if (runs.length === 0) throw report;
      notes.add(`${report.message} Its findings are left out.`);
      continue;
    }
    if (
      report &&
      (isCovered(report.repo) || !(isInside(report.repo, checkout.dir) || isInside(checkout.dir, report.repo)))
    )
      continue;
    if (!report || report.scan.files === 0) {
      if (runs.length === 0) passedOver ??= report ? 'empty' : 'unfinished';
      continue;
    }
    const isWanted = ({ file }: StoredFlagged): boolean =>
      isInside(checkout.dir, path.join(checkout.root, file)) && !isCovered(path.join(checkout.root, file));
    flagged.push(report.findings.filter((finding) => finding.status === 'flagged').filter(isWanted));
    runs.push(sourceOf(name, path.join(reports, name), report));
    proposals.push(...waiting(report.proposals, Infinity));
    covered.push(report.repo);
  }

  const lastRun = `The last run ${passedOver === 'empty' ? 'had no file to lint' : 'failed or is still at work'}`;
  if (runs.length === 0)
    notes.add(`${passedOver ? lastRun : `There is no report of a night on ${checkout.dir} yet`}. ${remedy}`);
  else if (passedOver) notes.add(`${lastRun}, so this list comes from an earlier run.`);
  return {
    version: 1,
    repo: checkout.dir,
    runs,
    notes: [...notes],
    causes: causesOf(flagged.flat()),
    proposals,
    tasks: toTasks(flagged.flat()),
  };
}
