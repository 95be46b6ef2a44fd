import { kindOf } from '../../kinds/all-kinds.js';
import type { Finding, FindingId, ReportedFinding } from '../../result/finding.js';
import type { Key } from '../../result/fix-labels.js';
import type { EarlierFix, Fix, FixGroup, FixRecord, Place } from '../../result/fix.js';
import { canonicalRule } from '../../result/rule-names.js';
import type { Span } from '../../syntax/ast.js';
import { wordAt } from '../../syntax/follow.js';
import { offsetFinder } from '../../syntax/lines.js';
import type { DiskCache } from '../../system/disk-cache.js';
import { shortHash } from '../../system/hash.js';
import { groupBy } from '../../system/lists.js';
import type { DraftContext } from '../context.js';
import type { RemoteDraft } from '../records/remote-draft.js';
import { idsOf } from '../records/trailers.js';
import type { LostFix } from '../revert/lost-fixes.js';
import { allowAgain, type Declines } from './declines.js';
import { PlaceTracker, plainText } from './places.js';

/** A file's text and findings as the night began. */
type FileLookup = (file: string) => { original: string; initial: readonly Finding[] } | undefined;

/** A finding's first key is its id or its anchor, unless that key is taken. */
const asKey = (name: string): Key => name as Key;

/** Where a key's finding is tonight, as far as can be told. */
interface Known {
  key: Key;
  rule: string;
  file: string;
  located?: Span;
  /** For a declined one: its first word, and where else that may have gone. */
  word?: string;
  offsets?: number[];
}

/** The commits of these places that can still be had. A force push leaves some only under a pull request's name. */
async function availableCommits(
  { clone, remote }: DraftContext,
  { pulls, declines }: RemoteDraft,
): Promise<Set<string>> {
  const wanted = new Set([...declines.places.values()].map(({ commit }) => commit));
  const present = async (): Promise<Set<string>> => {
    const rows = await clone.git.output(['cat-file', '--batch-check'], [...wanted, ''].join('\n'));
    return new Set(rows.match(/^\w+(?= commit )/gm));
  };
  if (wanted.size === 0) return wanted;
  const found = await present();
  if (found.size === wanted.size) return found;
  for (const { number } of pulls) await remote.fetchPull(number);
  return present();
}

/**
 * Ties tonight's findings to the keys under which fixes are recorded and declined. A finding's id is no such key: it
 * shifts among look-alikes, and changes with its file's and function's names. So a key stands for a place in a commit,
 * and means the finding that is at that place tonight.
 */
export class FindingKeys {
  private readonly byFile = new Map<string, Map<FindingId, Key[]>>();

  private constructor(
    /** As they stand with what the scan has shown so far. */
    public declines: Declines,
    private readonly known: Map<string, Known[]>,
    /** Keys whose place is known, or known to be gone. Any other is taken for an id or an anchor. */
    private readonly placed: Set<Key>,
    private readonly fileNamed: FileLookup,
    private readonly placeOf: (finding: Finding) => Promise<Place | undefined>,
  ) {}

  /** `head` is the commit that tonight's files come from. */
  static async open(
    context: DraftContext,
    draft: RemoteDraft,
    head: string,
    { cache, workspace }: { cache: DiskCache; workspace: { file: FileLookup } },
  ): Promise<FindingKeys> {
    const { clone, baseCommit } = context;
    const fileNamed: FileLookup = (file) => workspace.file(file);
    const available = await availableCommits(context, draft);
    const tracker = new PlaceTracker(clone, cache, baseCommit, head);
    const places = [...draft.declines.places].filter(([, { commit }]) => available.has(commit));
    const known: Known[] = [];
    const misplaced: Key[] = [];
    for (const [key, place] of places) {
      const located = await tracker.locate(place);
      const possible = draft.declines.declined.has(key) ? await tracker.possiblePlaces(place) : undefined;
      const { file } = located ?? possible ?? {};
      if (file)
        known.push({ ...(possible?.file === file && possible), key, rule: canonicalRule(place.ruleId), file, located });
      // Git can merge a fix into a new look-alike. Its own finding is then still there, though nobody put it back.
      if (draft.declines.merged.has(key) && (await tracker.changedOnlyElsewhere(place))) misplaced.push(key);
    }

    // `head` may never be pushed. The base is, and code that a person wrote on the draft is in its tip.
    const homes = [baseCommit, ...(draft.tip && head !== baseCommit ? [draft.tip] : [])].map(
      (commit) => [commit, new PlaceTracker(clone, cache, head, commit)] as const,
    );
    const placeOf = async ({ file, line, column, ruleId }: Finding): Promise<Place | undefined> => {
      const offset = offsetFinder(plainText(fileNamed(file)!.original))(line, column);
      for (const [commit, back] of homes) {
        const there = await back.locate({ commit: head, file, offset });
        if (there) return { commit, file: there.file, offset: there.start, ruleId };
      }
      return undefined;
    };
    const byFile = groupBy(known, ({ file }) => file);
    return new FindingKeys(
      allowAgain(draft.declines, misplaced, false),
      byFile,
      new Set(places.map(([key]) => key)),
      fileNamed,
      placeOf,
    );
  }

