import { isSweptType } from '../../frameworks/file-types.js';
import type { Clone } from '../../git/clone.js';
import { History, type ChangedFile, type Step } from '../../git/history.js';
import type { Place } from '../../result/fix.js';
import type { Span } from '../../syntax/ast.js';
import { editsBetween, mapOffset } from '../../syntax/edits.js';
import {
  counterpart,
  findMoved,
  findRestored,
  newParts,
  outlineOf,
  partAround,
  possiblePlaces,
  wordAt,
  type Part,
} from '../../syntax/follow.js';
import type { DiskCache } from '../../system/disk-cache.js';
import { parsed } from '../records/file-versions.js';

type Version = NonNullable<ChangedFile['to']>;

/** A part of the code, in one version of its file. */
interface Sighting extends Version, Span {}

/** Where a place is in a later commit. `end` is its last offset, past `start` only if the very code there was edited. */
export interface Located extends Span {
  file: string;
}

/** The most files of one commit that are searched for code that left its file. */
const MAX_FILES_SEARCHED = 200;
const MAX_VERSIONS_KEPT = 500;

/** The text that a place's offset counts in. A checkout may add carriage returns that the blob lacks. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

function sightingOf({ file, blob }: Version, { start, end }: Span): Sighting {
  return { file, blob, start, end };
}

function topOf(part: Part): Part {
  return part.parent?.parent ? topOf(part.parent) : part;
}

/** Follows places in the code through git's history, up to `head`: past edits, renames and moves to other files. */
export class PlaceTracker {
  private readonly history: History;
  private readonly versions = new Map<string, Promise<{ text: string; outline: Part | undefined }>>();

  constructor(
    private readonly clone: Clone,
    private readonly cache: DiskCache,
    baseCommit: string,
    private readonly head: string,
  ) {
    this.history = new History(clone, baseCommit, head);
  }

  private read({ file, blob }: Version): Promise<{ text: string; outline: Part | undefined }> {
    const key = `${blob} ${file}`;
    if (!this.versions.has(key)) {
      if (this.versions.size >= MAX_VERSIONS_KEPT) this.versions.clear();
      const version = this.clone.git.output(['cat-file', 'blob', blob]).then((stored) => {
        const text = plainText(stored);
        const source = parsed(file, text);
        return { text, outline: source && outlineOf(source) };
      });
      this.versions.set(key, version);
    }
    return this.versions.get(key)!;
  }

  private async remembered<Value>(key: unknown[], find: () => Promise<Value>): Promise<Value> {
    const { known, keep } = this.cache.at<{ value: Value }>('places', ...key);
    return (known ?? keep({ value: await find() })).value;
  }

  /** Looks in what the step added to the part's own file, and then to the others. */
  private async search(part: Part, own: Part[], now: Version | undefined, step: Step): Promise<Sighting | undefined> {
    const fileOf = new Map(own.map((added) => [added, now!]));
    const others = step.changes.filter(({ to }) => to && to !== now && isSweptType(to.file));
    for (const { from, to } of others.slice(0, MAX_FILES_SEARCHED)) {
      const [before, after] = [from && (await this.read(from)).outline, (await this.read(to!)).outline];
      for (const added of after ? newParts(before, after) : []) fileOf.set(added, to!);
    }
    const found = findMoved(part, [...fileOf.keys()]);
    return found && sightingOf(fileOf.get(found)!, found);
  }

  /** `isGone`: an earlier step deleted it. Nothing, if it is not there after this step. */
  private async advance(
    seen: Sighting,
    isGone: boolean,
    change: ChangedFile,
    step: Step,
  ): Promise<Sighting | undefined> {
    const now = change.to;
    const [before, after] = [(await this.read(seen)).outline!, now && (await this.read(now)).outline];
    const part = partAround(before, seen);
    if (isGone) {
      const last = change.from && (await this.read(change.from)).outline;
      const restored = after && findRestored(part, newParts(last, after));
      return restored && sightingOf(now!, restored);
    }
    const stayed = after && counterpart(part, before, after);
    const moved = (): Promise<Sighting | undefined> =>
      this.search(part, after ? newParts(before, after) : [], now, step);
    if (!now || !stayed) return moved();
    // The code may have gone to another file, while something like it took its place.
    const [old, kept] = [topOf(part), topOf(stayed)];
    const isDoubtful = old.code !== kept.code && old.name !== kept.name;
    const elsewhere = isDoubtful ? await moved() : undefined;
    const isWhole = elsewhere && (await this.read(elsewhere)).outline!.children.some(({ code }) => code === old.code);
    return isWhole ? elsewhere : sightingOf(now, stayed);
  }

