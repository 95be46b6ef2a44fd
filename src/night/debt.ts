import path from 'node:path';
import { mayEditComplexTypes } from '../changes/fence.js';
import { isDeclinedRule } from '../draft/declines/declined-rules.js';
import { readMarker, type DebtRecord } from '../draft/records/marker.js';
import type { RemoteDraft } from '../draft/records/remote-draft.js';
import { ruleFor } from '../recipes/all-rules.js';
import type { Finding, FlaggedFinding, ReportedFinding } from '../result/finding.js';
import type { Debt } from '../result/night.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { entriesOf, type SuppressionEntry, type SuppressionsFile } from '../sources/suppressions.js';
import { shortHash } from '../system/hash.js';
import { groupBy } from '../system/lists.js';
import { countComments, isCountedIn, type Counts } from './count-debt.js';

export const BACKLOG = 'scope: "backlog"';
const DAY_MS = 86_400_000;
/** How far back the trend looks. */
const TREND_DAYS = 30;

export interface DebtSources {
  request: SweepRequest;
  repo: Repo;
  draft: RemoteDraft;
  tracked: string[];
  /** As the night began, with the draft's earlier fixes in. */
  suppressions: SuppressionsFile[];
  /** The draft's last commit. */
  head: string;
  counts: Counts;
  swept: string[];
  findings: ReportedFinding[];
}

function total(entries: { count: number }[]): number {
  return entries.reduce((sum, { count }) => sum + count, 0);
}

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** Two configs may suppress the same findings, so the higher count stands. */
function suppressedIn(suppressions: SuppressionsFile[], isCounted: (file: string) => boolean): SuppressionEntry[] {
  const entries = suppressions.flatMap(entriesOf).filter(({ file }) => isCounted(file));
  const alike = groupBy(entries, ({ file, ruleId }) => `${file}\0${ruleId}`);
  return [...alike.values()].map((group) => group.reduce((a, b) => (b.count > a.count ? b : a)));
}

function countByRule({ counts: { now, onBase, fixed } }: DebtSources, unlinted: SuppressionEntry[]): Debt['rules'] {
  const rules = new Map<string, Debt['rules'][number]>();
  const add = (ruleId: string, before: number, after: number): void => {
    const counts = rules.get(ruleId) ?? { before: 0, after: 0 };
    rules.set(ruleId, { ruleId, before: counts.before + before, after: counts.after + after });
  };
  for (const [file, all] of now) {
    for (const { ruleId } of onBase.get(file) ?? all) add(ruleId, 1, 0);
    for (const { ruleId } of all) add(ruleId, 0, 1);
  }
  for (const { ruleId, file } of fixed) if (now.has(file)) add(ruleId, 0, -1);
  for (const { ruleId, count } of unlinted) add(ruleId, count, count);
  return [...rules.values()].sort((a, b) => b.before - a.before || a.ruleId.localeCompare(b.ruleId, 'en'));
}

function mayBeFixed({ ruleId, skipReason, fix }: Pick<Finding, 'ruleId' | 'skipReason' | 'fix'>): boolean {
  const { recipe, declarationRecipe, typeQuestion } = ruleFor(ruleId);
  const outsideFunctions = declarationRecipe ?? typeQuestion;
  return skipReason
    ? skipReason === 'module-level' && Boolean(outsideFunctions)
    : Boolean(fix ?? recipe ?? typeQuestion);
}