  /** The keys of each finding of a file, by its id. */
  private keysIn(file: string): Map<FindingId, Key[]> {
    if (this.byFile.has(file)) return this.byFile.get(file)!;
    const open = this.fileNamed(file);
    if (!open) return new Map();
    const keys = new Map(open.initial.map(({ id }) => [id, [] as Key[]]));
    const text = plainText(open.original);
    const offsetOf = offsetFinder(text);
    const byRule = groupBy(open.initial, ({ ruleId }) => canonicalRule(ruleId));
    for (const { key, rule, located: { start, end } = { start: -1, end: -1 }, word, offsets = [] } of this.known.get(
      file,
    ) ?? []) {
      const there = groupBy(byRule.get(rule) ?? [], ({ line, column }) => offsetOf(line, column));
      // Code that was inserted just before a finding leaves it at the end of the span.
      const at = there.has(end) ? end : [...there.keys()].find((offset) => start <= offset && offset < end);
      // Where it cannot be told which finding is the declined one, each that may be is withheld.
      const isSure = at !== undefined && (word === undefined || wordAt(text, at) === word);
      const possible = isSure ? [] : offsets.filter((offset) => there.has(offset));
      for (const offset of possible.length > 0 ? possible : [at ?? -1])
        for (const { id } of there.get(offset) ?? []) keys.get(id)!.push(key);
    }
    const isUnplaced = (key: Key): boolean => this.declines.keys.has(key) && !this.placed.has(key);
    for (const finding of open.initial) {
      const [id, anchor] = [finding.id, finding.anchor].map(asKey) as [Key, Key];
      if (anchor !== id && isUnplaced(anchor)) keys.get(finding.id)!.push(anchor);
      if (!isUnplaced(id)) continue;
      // Before places were recorded, the fix of one look-alike could go by the id of another.
      for (const other of this.declines.declined.has(id) ? this.lookAlikesOf(finding) : [finding])
        keys.get(other.id)!.push(id);
    }
    this.byFile.set(file, keys);
    return keys;
  }

  private lookAlikesOf({ file, ruleId, message, start, end, ...finding }: Finding): Finding[] {
    const { original, initial } = this.fileNamed(file)!;
    return initial.filter(
      (other) =>
        other.id === finding.id ||
        (other.ruleId === ruleId &&
          other.message === message &&
          other.function === finding.function &&
          original.slice(other.start, other.end) === original.slice(start, end)),
    );
  }

  of({ file, id }: Pick<Finding, 'file' | 'id'>): Key[] {
    return this.keysIn(file).get(id) ?? [];
  }

  /** The keys under which a person declined this finding's fix. */
  declinedAs(finding: Pick<Finding, 'file' | 'id'>): Key[] {
    return this.of(finding).filter((key) => this.declines.declined.has(key));
  }

  withDecline(finding: ReportedFinding): ReportedFinding {
    const isDeclined = finding.status === 'flagged' && finding.reason === 'declined';
    return isDeclined ? { ...finding, declinedAs: this.declinedAs(finding) } : finding;
  }

  /** The keys that a person means by these ids or anchors. One that no finding has is taken for a key. */
  meantBy(names: string[], findings: Finding[]): Key[] {
    return names.flatMap((name) => {
      const named = findings.filter(({ id, anchor }) => id === name || anchor === name);
      return named.length > 0 ? named.flatMap((finding) => this.of(finding)) : (name as Key);
    });
  }

  /** A lost fix, with tonight's ids for those of its findings that are there again. */
  locate({ records, ...fix }: LostFix, findings: Finding[]): EarlierFix {
    const keys = new Set(idsOf(records));
    const there = findings.filter((finding) => this.of(finding).some((key) => keys.has(key)));
    return { ...fix, file: there[0]?.file ?? fix.file, findings: there.map(({ id }) => id) };
  }

  /** Gives a place to the declines that have none, so that from now on they follow their code too. */
  async placeOldDeclines(findings: Finding[]): Promise<void> {
    for (const finding of findings)
      for (const key of this.declinedAs(finding).filter((other) => !this.placed.has(other))) {
        const place = this.lookAlikesOf(finding).length === 1 && (await this.placeOf(finding));
        if (!place) continue;
        const { places, placedLate } = this.declines;
        this.declines = {
          ...this.declines,
          places: new Map(places).set(key, place),
          placedLate: new Set(placedLate).add(key),
        };
      }
  }

  /** Tonight's fixes as they are recorded: each finding under the key that its place has, or else under a new one. */
  async record(groups: FixGroup<Fix>[]): Promise<FixGroup[]> {
    const [keys, places] = [new Set(this.declines.keys), new Map(this.declines.places)];
    const given = new Set<Key>();
    const keyFor = (finding: Finding, fix: Fix): Key => {
      let key = this.of(finding).find((other) => !given.has(other));
      if (!key)
        for (key = asKey(kindOf(fix).isInOneFunction ? finding.id : finding.anchor); keys.has(key);)
          key = asKey(shortHash(key));
      given.add(key);
      keys.add(key);
      return key;
    };
    const recorded: FixGroup[] = [];
    for (const { contents, fixes } of groups) {
      const records: FixRecord[] = [];
      for (const fix of fixes) {
        const ids: Key[] = [];
        const own: Record<Key, Place> = {};
        for (const { file, id } of fix.resolved) {
          const finding = this.fileNamed(file)!.initial.find((first) => first.id === id);
          if (!finding) continue;
          const [key, place] = [keyFor(finding, fix), await this.placeOf(finding)];
          ids.push(key);
          if (place) places.set(key, (own[key] = place));
        }
        records.push({ ...fix, ids, places: own });
      }
      recorded.push({ contents, fixes: records });
    }
    this.declines = { ...this.declines, keys, places };
    return recorded;
  }
}
