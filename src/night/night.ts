import path from 'node:path';
import { commitFixes } from '../draft/commit/commits.js';
import { openDraftContext } from '../draft/context.js';
import { ensureTriage } from '../draft/ensure-triage.js';
import { prepareDraft, type Start } from '../draft/prepare.js';
import { addWarning, bodyFor, carryOut, MOVED, type Writes } from '../draft/publish.js';
import { FileVersions } from '../draft/records/file-versions.js';
import { notJudgedWarning, readLastVerdict } from '../draft/records/last-verdict.js';
import { isReady, readRemoteDraft } from '../draft/records/remote-draft.js';
import { presentNames } from '../draft/revert/standing-changes.js';
import { warnOfStale, withdrawalNotes } from '../draft/stale-notices.js';
import { describe } from '../draft/text/description.js';
import { contentsOf, planWrites, type NightOutcome } from '../draft/writes.js';
import { lastTag } from '../git/last-tag.js';
import { repoKey } from '../git/repo-key.js';
import type { Tool } from '../mcp/tool.js';
import { waiting } from '../report/proposals.js';
import { count } from '../report/text.js';
import type { ReportedFinding } from '../result/finding.js';
import type { DraftReport, NightResult } from '../result/night.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { readSuppressions } from '../sources/suppressions.js';
import type { Deadline } from '../system/deadline.js';
import { jsonLinesLog, writeWhole } from '../system/files.js';
import { mask } from '../system/secrets.js';
import { Backlog } from './backlog.js';
import { chooseFiles, filesOfDraft, type Choice } from './choose-files.js';
import { BACKLOG, measureDebt } from './debt.js';
import { fixFiles, type FixResult } from './fix-files.js';
import type { Job } from './job.js';
import type { JudgedFixes } from './judged-fixes.js';
import { markNew } from './new-findings.js';
import { resolveReconsidered, unknownNames, unusedAcceptances, type Reconsidered } from './reconsider.js';

export interface Night {
  result: NightResult;
  patch: string;
}

export interface Attempt {
  repo: Repo;
  deadline: Deadline;
  reportFolder: string;
  judged: JudgedFixes;
  externalTools: Tool[] | undefined;
}

function whyNothing({ scan, findings, proposals }: FixResult, { scope, onlySince }: Choice): string {
  if (waiting(proposals).length > 0)
    return `nothing can be fixed unasked, and ${count(waiting(proposals, Infinity).length, 'proposal waits', 'proposals wait')} for a decision`;
  if (scan.files === 0)
    return onlySince === undefined
      ? 'there is no file that nightmend can lint'
      : `no file that nightmend can lint has ${scope}; pass --all to sweep every file`;
  return findings.length === 0
    ? `${scan.eslint?.includes('oxlint') ? 'the linter' : 'ESLint'} found nothing; add "rules" to adopt stricter ones`
    : 'no finding could be fixed safely';
}

/** Reads the draft, decides what to do with it, and picks the files. */
async function prepareNight(
  request: SweepRequest,
  attempt: Attempt,
  reconsidered: Reconsidered,
): Promise<{ job: Job; prepared: Start }> {
  const repo = await openDraftContext(attempt.repo, Boolean(attempt.repo.forge) && !request.dryRun);
  const { clone, baseCommit, settings } = repo;
  const draft = await readRemoteDraft(repo, reconsidered.ids, request);
  const prepared = await prepareDraft(repo, draft, settings.limits.changedLinesPerDraft);
  const tracked = await clone.files(prepared.commit);
  const head = { versions: new FileVersions(clone), head: prepared.commit, baseCommit, commits: draft.commits };
  const names = await presentNames(head, prepared.active);
  const files = [...filesOfDraft(draft, prepared), ...names.values()];
  const choice = await chooseFiles(repo, request, { since: draft.since, files }, tracked);
  const backlogFile = path.join(request.owner.home.cache, `backlog-${repoKey(repo.checkout)}.json`);
  const backlog = new Backlog(choice.backlog, backlogFile, request.dryRun);
  const audit = jsonLinesLog(path.join(attempt.reportFolder, 'audit.jsonl'));
  return {
    job: {
      ...attempt,
      request,
      repo,
      draft,
      tracked,
      choice,
      names,
      backlog,
      audit,
      reconsidered: reconsidered.unresolved,
    },
    prepared,
  };
}

