import { unique } from '../system/lists.js';
import { listedFixes, readBoxes } from './boxes.js';
import type { Marker } from './marker.js';
import { idsOf, activeFixes, type DraftCommit } from './trailers.js';

/** One of our pull requests, with what its body and its commits say. */
export interface DraftRecord {
  body: string;
  marker: Marker | undefined;
  commits: DraftCommit[];
}

export interface Declines {
  /** Findings whose fix must not be proposed. */
  declined: Set<string>;
  /** The part of those that the markers of earlier pull requests already hold. */
  onRecord: Set<string>;
  restored: Set<string>;
  /** Allowed again, and not yet fixed again. */
  pendingRedo: Set<string>;
  /** The findings of each fix that was proposed, oldest first. */
  changeSets: string[][];
}

/** What a person declined in a pull request, by its boxes or by dropping commits. */
function declinedIn({ body, marker, commits }: DraftRecord, knowsCommits: boolean): string[] {
  const active = new Set(idsOf(activeFixes(commits)));
  // A run that was killed after its push left the marker listing fixes that it had itself withdrawn.
  const withdrawn = new Set(
    commits.filter(({ round = 0 }) => round > (marker?.round ?? 0)).flatMap((commit) => commit.withdrawn ?? []),
  );
  const dropped = knowsCommits ? (marker?.proposed ?? []).filter((id) => !active.has(id) && !withdrawn.has(id)) : [];
  return [...(marker?.declined ?? []), ...readBoxes(body).unticked, ...dropped];
}

function changeSetsOf({ body, marker, commits }: DraftRecord): string[][] {
  const committed = commits.flatMap(({ fixes = [] }) => fixes.map(({ ids }) => ids));
  return [...committed, ...(marker?.changeSets ?? []), ...listedFixes(body)];
}

/** These findings, and the others that the latest change set of each resolved. */
function withSiblings(changeSets: string[][], ids: string[]): string[] {
  return ids.flatMap((id) => changeSets.findLast((changeSet) => changeSet.includes(id)) ?? id);
}

/** Takes back the refusal of these findings. A change set is allowed as a whole, or it could not be made again. */
export function allowAgain(declines: Declines, ids: string[], hasOpenDraft: boolean): void {
  const { declined, onRecord, restored, pendingRedo, changeSets } = declines;
  const asked = ids.filter((id) => declined.has(id));
  for (const id of withSiblings(changeSets, asked)) {
    if (!declined.delete(id)) continue;
    if (onRecord.delete(id)) restored.add(id);
    if (hasOpenDraft) pendingRedo.add(id);
  }
}

/** The change sets of several findings that these belong to, for the marker to keep. */
export function changeSetsAmong({ changeSets }: Declines, ids: string[]): string[][] {
  const byId = new Map(changeSets.flatMap((changeSet) => changeSet.map((id) => [id, changeSet] as const)));
  return unique(ids.map((id) => byId.get(id) ?? [])).filter((changeSet) => changeSet.length > 1);
}

/**
 * What people have declined, from every pull request so far. All that a closed one proposed is declined.
 * So is all that a merged one did: if one of its findings is there again, somebody reverted the fix.
 */
export function collectDeclines(ended: DraftRecord[], open: DraftRecord | undefined, reconsider: string[]): Declines {
  const onRecord = new Set<string>();
  const declined = new Set<string>();
  const changeSets: string[][] = [];
  for (const record of ended) {
    const { body, marker, commits } = record;
    changeSets.push(...changeSetsOf(record));
    const reticked = withSiblings(changeSets, readBoxes(body).reticked);
    for (const id of [...(marker?.restored ?? []), ...reticked]) for (const ids of [onRecord, declined]) ids.delete(id);
    const listed = [
      ...declinedIn(record, false).filter((id) => !reticked.includes(id)),
      ...(marker?.closedByUs ? [] : (marker?.proposed ?? [])),
    ];
    const committed = marker?.closedByUs ? [] : idsOf(activeFixes(commits));
    for (const id of [...listed, ...committed]) declined.add(id);
    // Commits are read again every night only where the marker cannot do without them.
    for (const id of !marker || marker.partial ? [...listed, ...committed] : listed) onRecord.add(id);
  }

  const restored = new Set(open?.marker?.restored);
  for (const id of restored) for (const ids of [onRecord, declined]) ids.delete(id);
  for (const id of open ? declinedIn(open, true) : []) declined.add(id);

  if (open) changeSets.push(...changeSetsOf(open));

  const declines = { declined, onRecord, restored, changeSets, pendingRedo: new Set(open?.marker?.owed) };
  const asked = [...readBoxes(open?.body ?? '').reticked, ...(reconsider.includes('all') ? declined : reconsider)];
  allowAgain(declines, asked, open !== undefined);
  return declines;
}
