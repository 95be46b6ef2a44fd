import { groupBy, sum } from '../system/lists.js';
import { childrenOf, contains, isFunction, lastName, spanOf, type Node, type Span } from './ast.js';
import type { Source } from './source.js';

/** A statement, a function or a member: a piece of code that can be recognised in a later version of its file. */
export interface Part extends Span {
  kind: string;
  /** The name that it declares. */
  name: string | undefined;
  /** Its tokens, without layout and comments. */
  code: string;
  /** The comments and code between it and the part before it. */
  lead: string;
  parent: Part | undefined;
  children: Part[];
}

const PART = /(Statement|Declaration|Definition|Signature)$|^(Property|SwitchCase|TSEnumMember)$/;
const WORD = /[\p{L}\p{N}_$]+|\S/gu;
const MIN_SIMILARITY = 0.5;
/** Code that turns up in another place has only its words to show that it is the same code. */
const MIN_SIMILARITY_IF_MOVED = 0.7;
const MAX_PAIRS_COMPARED = 4_000_000;

function declarationOf(node: Node): Node {
  return ('declaration' in node && node.declaration) || node;
}

function nameOf(node: Node): string | undefined {
  if (node.type === 'VariableDeclaration') return lastName(node.declarations[0]!.id);
  if ('key' in node) return lastName(node.key);
  return 'id' in node && node.id ? lastName(node.id) : undefined;
}

