import type { Clone } from '../../git/clone.js';
import { Source, tryParse } from '../../syntax/source.js';

export interface Sides<Value> {
  before: Value;
  after: Value;
}

export function parsed(file: string, text: string | undefined): Source | undefined {
  const source = text === undefined ? undefined : tryParse(file, text);
  return source instanceof Source ? source : undefined;
}

/** Files as the draft's commits hold them. Each version is read and parsed once. */
export class FileVersions {
  private readonly texts = new Map<string, Promise<string | undefined>>();
  private readonly sources = new Map<string, Source | undefined>();

  constructor(readonly clone: Clone) {}

  text(commit: string, file: string): Promise<string | undefined> {
    const key = `${commit}:${file}`;
    if (!this.texts.has(key)) this.texts.set(key, this.clone.read(commit, file));
    return this.texts.get(key)!;
  }

  async source(commit: string, file: string): Promise<Source | undefined> {
    const key = `${commit}:${file}`;
    const text = await this.text(commit, file);
    if (!this.sources.has(key)) this.sources.set(key, parsed(file, text));
    return this.sources.get(key);
  }

  /** A file before and after a commit. Nothing, if either version is missing or does not parse. */
  async sides(commit: string, file: string): Promise<Sides<Source> | undefined> {
    const [before, after] = await Promise.all([this.source(`${commit}^`, file), this.source(commit, file)]);
    return before && after && { before, after };
  }

  /** A function's text before and after a commit. */
  async functionSides(commit: string, file: string, id: string): Promise<Sides<string> | undefined> {
    const sides = await this.sides(commit, file);
    const [before, after] = [sides?.before, sides?.after].map((source) => functionText(source, id));
    return before === undefined || after === undefined ? undefined : { before, after };
  }
}

export function functionText(source: Source | undefined, id: string): string | undefined {
  const fn = source?.functionById(id);
  return fn && source?.slice(fn);
}
