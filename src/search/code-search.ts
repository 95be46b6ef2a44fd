import { setImmediate as breathe } from 'node:timers/promises';
import MiniSearch from 'minisearch';
import { messageOf } from '../system/errors.js';
import { shortHash } from '../system/hash.js';
import type { DiskCache } from '../system/disk-cache.js';
import { cutIntoPieces, type Piece } from './chunks.js';
import type { Effort, Vectors } from './vectors.js';

export interface Chunk extends Piece {
  id: number;
  file: string;
  text: string;
  hash: string;
  /** What an embedding model is shown of it. */
  embedded(): string;
}

/** The files that may be searched. A stamp changes when the text may have. */
export interface Shelf {
  stamps(): Promise<Map<string, string>>;
  searchableText(file: string): string | undefined;
}

export interface SearchResult {
  chunks: Chunk[];
  how: 'text' | 'semantic';
  /** Why it is not semantic, though a model was named. */
  note?: string;
}

const MAX_RANKED = 200;
const MAX_EMBEDDED_CHARACTERS = 900;
const MAX_QUERY_WORDS = 24;
const FILLER = new Set(
  'a an and are as at be by for from if in is it of on or that the this to with const let var return returns function'.split(
    ' ',
  ),
);

function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+/gu) ?? []).map((word) => word.toLowerCase());
}

function termsIn(text: string): string[] {
  return wordsIn(text)
    .filter((word) => word.length > 1 && !FILLER.has(word))
    .map((word) => word.replace(/(?<=\w{3})(ing|ed|es|e|s)$/, ''));
}

/** Reciprocal rank fusion: what both lists hold comes first. */
function fuse(...lists: Chunk[][]): Chunk[] {
  const scores = new Map<Chunk, number>();
  for (const list of lists)
    list.forEach((chunk, rank) => scores.set(chunk, (scores.get(chunk) ?? 0) + 1 / (rank + 10)));
  return [...scores].sort(([, a], [, b]) => b - a).map(([chunk]) => chunk);
}

/** A repo's code in function-sized chunks, searched by words and, with an embedding model, by meaning. */
export class CodeSearch {
  private readonly files = new Map<string, { stamp: string; chunks: Chunk[] }>();
  private readonly chunks = new Map<number, Chunk>();
  private readonly index = new MiniSearch<Chunk>({
    fields: ['text', 'name', 'file'],
    tokenize: termsIn,
    processTerm: (term) => term,
  });
  private made = 0;

  constructor(
    private readonly cache: DiskCache,
    private readonly openVectors?: () => Promise<Vectors>,
  ) {}

  private chunksOf(file: string, text: string): Chunk[] {
    const { known, keep } = this.cache.at<Piece[]>('pieces', file, text);
    const lines = text.split('\n');
    return (known ?? keep(cutIntoPieces(file, text))).map((piece) => {
      const own = lines.slice(piece.from, piece.to).join('\n');
      // Models that know prose do far better on words than on identifiers and brackets.
      const embedded = (): string =>
        wordsIn(`${piece.name ?? ''} ${file.replace(/^.*\/|\.\w+$/g, '')} ${own}`)
          .join(' ')
          .slice(0, MAX_EMBEDDED_CHARACTERS) || file;
      return {
        ...piece,
        id: (this.made += 1),
        file,
        text: own,
        hash: shortHash([file, piece.name, own], 24),
        embedded,
      };
    });
  }

  private async refresh(shelf: Shelf, { signal, progress }: Effort): Promise<void> {
    const stamps = await shelf.stamps();
    for (const [file, { stamp, chunks }] of this.files) {
      if (stamps.get(file) === stamp) continue;
      this.index.removeAll(chunks);
      for (const { id } of chunks) this.chunks.delete(id);
      this.files.delete(file);
    }
    for (const [file, stamp] of stamps) {
      if (this.files.has(file)) continue;
      progress(`indexing ${this.files.size} of ${stamps.size} files`);
      await breathe(undefined, { signal });
      const chunks = this.chunksOf(file, shelf.searchableText(file) ?? '');
      this.index.addAll(chunks);
      for (const chunk of chunks) this.chunks.set(chunk.id, chunk);
      this.files.set(file, { stamp, chunks });
    }
    this.cache.save();
  }

  private byWords(query: string): Chunk[] {
    const terms = [...new Set(termsIn(query))].slice(0, MAX_QUERY_WORDS);
    const results = this.index.search(query, { boost: { name: 2 }, tokenize: () => terms });
    return results.slice(0, MAX_RANKED).map(({ id }) => this.chunks.get(id as number)!);
  }

  async search(query: string, shelf: Shelf, effort: Effort): Promise<SearchResult> {
    await this.refresh(shelf, effort);
    const all = [...this.chunks.values()];
    const literal = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
    const defines = ({ name = '' }: Chunk): number => Number(literal.test(name.split('/').at(-1)!));
    const exact = all.filter(({ text }) => literal.test(text)).sort((a, b) => defines(b) - defines(a));
    const after = (rest: Chunk[]): Chunk[] => [...new Set([...exact, ...rest])];
    // Whoever types one name wants its uses, not its neighbours.
    const isName = exact.length > 0 && !/\s/.test(query);
    const ranked = this.byWords(query);
    const byText = { chunks: after(isName ? [] : ranked), how: 'text' as const };
    if (!this.openVectors) return byText;
    try {
      const vectors = await this.openVectors();
      const missing = await vectors.fill(all, effort);
      if (missing > 0) return { ...byText, note: `${missing} pieces are still to be embedded; each search does more.` };
      return {
        chunks: after(fuse(await vectors.nearest(query, all, MAX_RANKED, effort.signal), ranked)),
        how: 'semantic',
      };
    } catch (error) {
      effort.signal?.throwIfAborted();
      return { ...byText, note: `The embedding model failed: ${messageOf(error).slice(0, 200)}` };
    }
  }
}
