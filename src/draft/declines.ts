import { readBoxes } from './boxes.js';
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

/**
 * What people have declined, from every pull request so far. All that a closed one proposed is declined.
 * So is all that a merged one did: if one of its findings is there again, somebody reverted the fix.
 */
export function collectDeclines(ended: DraftRecord[], open: DraftRecord | undefined, reconsider: string[]): Declines {
  const onRecord = new Set<string>();
  const declined = new Set<string>();
  for (const record of ended) {
    const { body, marker, commits } = record;
    const { reticked } = readBoxes(body);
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

  const asked = [
    ...readBoxes(open?.body ?? '').reticked,
    ...(reconsider.includes('all') ? declined : reconsider),
  ].filter((id) => declined.has(id));
  for (const id of asked) {
    if (onRecord.delete(id)) restored.add(id);
    declined.delete(id);
  }
  return {
    declined,
    onRecord,
    restored,
    pendingRedo: new Set([...(open?.marker?.owed ?? []), ...(open ? asked : [])]),
  };
}
