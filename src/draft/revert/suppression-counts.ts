import type { Finding } from '../../result/finding.js';
import {
  entriesOf,
  holdsCounts,
  locateSuppressions,
  mayBeSuppressionsFile,
  withCounts,
  type SuppressionEntry,
  type SuppressionsFile,
} from '../../sources/suppressions.js';
import { groupBy } from '../../system/lists.js';
import type { FileVersions } from '../records/file-versions.js';
import { idsOf, type ActiveFix } from '../records/trailers.js';
import type { DraftHead } from './draft-head.js';

/** An entry whose count went down, or that was deleted. */
export interface LoweredEntry extends Pick<SuppressionEntry, 'file' | 'ruleId'> {
  /** As it was before. */
  suppressions: SuppressionsFile;
  by: number;
}

function entryKey({ file, ruleId }: Pick<SuppressionEntry, 'file' | 'ruleId'>): string {
  return `${file}\0${ruleId}`;
}

function countsIn(suppressions: SuppressionsFile, text = '{}'): Map<string, number> {
  return new Map(entriesOf({ ...suppressions, text }).map((entry) => [entryKey(entry), entry.count]));
}

async function loweredBetween(versions: FileVersions, from: string, to: string): Promise<LoweredEntry[]> {
  const { clone } = versions;
  const lowered: LoweredEntry[] = [];
  for (const name of (await clone.changedFiles(from, to)).filter(mayBeSuppressionsFile)) {
    const [before, after] = await Promise.all([versions.text(from, name), versions.text(to, name)]);
    const suppressions = before && after && locateSuppressions(name, before, new Set(await clone.files(from)));
    if (!suppressions) continue;
    const left = countsIn(suppressions, after);
    for (const { count, ...entry } of entriesOf(suppressions)) {
      const by = count - (left.get(entryKey(entry)) ?? 0);
      if (by > 0) lowered.push({ ...entry, suppressions, by });
    }
  }
  return lowered;
}

/** The entries that the draft has lowered, less those that a person lowered in a commit of their own. */
export async function loweredByDraft(
  { versions, baseCommit, commits }: DraftHead,
  tip: string,
): Promise<LoweredEntry[]> {
  const { clone } = versions;
  if (!(await clone.files(baseCommit)).some(mayBeSuppressionsFile)) return [];
  const lowered = await loweredBetween(versions, (await clone.mergeBase(tip, baseCommit)) ?? baseCommit, tip);
  if (lowered.length === 0) return [];
  const theirs = new Set<string>();
  for (const { sha } of commits.filter(({ fixes, hasOneParent }) => !fixes && hasOneParent))
    for (const entry of await loweredBetween(versions, `${sha}^`, sha)) theirs.add(entryKey(entry));
  return lowered.filter((entry) => !theirs.has(entryKey(entry)));
}

/**
 * The new text of each suppressions file in which `countFor` changes one of these entries.
 * A count is never raised above the base branch's, so the draft suppresses nothing new.
 */
export async function adjustCounts(
  { versions, head, baseCommit }: Omit<DraftHead, 'commits'>,
  entries: LoweredEntry[],
  countFor: (entry: LoweredEntry, current: number) => number,
): Promise<Map<string, string>> {
  const contents = new Map<string, string>();
  for (const [name, group] of groupBy(entries, (entry) => entry.suppressions.name)) {
    const { suppressions } = group[0]!;
    const [text, baseText] = await Promise.all([versions.text(head, name), versions.text(baseCommit, name)]);
    if (text === undefined) continue;
    const [counts, onBase] = [countsIn(suppressions, text), countsIn(suppressions, baseText)];
    const changes = group.map((entry) => {
      const key = entryKey(entry);
      const current = counts.get(key) ?? 0;
      const count = Math.min(countFor(entry, current), Math.max(current, onBase.get(key) ?? 0));
      counts.set(key, count);
      return { ...entry, count };
    });
    const adjusted = withCounts({ ...suppressions, text }, changes, baseText);
    if (adjusted !== text) contents.set(name, adjusted);
  }
  return contents;
}

/**
 * Gives back what the commits of these fixes took off the counts. Where only some of a commit's fixes go, this is an
 * estimate, which the night corrects once it has linted the files.
 */
export async function restoreCounts(draft: DraftHead, withdrawn: ActiveFix[]): Promise<Map<string, string>> {
  const entries: LoweredEntry[] = [];
  for (const [sha, fixes] of groupBy(withdrawn, ({ commit }) => commit)) {
    const isWhole = draft.commits.find((commit) => commit.sha === sha)?.fixes?.length === fixes.length;
    for (const entry of await loweredBetween(draft.versions, `${sha}^`, sha)) {
      const own = idsOf(fixes.filter((fix) => entryKey(fix) === entryKey(entry))).length;
      entries.push({ ...entry, by: isWhole ? entry.by : Math.min(entry.by, own) });
    }
  }
  return adjustCounts(draft, entries, ({ by }, current) => current + by);
}

/** The base's suppressions files, with the draft's changes to each count. Nothing, if any other file conflicts. */
export async function mergeCounts(
  { versions, head, baseCommit }: Omit<DraftHead, 'commits'>,
  conflicts: string[],
): Promise<Map<string, string> | undefined> {
  const { clone } = versions;
  const fork = conflicts.every(mayBeSuppressionsFile) && (await clone.mergeBase(head, baseCommit));
  if (!fork) return undefined;
  const merged = new Map<string, string>();
  for (const name of conflicts) {
    const texts = await Promise.all([fork, head, baseCommit].map((commit) => versions.text(commit, name)));
    const [old = '', ours = '', theirs = ''] = texts;
    const suppressions = locateSuppressions(name, old, new Set(await clone.files(fork)));
    if (!suppressions || ![old, ours, theirs].every(holdsCounts)) return undefined;
    const [atFork, inDraft, onBase] = [
      countsIn(suppressions, old),
      countsIn(suppressions, ours),
      countsIn(suppressions, theirs),
    ];
    const entries = [old, ours]
      .flatMap((text) => entriesOf({ ...suppressions, text }))
      .map((entry) => {
        const key = entryKey(entry);
        const change = (inDraft.get(key) ?? 0) - (atFork.get(key) ?? 0);
        return { ...entry, count: Math.max((onBase.get(key) ?? 0) + change, 0) };
      });
    merged.set(name, withCounts({ ...suppressions, text: theirs }, entries));
  }
  return merged;
}

/** The entries that count these findings. */
export function entriesFor(all: SuppressionsFile[], findings: Finding[]): LoweredEntry[] {
  const keys = new Set(findings.map(entryKey));
  return all.flatMap((suppressions) =>
    entriesOf(suppressions).flatMap((entry) => (keys.has(entryKey(entry)) ? { ...entry, suppressions, by: 0 } : [])),
  );
}
