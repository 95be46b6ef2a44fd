import type { Texts } from '../compiler/protocol.js';
import type { FileState } from '../changes/change-set.js';
import type { RepoView } from '../changes/context.js';
import { matchFindings } from '../judge/match-findings.js';
import { identifyFindings } from '../sources/findings.js';
import type { Linter } from '../sources/eslint/eslint.js';
import { editsBetween } from '../syntax/edits.js';
import { mayBeTyped, Source, tryParse } from '../syntax/source.js';
import { DiskCache } from '../system/disk-cache.js';
import type { Attributes } from './left-alone.js';
import { readSource } from './read-source.js';
import { TrackedFile } from './tracked-file.js';

/** How many files are worked on at once, and keep their syntax trees. */
export const FILES_AT_ONCE = 4;
/** Changes to types are judged many files at a time, in rounds, so typed files keep their trees up to this much text. */
const MAX_PARSED_LENGTH = 800_000;

export interface FileSetOptions {
  attributes?: ReadonlyMap<string, Attributes>;
  cache?: DiskCache;
  /** Whether a change set may edit a file that is not among tonight's. */
  isSwept?(file: string): boolean;
}

/** The files that have been linted, in memory. Only the workspace may change them. */
export class FileSet implements RepoView {
  private readonly files = new Map<string, TrackedFile>();
  /** The files that hold a syntax tree, the longest unused first. */
  private readonly parsed = new Set<TrackedFile>();
  /** Files that a change reached and that cannot be linted. */
  private readonly unreachable = new Set<string>();
  private batches = 0;

  constructor(
    private readonly root: string,
    private readonly linter: Linter,
    private readonly options: FileSetOptions,
  ) {}

  get names(): string[] {
    return [...this.files.keys()];
  }

  find(name: string): TrackedFile | undefined {
    return this.files.get(name);
  }

  get(name: string): TrackedFile {
    const file = this.files.get(name);
    if (!file) throw new Error(`${name} is not in the workspace`);
    return file;
  }

  async open(name: string): Promise<string | undefined> {
    const { linter } = this;
    const read = await linter.whenIdle(() => readSource(this.root, name, this.options.attributes?.get(name)));
    if ('why' in read) return (await linter.ignores(name)) ? undefined : read.why;
    return this.take(name, read.whole);
  }

  async take(name: string, whole: string): Promise<string | undefined> {
    const outcome = await this.linter.lint(name, whole);
    if (outcome.kind !== 'linted') return outcome.kind === 'failed' ? outcome.why : undefined;
    const bom = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
    const { cache = new DiskCache() } = this.options;
    this.files.set(name, new TrackedFile(name, bom, whole.slice(bom.length), outcome, cache));
    this.use(name);
    return undefined;
  }

  /** The file, for work on it. Files that were worked on long before release their syntax trees. */
  use(name: string): TrackedFile {
    const file = this.get(name);
    this.parsed.delete(file);
    this.parsed.add(file);
    const room = mayBeTyped(name) ? MAX_PARSED_LENGTH : 0;
    let length = [...this.parsed].reduce((sum, { text }) => sum + text.length, 0);
    for (const oldest of this.parsed) {
      if (this.parsed.size <= FILES_AT_ONCE || length <= room) break;
      this.parsed.delete(oldest);
      oldest.release();
      length -= oldest.text.length;
    }
    return file;
  }

  /** Takes in a file that a change reaches, though it is not among tonight's. */
  private async reach(name: string): Promise<TrackedFile | undefined> {
    if (!this.files.has(name) && !this.unreachable.has(name)) await this.open(name);
    const file = this.files.get(name);
    if (!file) this.unreachable.add(name);
    return file && file.unmeasured === undefined ? this.use(name) : undefined;
  }

  async editable(name: string): Promise<FileState | undefined> {
    const file = (this.options.isSwept?.(name) ?? this.files.has(name)) ? await this.reach(name) : undefined;
    if (!file) return undefined;
    const whole = file.bom + file.original;
    file.prettierClean ??= (await this.linter.format(name, whole)) === whole;
    return file.state;
  }

  async linted(names: string[]): Promise<FileState[]> {
    const files = await Promise.all(names.map((name) => this.reach(name)));
    return files.flatMap((file) => file?.state ?? []);
  }

  changedTexts(): Texts {
    const changed = this.names
      .sort()
      .map((name) => this.get(name))
      .filter(({ text, original }) => text !== original);
    return Object.fromEntries(changed.map(({ name, text }) => [name, text]));
  }

  showCurrentTexts(): void {
    const shown = this.linter.shownFiles.flatMap((name) => this.files.get(name) ?? []);
    this.linter.showFiles(shown.map(({ name, bom, text }) => [name, bom + text]));
  }

  nextBatch(): number {
    return (this.batches += 1);
  }

  /** Lints a file again after fixes were dropped. Says whether it has just its first findings, less those that are `fixed`. */
  async relint(file: TrackedFile, fixed: ReadonlySet<string>): Promise<boolean> {
    const { name, text, original, initial } = file;
    const expected = initial.filter(({ id }) => !fixed.has(id));
    file.moveTo(text, expected);
    if (text === original && expected.length === initial.length) return true;
    const source = tryParse(name, text);
    const outcome = await this.linter.lint(name, file.bom + text);
    if (!(source instanceof Source) || outcome.kind !== 'linted') return false;
    const found = identifyFindings(name, text, source, outcome.messages);
    const { kept, added, resolved } = matchFindings(expected, found, [editsBetween(original, text)], new Set());
    file.moveTo(text, kept);
    return added.length + resolved.length === 0;
  }
}