function reachOf({ request, repo: { settings }, draft, findings, counts, swept }: DebtSources): Debt['reach'] {
  const isWanted = ({ ruleId }: { ruleId: string }): boolean => !isDeclinedRule(draft.declines.rules, ruleId);
  const flagged = findings
    .filter((finding): finding is FlaggedFinding => finding.status === 'flagged')
    .filter(isWanted);
  const isScopeNarrow = settings.scope === 'changed' && !request.all && request.since === undefined;
  const chosen = new Set(swept);
  const older = [...counts.now]
    .flatMap(([file, found]) => (chosen.has(file) ? [] : found))
    .filter(isWanted)
    .filter(mayBeFixed);
  const typesInComplex = flagged.filter(
    ({ reason, ruleId }) => reason === 'too-complex' && ruleFor(ruleId).typeQuestion,
  );
  const atTopLevel = flagged.filter(({ reason, ruleId }) => {
    const { atTopLevel: hasRecipe, trusted } = ruleFor(ruleId);
    return reason === 'module-level' && (hasRecipe ?? trusted);
  });
  return [
    { setting: BACKLOG, findings: isScopeNarrow ? older.length : 0 },
    {
      setting: 'complexFunctions: "types"',
      findings: mayEditComplexTypes(settings) ? 0 : typesInComplex.length,
    },
    { setting: 'moduleLevel: true', findings: settings.moduleLevel === true ? 0 : atTopLevel.length },
  ]
    .filter((reach) => reach.findings > 0)
    .sort((a, b) => b.findings - a.findings);
}

/** What the suppressions files of a commit count. Nothing, if one of them is not there. */
async function suppressedAt(
  { repo, suppressions }: DebtSources,
  commit: string,
  isCounted: (file: string) => boolean,
): Promise<number | undefined> {
  const files: SuppressionsFile[] = [];
  for (const file of suppressions) {
    const text = await repo.clone.read(commit, file.name);
    if (text === undefined) return undefined;
    files.push({ ...file, text });
  }
  return total(suppressedIn(files, isCounted));
}

/** The debt, and the count that the pull request keeps for the trend of later nights. */
export async function measureDebt(sources: DebtSources): Promise<{ debt: Debt; record?: DebtRecord }> {
  const { repo, draft, suppressions } = sources;
  const { clone, checkout, baseCommit, settings } = repo;
  const folder = path.relative(checkout.root, checkout.dir);
  const code = new Set(sources.tracked.filter(isCountedIn(repo)));
  const isCounted = isCountedIn(repo);
  const suppressed = suppressedIn(suppressions, (file) => code.has(file));
  const unlinted = suppressed.filter(({ file }) => !sources.counts.now.has(file));
  const rules = countByRule(sources, unlinted);
  const [before = 0, after = 0] = (['before', 'after'] as const).map((when) =>
    total(rules.map((rule) => ({ count: rule[when] }))),
  );
  const isWhole = [...code].every((file) => sources.counts.now.has(file));
  const counted = isWhole ? 'repo' : suppressed.length > 0 ? 'suppressions' : 'swept-files';
  const reach = reachOf(sources);
  const debt: Debt = {
    before,
    after,
    counted,
    folder: folder || undefined,
    comments: await countComments(repo, sources.head, rules),
    rules,
    reach,
  };

  // Counts of different files or rules say nothing about each other.
  const isAllSuppressed = suppressed.length > 0 && (await suppressedAt(sources, baseCommit, isCounted)) === before;
  if (!isWhole && !isAllSuppressed) return { debt };
  const of = shortHash([folder, settings.include, settings.exclude, settings.rules, isWhole]);
  const monthAgo = Date.now() - TREND_DAYS * DAY_MS;
  const records = draft.pulls.flatMap(({ body }) => readMarker(body)?.debt ?? []).filter((old) => old.of === of);
  const recorded = records.findLast(({ date }) => date <= dayOf(monthAgo)) ?? records[0];
  const record = draft.marker?.debt?.of === of ? draft.marker.debt : { of, date: dayOf(Date.now()), count: before };

  const oldCommit =
    isAllSuppressed &&
    (await clone.git.line([
      'rev-list',
      '-1',
      '--first-parent',
      `--before=${new Date(monthAgo).toISOString()}`,
      baseCommit,
    ]));
  const oldCount = oldCommit ? await suppressedAt(sources, oldCommit, isCounted) : undefined;
  const trend =
    oldCount === undefined
      ? recorded && { date: recorded.date, count: recorded.count }
      : { date: dayOf(monthAgo), count: oldCount };
  return { debt: { ...debt, trend }, record };
}