  /** The part in each later version of its file, beginning with the first. Nothing, in a version that lacks it. */
  private async follow(first: Sighting, steps: Step[]): Promise<(Sighting | undefined)[]> {
    const sightings: (Sighting | undefined)[] = [first];
    let [seen, file, isGone] = [first, first.file, false];
    for (const step of steps) {
      const change = step.changes.find(({ from, to }) => (from ?? to)!.file === file);
      if (!change) continue;
      const next = await this.remembered([seen, isGone, step.parent, step.commit, file], async () =>
        // A version that does not parse is passed over, as if the commit that mends it had made both changes.
        change.to && !(await this.read(change.to)).outline ? 'broken' : this.advance(seen, isGone, change, step),
      );
      file = change.to?.file ?? file;
      sightings.push(next === 'broken' ? undefined : next);
      if (next === 'broken') continue;
      isGone = !next;
      if (next) [seen, file] = [next, next.file];
    }
    return sightings;
  }

  /** Empty, if no commit has changed the place's file. */
  private async sightingsOf({ commit, file, offset }: Omit<Place, 'ruleId'>): Promise<(Sighting | undefined)[]> {
    const steps = await this.history.since(commit);
    const isToFile = ({ from }: ChangedFile): boolean => from?.file === file;
    const blob = steps.find(({ changes }) => changes.some(isToFile))?.changes.find(isToFile)!.from!.blob;
    if (!blob) return [];
    const first = await this.remembered([file, blob, offset], async () => {
      const { outline } = await this.read({ file, blob });
      return outline && sightingOf({ file, blob }, partAround(outline, { start: offset, end: offset + 1 }));
    });
    return first ? this.follow(first, steps) : [undefined];
  }

  /** The word at a place, and where else it may have gone. A file that git sees as deleted may have changed its extension. */
  async possiblePlaces(place: Place): Promise<{ word: string; file: string; offsets: number[] } | undefined> {
    const sightings = await this.sightingsOf(place);
    const [first, last] = [sightings[0], sightings.findLast(Boolean)];
    if (!first) return undefined;
    let file = last!.file;
    for (const { changes } of await this.history.since(place.commit))
      file = changes.find(({ from, to }) => to && from?.file === file)?.to!.file ?? file;
    const entries = await this.clone.entries(this.head);
    const stem = (name: string): string => name.replace(/\.\w+$/, '');
    if (!entries.has(file))
      file = [...entries.keys()].find((name) => stem(name) === stem(file) && isSweptType(name)) ?? '';
    const blob = entries.get(file)?.sha;
    if (!blob) return undefined;
    return this.remembered(['possible', first, place.offset, file, blob], async () => {
      const [before, after] = [await this.read(first), await this.read({ file, blob })];
      const offsets = after.outline
        ? possiblePlaces({ ...before, outline: before.outline! }, place.offset, { ...after, outline: after.outline })
        : [];
      return { word: wordAt(before.text, place.offset), file, offsets };
    });
  }

  /** Whether a place's file has changed, but never the top-level statement that holds it. */
  async changedOnlyElsewhere(place: Place): Promise<boolean> {
    const texts = new Set<string>();
    for (const seen of await this.sightingsOf(place)) {
      if (!seen) return false;
      const { text, outline } = await this.read(seen);
      const { start, end } = topOf(partAround(outline!, seen));
      texts.add(text.slice(start, end));
    }
    return texts.size === 1;
  }

  /** Nothing, if the code is gone. The place's commit must be in the clone. */
  async locate(place: Omit<Place, 'ruleId'>): Promise<Located | undefined> {
    const { file, offset } = place;
    const sightings = await this.sightingsOf(place);
    if (sightings.length === 0) return { file, start: offset, end: offset };
    const [first, last] = [sightings[0], sightings.at(-1)];
    if (!first || !last) return undefined;
    // The first text is compared with the last, so that a fix and its revert lead back to the same character.
    return this.remembered([first, offset, last], async () => {
      const textOf = async (seen: Sighting): Promise<string> =>
        (await this.read(seen)).text.slice(seen.start, seen.end);
      const edits = editsBetween(await textOf(first), await textOf(last));
      const inner = offset - first.start;
      const edit = edits.find(({ start, end }) => start <= inner && (inner < end || start === inner));
      const isReplaced = edit !== undefined && inner < edit.end;
      if (isReplaced && edit.text === '') return undefined;
      const earlier = edit ? edits.slice(0, edits.indexOf(edit)) : edits;
      const start = last.start + mapOffset(edit?.start ?? inner, earlier);
      return { file: last.file, start, end: start + (edit?.text.length ?? 0) - Number(isReplaced) };
    });
  }
}