/** A file as a tree of parts. Blocks and expressions are left out, so new braces or a longer call chain change nothing. */
export function outlineOf({ program, text }: Source): Part {
  const tokens = program.tokens.map((token) => text.slice(...token.range));
  const tokenAt = (offset: number): number => {
    let [low, high] = [0, tokens.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (program.tokens[middle]!.range[0] < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const partsIn = (node: Node): Node[] =>
    childrenOf(node).flatMap((child) =>
      isFunction(child) || (PART.test(child.type) && child.type !== 'BlockStatement') ? [child] : partsIn(child),
    );
  const describe = (node: Node, span: Span, lead: string, parent?: Part): Part => {
    const inner = declarationOf(node);
    const code = tokens.slice(tokenAt(span.start), tokenAt(span.end)).join(' ');
    const kind = isFunction(inner) ? 'function' : inner.type;
    const part: Part = { ...span, kind, name: nameOf(inner), code, lead, parent, children: [] };
    for (const child of partsIn(inner).sort((a, b) => a.range[0] - b.range[0])) {
      const between = text.slice(part.children.at(-1)?.end ?? span.start, child.range[0]);
      part.children.push(describe(child, spanOf(child), between.trim(), part));
    }
    return part;
  };
  return describe(program, { start: 0, end: text.length }, '');
}

/** The innermost part that holds this span. */
export function partAround(part: Part, span: Span): Part {
  const child = part.children.find((candidate) => contains(candidate, span));
  return child ? partAround(child, span) : part;
}

/** From a top-level statement down to the part itself. */
function pathTo(part: Part): Part[] {
  return part.parent ? [...pathTo(part.parent), part] : [];
}

function partsBelow({ children }: Part): Part[] {
  return children.flatMap((child) => [child, ...partsBelow(child)]);
}

const wordCounts = new WeakMap<Part, { counts: Map<string, number>; total: number }>();

function wordsOf(part: Part): { counts: Map<string, number>; total: number } {
  if (!wordCounts.has(part)) {
    const words = part.code.match(/[\p{L}\p{N}_$]+/gu) ?? [];
    const counts = new Map([...groupBy(words, String)].map(([word, all]) => [word, all.length]));
    wordCounts.set(part, { counts, total: words.length });
  }
  return wordCounts.get(part)!;
}

/** The share of words that both have. Only equal code reaches 1. */
function similarity(a: Part, b: Part): number {
  if (a.kind !== b.kind) return 0;
  if (a.code === b.code) return 1;
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  let shared = 0;
  for (const [word, count] of ours.counts) shared += Math.min(count, theirs.counts.get(word) ?? 0);
  return (1.98 * shared) / (ours.total + theirs.total || 1);
}

/** The parts that have the same code or name in both lists, and share it with no other. Their order may have changed. */
function certainPairs(before: Part[], after: Part[]): Map<Part, Part> {
  const pairs = new Map<Part, Part>();
  const taken = new Set<Part>();
  for (const keyOf of [({ code }: Part) => code, ({ kind, name }: Part) => name && `${kind} ${name}`]) {
    const later = groupBy(after, keyOf);
    for (const [key, [part, ...others]] of groupBy(before, keyOf)) {
      const [match, ...rivals] = later.get(key) ?? [];
      if (!key || !match || others.length + rivals.length > 0 || pairs.has(part!) || taken.has(match)) continue;
      pairs.set(part!, match);
      taken.add(match);
    }
  }
  return pairs;
}

/**
 * Pairs two versions of a list of parts. Look-alikes are paired in order, so that the whole is as similar as it can be.
 * A line diff would not do: it pairs the first half of one function with the first half of a new one above it.
 */
function pairUp(before: Part[], after: Part[]): Map<Part, Part> {
  const pairs = certainPairs(before, after);
  if (before.length * after.length > MAX_PAIRS_COMPARED) return pairs;
  const taken = new Set(pairs.values());
  const score = (a: Part, b: Part): number => {
    if (pairs.has(a) || taken.has(b)) return pairs.get(a) === b ? 1 : 0;
    const alike = similarity(a, b);
    if (alike >= MIN_SIMILARITY) return alike + (a.lead === b.lead ? 0.005 : 0);
    // Nested code that was edited beyond recognition is still the only such statement in its place.
    return a.kind === b.kind && a.parent?.parent && before.length === after.length ? 0.01 : 0;
  };
  const best = Array.from({ length: before.length + 1 }, () => new Float64Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i -= 1)
    for (let j = after.length - 1; j >= 0; j -= 1)
      best[i]![j] = Math.max(best[i + 1]![j]!, best[i]![j + 1]!, best[i + 1]![j + 1]! + score(before[i]!, after[j]!));
  for (let i = 0, j = 0; i < before.length && j < after.length;) {
    const gain = score(before[i]!, after[j]!);
    if (gain > 0 && best[i]![j] === best[i + 1]![j + 1]! + gain) pairs.set(before[i++]!, after[j++]!);
    else if (best[i]![j] === best[i + 1]![j]) i += 1;
    else j += 1;
  }
  return pairs;
}

const pairings = new WeakMap<Part, { after: Part; pairs: Map<Part, Part> }>();

function childPairs(before: Part, after: Part): Map<Part, Part> {
  if (pairings.get(before)?.after !== after)
    pairings.set(before, { after, pairs: pairUp(before.children, after.children) });
  return pairings.get(before)!.pairs;
}

/** What became of a part, given what became of `before`, which holds it. Nothing, if it left its place. */
export function counterpart(part: Part, before: Part, after: Part): Part | undefined {
  if (part === before) return after;
  const parent = counterpart(part.parent!, before, after);
  return parent && childPairs(part.parent!, parent).get(part);
}

/** The parts of a later version that have no counterpart in the earlier one. */
export function newParts(before: Part | undefined, after: Part): Part[] {
  if (!before) return partsBelow(after);
  if (before.code === after.code) return [];
  const origins = new Map([...childPairs(before, after)].map(([old, now]) => [now, old]));
  return after.children.flatMap((child) =>
    origins.has(child) ? newParts(origins.get(child), child) : [child, ...partsBelow(child)],
  );
}

/** Looks among new code for a part that left its place, alone or with the code around it. */
export function findMoved(part: Part, candidates: Part[]): Part | undefined {
  for (const around of pathTo(part)) {
    // A small statement says too little to be recognised once it is edited.
    const least = around.children.length > 0 ? MIN_SIMILARITY_IF_MOVED : 1;
    const [best] = candidates
      .map((candidate) => ({ candidate, alike: similarity(around, candidate) }))
      .filter(({ alike }) => alike >= least)
      .sort((a, b) => b.alike - a.alike);
    const found = best && counterpart(part, around, best.candidate);
    if (found) return found;
  }
  return undefined;
}

/** Looks among new code for a part that was deleted: the same code, in declarations of the same names. */
export function findRestored(part: Part, candidates: Part[]): Part | undefined {
  const names = (inner: Part): string =>
    pathTo(inner)
      .flatMap(({ name }) => name ?? [])
      .join('/');
  return candidates.find((candidate) => candidate.code === part.code && names(candidate) === names(part));
}

const KEYWORD =
  /^(any|async|await|case|class|const|else|export|for|function|if|import|let|new|return|this|throw|type|var|while|\W)$/;

/**
 * Where the word at an offset may be in a later version, once its statement has been reordered, split or rewritten: in
 * statements that the earlier version lacks, within declarations of the same names. A keyword counts only in one that
 * is mostly made of the old statement's words. A statement that is still there, unchanged, has gone nowhere else.
 */
export function possiblePlaces(
  before: { text: string; outline: Part },
  offset: number,
  after: typeof before,
): number[] {
  const part = partAround(before.outline, { start: offset, end: offset + 1 });
  const word = wordAt(before.text, offset);
  const old = new Set(partsBelow(before.outline).map(({ code }) => code));
  const home = (inner: Part): string =>
    pathTo(inner.parent ?? inner)
      .flatMap(({ name }) => name ?? [])
      .join('/');
  const copiesIn = (outline: Part): number =>
    partsBelow(outline).filter((other) => other.code === part.code && home(other) === home(part)).length;
  if (copiesIn(after.outline) >= copiesIn(before.outline)) return [];
  const isAlike = (other: Part): boolean => {
    const { counts, total } = wordsOf(other);
    return (
      sum([...counts].map(([each, count]) => (wordsOf(part).counts.has(each) ? count : 0))) >=
      total * MIN_SIMILARITY_IF_MOVED
    );
  };
  return [...after.text.matchAll(WORD)].flatMap(({ 0: found, index }) => {
    const other = found === word && partAround(after.outline, { start: index, end: index + 1 });
    return other && !old.has(other.code) && home(other) === home(part) && (!KEYWORD.test(word) || isAlike(other))
      ? index
      : [];
  });
}

export function wordAt(text: string, offset: number): string {
  return text.slice(offset, offset + 200).match(WORD)?.[0] ?? '';
}
