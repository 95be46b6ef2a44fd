import { mergedFixes } from '../draft/records/merged-fixes.js';
import { Engine } from '../engine/engine.js';
import { writeContents } from '../git/write-commits.js';
import { violationsAdded } from '../judge/policy.js';
import type { Finding } from '../result/finding.js';
import type { ModelUsage } from '../result/night.js';
import { isDebt } from '../result/silencing.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { isSweptBy } from '../setup/swept-files.js';
import { openToolchain, type Toolchain } from '../setup/toolchain.js';
import { withoutSecrets } from '../syntax/secrets-in-text.js';
import { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { groupBy } from '../system/lists.js';
import { whyLeftAlone } from '../workspace/left-alone.js';
import { addedComments, raisedCounts } from './added-debt.js';
import { readChangedFiles } from './changed-files.js';
import { gatherOpinions } from './opinions.js';
import type { CheckOutcome, Observations } from './result.js';
import { findingsAdded, functionsGrown, keyOfLine } from './what-is-new.js';

export interface Examination {
  request: SweepRequest;
  repo: Repo;
  head: string;
  /** Where the pull request left its base. */
  from: string;
  /** Why none of its code may run. The clone then stays at the base, and only texts are handed to the base's ESLint. */
  notRun: string | undefined;
  audit: Log;
}

export interface Examined extends Observations {
  model: ModelUsage;
  notes: string[];
}

async function runChecks({ checks }: Toolchain): Promise<CheckOutcome[]> {
  const outcomes = Object.entries(await checks.baseline());
  return Promise.all(
    outcomes.map(async ([command, { ok, summary }]) => ({
      command,
      passed: ok,
      summary: summary && (await withoutSecrets(summary)),
    })),
  );
}

/** Fixes for the added findings, through the night's judge and checks, as a patch on the head. */
async function offerFixes(
  { repo: { clone }, head }: Examination,
  { workspace }: Toolchain,
  engine: Engine,
  findings: Finding[],
  deadline: Deadline,
): Promise<string> {
  await engine.fixAndVerify({ findings, isExclusive: true, deadline });
  if (workspace.fixes.length === 0) return '';
  return clone.patch(head, (await writeContents(clone, head, [workspace.contents()]))[0]!.tree);
}

export async function examine(job: Examination): Promise<Examined> {
  const { request, repo, head, from, notRun, audit } = job;
  const { clone, settings } = repo;
  const { progress } = request;
  const deadline = new Deadline(settings.limits.minutes * 60_000);
  const { changed, deleted, skipped } = await readChangedFiles(clone, from, head);
  const isSwept = isSweptBy(settings, '');
  const code = changed.filter(({ file }) => isSwept(file));

  const commit = notRun ? repo.baseCommit : head;
  await clone.reset(commit);
  const toolchain = await openToolchain(request, repo, {
    commit,
    tracked: await clone.files(commit),
    files: changed.map(({ file }) => file),
  });
  const { workspace } = toolchain;
  const engine = new Engine(request, repo, toolchain, audit, { mergedFix: mergedFixes(repo) });
  const { models } = engine;
  try {
    const fresh: Finding[] = [];
    const removed: string[] = [];
    const gone = deleted.filter(({ file }) => isSwept(file));
    for (const change of gone)
      removed.push(...(await findingsAdded(toolchain, change, () => Promise.resolve(undefined))).removed);
    for (const change of code) {
      const { file, after } = change;
      progress('scan', file);
      const open = async (): Promise<string | undefined> =>
        notRun ? (whyLeftAlone(file, after) ?? workspace.take(file, after)) : workspace.open(file);
      const found = await findingsAdded(toolchain, change, open);
      fresh.push(...found.added.filter(isDebt));
      removed.push(...found.removed);
      if (found.why) skipped.push({ file, why: found.why.replaceAll(clone.root, '.') });
    }
    const moved = groupBy(removed, String);
    const added = fresh.filter(
      (finding) => !moved.get(keyOfLine(workspace.file(finding.file)!.original, finding))?.pop(),
    );
    const linted = code.filter(({ file }) => workspace.file(file));
    const violations = await Promise.all(
      changed.map(({ file, before, after }) => violationsAdded(clone.root, file, before, after, settings.policy)),
    );
    // Before any fix, so that the tools show the pull request as it is.
    const opinions = await gatherOpinions(models, linted, deadline.within(deadline.remainingMs / 2), progress);
    progress('checks', notRun ? 'not run' : toolchain.checks.commands.join(', '));
    const checks = notRun ? [] : await runChecks(toolchain);
    const patch = notRun ? '' : await offerFixes(job, toolchain, engine, added, deadline);
    return {
      findings: engine.report(added, notRun ? 'no-evidence' : undefined),
      comments: addedComments([...code, ...gone]),
      suppressions: raisedCounts([...changed, ...deleted], added),
      complex: linted.flatMap((change) => functionsGrown(change, settings.complexityThreshold)),
      violations: violations.flat().map(({ kind, file, line, what }) => ({ kind, file, line, what })),
      checks: checks.map((check) => ({ ...check, summary: check.summary?.replaceAll(clone.root, '.') })),
      patch,
      opinions,
      skipped,
      notRun,
      model: models.usage,
      notes: [
        ...toolchain.notes,
        ...toolchain.linters.notes,
        ...models.notes,
        ...(models.unavailable ? [`The review has no notes from a model. ${models.unavailable}`] : []),
      ],
    };
  } finally {
    await Promise.all([engine.close(), toolchain.close()]);
  }
}