/** Commits the fixes in the clone, and counts what is left. */
async function finishNight(job: Job, work: FixResult): Promise<{ outcome: NightOutcome; findings: ReportedFinding[] }> {
  const { request, repo, draft, choice } = job;
  const { start, groups, checks, scan, proposals } = work;
  if (groups.length > 0) request.progress('commit', count(groups.flatMap(({ fixes }) => fixes).length, 'fix', 'fixes'));
  const committed = await commitFixes(repo, draft, start, groups, checks);
  const tag = await lastTag(repo.clone, repo.baseCommit);
  const findings = await markNew(repo.clone, { tag, base: repo.baseCommit, head: start.commit }, work.findings);
  const suppressions = readSuppressions(repo.clone.root, job.tracked);
  const { debt, record } = await measureDebt({
    ...job,
    ...work,
    head: committed.head,
    suppressions,
    findings,
  });
  const flagged = findings.filter((finding) => finding.status === 'flagged');
  const older = debt.reach.find(({ setting }) => setting === BACKLOG);
  const outcome = {
    ...{ start, committed, flagged, proposals, checks, tag, debt, debtRecord: record },
    scanned: `${count(scan.files, 'file')} ${choice.scope}`,
    since: work.isUnfinished ? { ...choice.since, ifFinished: choice.since.ifUnfinished } : choice.since,
    ranOutOfRoom: Boolean(work.draftIsFull) && flagged.some(({ reason }) => reason === 'over-limit'),
    whyNothing: whyNothing(work, choice),
    hint: older && `older files hold ${count(older.findings, 'finding')} that may be fixable: set ${older.setting}`,
  };
  return { outcome, findings };
}

/** A night that cannot go on leaves the draft's fixes as they are. If the base has moved, the draft says that they were not judged. */
async function failNight({ request, repo, draft }: Job, { active }: Start, error: unknown): Promise<never> {
  const { forge, baseCommit } = repo;
  const isBehind = active.length > 0 && readLastVerdict(draft).base !== baseCommit;
  if (forge && draft.open && isBehind && !request.dryRun)
    await addWarning(forge, draft.open, `> ${notJudgedWarning(baseCommit, 'the night failed')}`).catch(() => undefined);
  throw error;
}

function reportOn(
  { draft }: Job,
  { action, why, text }: Writes,
  { committed }: NightOutcome,
  pull = draft.open,
): DraftReport {
  const [title, body] = [text?.marker.title, text && bodyFor(text, false)];
  return {
    action,
    why,
    number: pull?.number,
    url: pull?.url,
    branch: draft.branch,
    commits: committed.count,
    title,
    body,
  };
}

/** Writes to the remote. */
async function publish(job: Job, writes: Writes, outcome: NightOutcome): Promise<DraftReport | typeof MOVED> {
  const { repo, draft } = job;
  const { forge, notes, settings } = repo;
  if (!forge) {
    const why = writes.why ?? 'the repo has no origin; the fixes are in fixes.patch, in the report';
    return { ...reportOn(job, writes, outcome), action: 'none', why };
  }
  const pull = await carryOut(repo, forge, draft, writes);
  if (pull === MOVED) return MOVED;
  if (pull) await warnOfStale(forge, pull, outcome.start);
  const staysOurs = writes.action !== 'closed' && !(draft.open && isReady(draft.open, draft.marker));
  if (pull && staysOurs)
    notes.push(...(await ensureTriage(forge.triage(pull.number), settings.pullRequest, !draft.open)));
  return reportOn(job, writes, outcome, pull);
}

/** One night. If the draft changes under it, it writes nothing. */
export async function runNight(request: SweepRequest, attempt: Attempt): Promise<Night | typeof MOVED> {
  const { reportFolder, judged } = attempt;
  const reconsidered = resolveReconsidered(request.reconsider ?? [], path.dirname(reportFolder));
  const { job: planned, prepared } = await prepareNight(request, attempt, reconsidered);
  const work = await fixFiles(planned, prepared).catch((error: unknown) => failNight(planned, prepared, error));
  const job = { ...planned, draft: { ...planned.draft, declines: work.declines } };
  const { repo, draft } = job;
  const { outcome, findings } = await finishNight(job, work);
  const { start, committed, debt, checks } = outcome;
  const contents = contentsOf(repo, draft, outcome);
  const writes = planWrites(repo, draft, outcome, contents);
  // Kept before anything is sent, so that a refused push costs no work.
  writeWhole(path.join(reportFolder, 'fixes.patch'), committed.patch);
  writeWhole(
    path.join(reportFolder, 'report.md'),
    mask(`${describe(contents, { unticked: [], reticked: [] }, Infinity)}\n`),
  );

  const report = request.dryRun
    ? { ...reportOn(job, writes, outcome), action: 'none' as const, planned: writes.action }
    : await publish(job, writes, outcome);
  if (report === MOVED) return MOVED;

  if (start.plan.kind !== 'pause' && !request.noModel) judged.settle(findings);
  const notes = [
    ...repo.notes,
    ...withdrawalNotes(start, committed.fixes),
    ...work.notes,
    ...unknownNames(reconsidered, draft.declines.rules),
    ...unusedAcceptances(draft.declines.acceptances, work.proposals, report),
  ];
  if (writes.push?.keepAs)
    notes.push(`A person's commits on the old ${draft.branch} are kept on ${writes.push.keepAs}.`);
  const scan = { base: repo.base, commit: repo.baseCommit, scope: job.choice.scope, ...work.scan };
  const dryRun = request.dryRun ?? false;
  const result: NightResult = {
    version: 1,
    repo: repo.checkout.dir,
    dryRun,
    scan,
    findings,
    proposals: work.proposals,
    debt,
    checks,
    draft: report,
    model: work.model,
    notes,
    reportFolder,
  };
  writeWhole(path.join(reportFolder, 'report.json'), mask(JSON.stringify(result, null, 2)));
  return { result, patch: committed.patch };
}
