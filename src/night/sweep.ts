import path from 'node:path';
import type { ExternalTools } from '../agent/other-servers.js';
import { resolveSettings } from '../config/settings.js';
import { commitFixes } from '../draft/commit/commits.js';
import { describe } from '../draft/text/description.js';
import { ensureTriage } from '../draft/ensure-triage.js';
import { prepareDraft } from '../draft/prepare.js';
import { bodyFor, carryOut, MOVED } from '../draft/publish.js';
import { isReady, readRemoteDraft } from '../draft/records/remote-draft.js';
import { staleNotes, warnOfStale } from '../draft/records/last-verdict.js';
import { contentsOf, earlierFixes, planWrites } from '../draft/writes.js';
import { readCheckout } from '../git/checkout.js';
import { replacingDamagedClone } from '../git/damaged-clone.js';
import { lastTag } from '../git/last-tag.js';
import { repoKey } from '../git/repo-key.js';
import type { Tool } from '../mcp/tool.js';
import { count } from '../report/text.js';
import type { DraftReport, NightResult } from '../result/night.js';
import { awakeMs } from '../system/awake-clock.js';
import { Deadline } from '../system/deadline.js';
import { RunError } from '../system/errors.js';
import { jsonLinesLog, writeWhole } from '../system/files.js';
import { tryLock } from '../system/lock.js';
import { mask } from '../system/secrets.js';
import { setTimeLimit, withTimeLimit } from '../system/time-limit.js';
import { readSuppressions } from '../sources/suppressions.js';
import { Backlog } from './backlog.js';
import { chooseFiles, filesOfDraft } from './choose-files.js';
import { measureDebt } from './debt.js';
import { JudgedFixes } from './judged-fixes.js';
import { markNew } from './new-findings.js';
import { resolveReconsidered, unknownNames } from './reconsider.js';
import type { FixResult } from './fix-files.js';
import { openRepo, type Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';

export interface Night {
  result: NightResult;
  patch: string;
}

interface Attempt {
  repo: Repo;
  deadline: Deadline;
  reportFolder: string;
  judged: JudgedFixes;
  externalTools: Tool[] | undefined;
}

const MAX_ATTEMPTS = 3;

function whyNothing({ scan, findings }: FixResult, scope: string): string {
  if (scan.files === 0)
    return scope.startsWith('changed') && !scope.includes('backlog')
      ? `no file that nightmend can lint has ${scope}; pass --all to sweep every file`
      : 'there is no file that nightmend can lint';
  return findings.length === 0
    ? 'ESLint found nothing; add "rules" to adopt stricter ones'
    : 'no finding could be fixed safely';
}

/** One night. If the draft changes under it, it writes nothing. */
async function runNight(
  request: SweepRequest,
  { repo, deadline, reportFolder, judged, externalTools }: Attempt,
): Promise<Night | typeof MOVED> {
  const { clone, forge, base, baseCommit, settings } = repo;
  const reconsidered = resolveReconsidered(request.reconsider ?? [], path.dirname(reportFolder));
  const draft = await readRemoteDraft(repo, reconsidered.ids);
  const merged = await prepareDraft(repo, draft, settings.limits.changedLinesPerDraft);
  const { rejudge } = await import('./rejudge.js');
  const prepared = await rejudge(request, repo, draft, merged, deadline);
  const tracked = await clone.files(prepared.commit);
  const choice = await chooseFiles(
    repo,
    request,
    { since: draft.since, files: filesOfDraft(draft, prepared) },
    tracked,
  );
  const { scope, since } = choice;
  const suppressions = readSuppressions(clone.root, tracked);
  const backlogFile = path.join(request.owner.home.cache, `backlog-${repoKey(repo.checkout)}.json`);

  const audit = jsonLinesLog(path.join(reportFolder, 'audit.jsonl'));
  const { fixFiles } = await import('./fix-files.js');
  const fixResult = await fixFiles({
    request,
    repo,
    draft,
    start: prepared,
    tracked,
    choice,
    backlog: new Backlog(choice.backlog, backlogFile),
    reconsidered: reconsidered.unresolved,
    deadline,
    audit,
    judged,
    externalTools,
  });
  const { start, groups, checks, model, scan, tried, linted } = fixResult;

  if (groups.length > 0) request.progress('commit', count(groups.flatMap(({ fixes }) => fixes).length, 'fix', 'fixes'));
  const committed = await commitFixes(repo, draft, start, groups, checks);
  const tag = await lastTag(clone, baseCommit);
  const findings = await markNew(clone, { tag, base: baseCommit, head: start.commit }, fixResult.findings);
  const earlier = earlierFixes(draft, start, committed);
  const { debt, record } = await measureDebt({
    request,
    repo,
    draft,
    tracked,
    suppressions,
    tried,
    linted,
    findings,
    earlier,
  });
  const flagged = findings.filter((finding) => finding.status === 'flagged');
  const ranOutOfRoom = Boolean(fixResult.draftIsFull) && flagged.some(({ reason }) => reason === 'over-limit');
  const outcome = {
    start,
    committed,
    flagged,
    checks,
    scanned: `${count(scan.files, 'file')} ${scope}`,
    tag,
    debt,
    debtRecord: record,
    since: fixResult.isUnfinished ? { ...since, ifFinished: since.ifUnfinished } : since,
    ranOutOfRoom,
    whyNothing: whyNothing(fixResult, scope),
  };
  const contents = contentsOf(repo, draft, outcome);
  const writes = planWrites(repo, draft, outcome, contents);
  // Kept before anything is sent, so that a refused push costs no work.
  writeWhole(path.join(reportFolder, 'fixes.patch'), committed.patch);
  writeWhole(
    path.join(reportFolder, 'report.md'),
    mask(`${describe(contents, { unticked: [], reticked: [] }, Infinity)}\n`),
  );

  const pull = forge && !request.dryRun ? await carryOut(repo, forge, draft, writes) : draft.open;
  if (pull === MOVED) return MOVED;
  if (forge && pull && !request.dryRun) await warnOfStale(forge, pull, start);
  const staysOurs = writes.action !== 'closed' && !(draft.open && isReady(draft.open, draft.marker));
  if (forge && pull && !request.dryRun && staysOurs)
    repo.notes.push(...(await ensureTriage(forge.triage(pull.number), settings.pullRequest, !draft.open)));
  if (start.plan.kind !== 'pause' && !request.noModel) judged.settle(findings);

  const { action, why, text } = writes;
  const report: DraftReport = {
    action,
    why,
    number: pull?.number,
    url: pull?.url,
    branch: draft.branch,
    commits: committed.count,
    title: text?.marker.title,
    body: text && bodyFor(text, false),
  };
  if (request.dryRun) Object.assign(report, { action: 'none', planned: action });
  else if (!forge)
    Object.assign(report, {
      action: 'none',
      why: why ?? 'the repo has no origin; the fixes are in fixes.patch, in the report',
    });
  const notes = [
    ...repo.notes,
    ...staleNotes(start),
    ...fixResult.notes,
    ...unknownNames(reconsidered, draft.declines.rules),
  ];
  if (writes.push?.keepAs)
    notes.push(`A person's commits on the old ${draft.branch} are kept on ${writes.push.keepAs}.`);
  const result: NightResult = {
    version: 1,
    repo: repo.checkout.dir,
    dryRun: request.dryRun ?? false,
    scan: { base, commit: baseCommit, scope, ...scan },
    findings,
    debt,
    checks,
    draft: report,
    model,
    notes,
    reportFolder,
  };
  writeWhole(path.join(reportFolder, 'report.json'), mask(JSON.stringify(result, null, 2)));
  return { result, patch: committed.patch };
}

async function sweepRepo(request: SweepRequest): Promise<Night> {
  const began = new Date();
  const beganAwake = awakeMs();
  const { home } = request.owner;
  const checkout = await readCheckout(request.dir);
  const cloneRoot = path.join(home.clones, repoKey(checkout));
  const reportFolder = path.join(home.reports, repoKey(checkout), began.toISOString().replace(/[:.]/g, '-'));
  const lock = await tryLock(cloneRoot);
  if (!lock) throw new RunError('busy', `Another run is sweeping ${checkout.root}.`, 'Wait for it to end.');

  let externalTools: ExternalTools | undefined;
  try {
    const settings = resolveSettings(request.owner, checkout);
    const { mcpServers, limits } = settings;
    setTimeLimit(limits.minutes);
    // A night without a sandbox stops here, also when it has no file to lint.
    (await import('../setup/toolchain.js')).openSandbox(request, { checkout, settings });
    if (Object.keys(mcpServers).length > 0)
      externalTools = await (
        await import('../agent/other-servers.js')
      ).connectExternalTools(mcpServers, request.owner.env, checkout.root);
    // A dry run that ends forgets its fixes, and must not forget those that a real run has yet to push.
    const judged = new JudgedFixes(
      path.join(home.cache, `judged-${request.dryRun ? 'dry-' : ''}${repoKey(checkout)}.json`),
    );
    const tryNight = async (): ReturnType<typeof runNight> => {
      // The judge's code loads while git works.
      const [repo] = await Promise.all([openRepo(request, checkout, cloneRoot), import('./fix-files.js')]);
      const deadline = new Deadline(repo.settings.limits.minutes * 60_000 - (awakeMs() - beganAwake));
      return runNight(request, {
        repo,
        deadline,
        reportFolder,
        judged,
        externalTools: externalTools?.tools,
      });
    };
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt += 1) {
      const night = await replacingDamagedClone(cloneRoot, request.progress, tryNight);
      if (night !== MOVED) return night;
      request.progress('draft', 'someone changed the draft meanwhile; starting again from their version');
    }
    throw new RunError(
      'draft-busy',
      `The draft changed ${MAX_ATTEMPTS} times while this run was at work, so nothing was written.`,
      'Run again when nobody is working on it.',
    );
  } finally {
    await externalTools?.close();
    lock.release();
  }
}

export function sweep(request: SweepRequest): Promise<Night> {
  return withTimeLimit(() => sweepRepo(request));
}
