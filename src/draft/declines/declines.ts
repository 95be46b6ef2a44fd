import { kindOf } from '../../kinds/all-kinds.js';
import type { Key } from '../../result/fix-labels.js';
import type { FixRecord, Place } from '../../result/fix.js';
import { isAccepted, NONE_ACCEPTED, type Acceptances } from '../../result/proposal.js';
import { unique } from '../../system/lists.js';
import { MAX_IDS } from '../records/marker.js';
import { activeFixes, idsOf } from '../records/trailers.js';
import { listedFixes, readBoxes, readProposalBoxes } from '../text/boxes.js';
import { deflatePlaces, type DeclineRecord } from './decline-record.js';
import { collectRules, isDeclinedRule, rulesToRecord, type DeclinedRules, type RulesInPull } from './declined-rules.js';
import type { DraftRecord } from './draft-record.js';

/** All of these but the rules go by keys, which finding-keys.ts ties to tonight's findings. */
export interface Declines {
  /** Findings whose fix must not be proposed. */
  readonly declined: ReadonlySet<Key>;
  /** The part of those that the markers of earlier pull requests already hold. */
  readonly onRecord: ReadonlySet<Key>;
  /** The part of those whose fix to a function was merged as nightmend wrote it. */
  readonly merged: ReadonlySet<Key>;
  readonly restored: ReadonlySet<Key>;
  /** Allowed again, and not yet fixed again. */
  readonly toRemake: ReadonlySet<Key>;
  /** The findings of each fix that was proposed, oldest first. */
  readonly changeSets: readonly Key[][];
  /** Every key that a pull request has used, so that no other finding gets it. */
  readonly keys: ReadonlySet<Key>;
  readonly places: ReadonlyMap<Key, Place>;
  /** Declined before places were recorded, and given one since. */
  readonly placedLate: ReadonlySet<Key>;
  readonly rules: DeclinedRules;
  readonly acceptances: Acceptances;
  /** Whether any pull request has recorded an acceptance, so that an empty list has to be recorded too. */
  readonly hadAcceptances: boolean;
}

/** Whether a person declined this fix: by itself, with its whole rule, or by taking back its proposal. */
export function isDeclinedFix(
  { declined, rules, acceptances }: Declines,
  { ids, ruleId, proposal }: FixRecord,
): boolean {
  return (
    isDeclinedRule(rules, ruleId) ||
    ids.some((id) => declined.has(id)) ||
    (proposal !== undefined && !isAccepted(acceptances, proposal))
  );
}

/** Half of the body is left for people, and an id takes 8 characters. */
const MAX_MARKER_CHARACTERS = MAX_IDS * 8;

function declinesOf({ marker, copy }: DraftRecord): Partial<DeclineRecord> {
  return marker ?? copy ?? {};
}

/** Later records come later, so that a key has its newest place. */
function placesOf(record: DraftRecord): [Key, Place][] {
  const committed = record.commits.flatMap(({ fixes = [] }) => fixes.map(({ places }) => places));
  return [declinesOf(record).places, ...committed].flatMap((places) => Object.entries(places ?? {}) as [Key, Place][]);
}

/** What a person declined in a pull request, by its boxes or by dropping commits. */
function declinedIn(record: DraftRecord, knowsCommits: boolean): Key[] {
  const { body, marker, commits } = record;
  const active = new Set(idsOf(activeFixes(commits)));
  // A run that was killed after its push left the marker listing fixes that it had itself withdrawn.
  const withdrawn = new Set(
    commits.filter(({ round = 0 }) => round > (marker?.round ?? 0)).flatMap((commit) => commit.withdrawn ?? []),
  );
  const dropped = knowsCommits ? (marker?.proposed ?? []).filter((id) => !active.has(id) && !withdrawn.has(id)) : [];
  return [...(declinesOf(record).declined ?? []), ...readBoxes(body).unticked, ...dropped];
}

function mergedAsWritten(record: DraftRecord): Key[] {
  const { isMerged, commits } = record;
  if (!isMerged || !commits.every(({ isOurs }) => isOurs)) return [];
  const declined = new Set(declinedIn(record, false));
  return idsOf(activeFixes(commits).filter((fix) => kindOf(fix).isInOneFunction)).filter((id) => !declined.has(id));
}

function changeSetsOf(record: DraftRecord): Key[][] {
  const committed = record.commits.flatMap(({ fixes = [] }) => fixes.map(({ ids }) => ids));
  return [...committed, ...(declinesOf(record).changeSets ?? []), ...listedFixes(record.body)];
}

/** These findings, and the others that the latest change set of each resolved. */
function withSiblings(changeSets: readonly Key[][], ids: Key[]): Key[] {
  return ids.flatMap((id) => changeSets.findLast((changeSet) => changeSet.includes(id)) ?? id);
}

/** Takes back the decline of these findings. A change set is allowed as a whole, or it could not be remade. */
export function allowAgain(declines: Declines, ids: Key[], hasOpenDraft: boolean): Declines {
  const { declined, onRecord, restored, toRemake, changeSets } = declines;
  const allowed = withSiblings(
    changeSets,
    ids.filter((id) => declined.has(id)),
  ).filter((id) => declined.has(id));
  if (allowed.length === 0) return declines;
  const without = (keys: ReadonlySet<Key>): Set<Key> => new Set([...keys].filter((key) => !allowed.includes(key)));
  return {
    ...declines,
    declined: without(declined),
    onRecord: without(onRecord),
    restored: new Set([...restored, ...allowed.filter((id) => onRecord.has(id))]),
    toRemake: new Set([...toRemake, ...(hasOpenDraft ? allowed : [])]),
  };
}

export function withDeclined(declines: Declines, fixes: FixRecord[]): Declines {
  const changeSets = [...declines.changeSets, ...fixes.map(({ ids }) => ids)];
  return { ...declines, declined: new Set([...declines.declined, ...idsOf(fixes)]), changeSets };
}

export function keysOf(places: DeclineRecord['places']): Key[] {
  return Object.keys(places ?? {}) as Key[];
}

/** The change sets of several findings that these belong to, for the marker to keep. */
function changeSetsAmong({ changeSets }: Declines, ids: Key[]): Key[][] {
  const byId = new Map(changeSets.flatMap((changeSet) => changeSet.map((id) => [id, changeSet] as const)));
  return unique(ids.map((id) => byId.get(id) ?? [])).filter((changeSet) => changeSet.length > 1);
}

/** The places of these keys, unless they would not fit in a marker beside this many ids. */
export function placesFor({ places }: Declines, keys: Key[], idCount: number): DeclineRecord['places'] {
  const chosen = Object.fromEntries(keys.flatMap((key) => (places.has(key) ? [[key, places.get(key)!]] : [])));
  return deflatePlaces(chosen).length + idCount * 8 <= MAX_MARKER_CHARACTERS ? chosen : undefined;
}

/** What the open pull request has to record. */
export function declinesToRecord(declines: Declines): DeclineRecord {
  const declined = [...declines.declined].filter((id) => !declines.onRecord.has(id));
  const { recorded } = declines.acceptances;
  const changeSets = changeSetsAmong(declines, declined);
  // Without them, each finding of a change set has to be ticked.
  const keepsChangeSets = changeSets.length > 0 && declined.length + changeSets.flat().length <= MAX_IDS / 2;
  const idCount = declined.length + (keepsChangeSets ? changeSets.flat().length : 0);
  return {
    declined,
    changeSets: keepsChangeSets ? changeSets : undefined,
    restored: [...declines.restored],
    places: placesFor(declines, [...declined, ...declines.placedLate], idCount),
    ...rulesToRecord(declines.rules),
    accepted: declines.hadAcceptances || recorded.length > 0 ? [...recorded] : undefined,
  };
}

/**
 * What people have declined, from every pull request so far. All that a closed one proposed is declined.
 * So is all that a merged one did: if a finding is back in the place of its fix, somebody reverted the fix.
 */
export function collectDeclines(
  ended: DraftRecord[],
  open: DraftRecord | undefined,
  reconsider: string[],
  acceptances = NONE_ACCEPTED,
): Declines {
  const onRecord = new Set<Key>();
  const declined = new Set<Key>();
  const changeSets: Key[][] = [];
  for (const record of ended) {
    const { body, marker, commits } = record;
    changeSets.push(...changeSetsOf(record));
    const reticked = withSiblings(changeSets, readBoxes(body).reticked);
    for (const id of [...(declinesOf(record).restored ?? []), ...reticked])
      for (const ids of [onRecord, declined]) ids.delete(id);
    const listed = [
      ...declinedIn(record, false).filter((id) => !reticked.includes(id)),
      ...(marker?.closedByUs ? [] : (marker?.proposed ?? [])),
    ];
    const committed = marker?.closedByUs ? [] : idsOf(activeFixes(commits));
    for (const id of [...listed, ...committed]) declined.add(id);
    // Commits are read again every night only where the marker cannot do without them.
    for (const id of !marker || marker.partial ? [...listed, ...committed] : listed) onRecord.add(id);
  }

  const restored = new Set(open && declinesOf(open).restored);
  for (const id of restored) for (const ids of [onRecord, declined]) ids.delete(id);
  for (const id of open ? declinedIn(open, true) : []) declined.add(id);

  if (open) changeSets.push(...changeSetsOf(open));

  const records = open ? [...ended, open] : ended;
  const places = new Map(records.flatMap(placesOf));
  const listed = records.flatMap(({ marker }) => marker?.proposed ?? []);
  const keys = new Set([...listed, ...declined, ...restored, ...changeSets.flat(), ...places.keys()]);
  const placedLate = new Set(keysOf(open && declinesOf(open).places).filter((key) => onRecord.has(key)));
  const toRemake = new Set(open?.marker?.owed);
  const inPull = (record: DraftRecord): RulesInPull => ({ body: record.body, record: declinesOf(record) });
  const rules = collectRules(ended.map(inPull), open && inPull(open), reconsider);
  // An earlier pull request's fix may have been made again since, and declined.
  const merged = new Set(open ? [] : ended.slice(-1).flatMap(mergedAsWritten));
  const declines = {
    rules,
    declined,
    onRecord,
    merged,
    restored,
    changeSets,
    toRemake,
    keys,
    places,
    placedLate,
    acceptances,
    hadAcceptances: records.some(
      (record) => declinesOf(record).accepted || readProposalBoxes(record.body).reticked.length > 0,
    ),
  };
  const asked = [
    ...readBoxes(open?.body ?? '').reticked,
    ...(reconsider.includes('all') ? declined : (reconsider as Key[])),
  ];
  return allowAgain(declines, asked, open !== undefined);
}
