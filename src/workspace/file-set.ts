import type { FileState } from '../changes/change-set.js';
import type { JudgeTools, RepoView } from '../changes/context.js';
import type { Texts } from '../compiler/protocol.js';
import { isSweptType, mayBeTyped } from '../frameworks/file-types.js';
import { matchFindings } from '../judge/match-findings.js';
import { identifyFindings } from '../sources/findings.js';
import { whenIdle } from '../sources/source.js';
import { editsBetween } from '../syntax/edits.js';
import { Source, tryParse } from '../syntax/source.js';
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
  /** Texts that stand in for those on disk. */
  overlay?: ReadonlyMap<string, string>;
  /** Whether a change set may edit a file that is not among tonight's. */
  isSwept?(file: string): boolean;
}

/** Why a file is taken in: to fix it, to count its findings, or because a change reaches it. */
export type Purpose = 'fix' | 'count' | 'reach';

/** The files that have been linted, in memory. Only the workspace may change them. */
export class FileSet implements RepoView {
  private readonly files = new Map<string, TrackedFile>();
  /** The files that hold a syntax tree, the longest unused first. */
  private readonly parsed = new Set<TrackedFile>();
  /** Files that a change reached and that cannot be linted. */
  /** These are linted again before any other use. */
  private readonly onlyCounted = new Set<string>();
  private readonly unreachable = new Set<string>();
  /** Why each file that was linted only because a change reached it may not be edited. */
  private readonly readOnly = new Map<string, string>();
  private readonly overlaid: Texts;
  private batches = 0;

  constructor(
    private readonly root: string,
    private readonly tools: Pick<JudgeTools, 'linters' | 'formatter'>,
    private readonly options: FileSetOptions,
  ) {
    const overlay = [...(options.overlay ?? [])].filter(([name]) => isSweptType(name));
    this.overlaid = Object.fromEntries(overlay.map(([name, text]) => [name, text.replace(/^\uFEFF/, '')]));
    this.showCurrentTexts();
  }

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

  /** Returns why, if the file has to be skipped. `isReached`: it is linted all the same, since its findings may change. */
  async open(name: string, purpose: Purpose = 'fix'): Promise<string | undefined> {
    if (this.files.has(name) && (purpose === 'count' || !this.onlyCounted.has(name))) return this.readOnly.get(name);
    const { linters } = this.tools;
    const { whole, why } = await whenIdle(linters.site, () =>
      readSource(this.root, name, this.options.attributes?.get(name)),
    );
    if (why && (whole === undefined || purpose !== 'reach')) return (await linters.ignores(name)) ? undefined : why;
    if (why) this.readOnly.set(name, why);
    return this.take(name, this.options.overlay?.get(name) ?? whole!, purpose);
  }

  async take(name: string, whole: string, purpose: Purpose = 'fix'): Promise<string | undefined> {
    const outcome = await this.tools.linters.lint(name, whole, purpose === 'count');
    if (outcome.kind !== 'linted') return outcome.kind === 'failed' ? outcome.why : undefined;
    const bom = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
    const { cache = new DiskCache() } = this.options;
    this.files.set(name, new TrackedFile(name, bom, whole.slice(bom.length), outcome, cache));
    this.onlyCounted[outcome.isOnlyCounted ? 'add' : 'delete'](name);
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
  async reach(name: string): Promise<TrackedFile | undefined> {
    if (!this.unreachable.has(name)) await this.open(name, 'reach');
    if (!this.files.has(name)) this.unreachable.add(name);
    return this.files.get(name);
  }

  async editable(name: string): Promise<FileState | undefined> {
    const file = (this.options.isSwept?.(name) ?? this.files.has(name)) ? await this.reach(name) : undefined;
    if (!file || file.unmeasured !== undefined || this.readOnly.has(name)) return undefined;
    const whole = file.bom + file.original;
    file.prettierClean ??= (await this.tools.formatter.format(name, whole)) === whole;
    return this.use(name).state;
  }

  async linted(names: string[]): Promise<FileState[]> {
    const files = await Promise.all(names.map((name) => this.reach(name)));
    return files.flatMap((file) => (file && file.unmeasured === undefined ? this.use(file.name).state : []));
  }

  changedTexts(): Texts {
    const changed = [...this.files.values()].filter(({ text, original }) => text !== original);
    const texts = { ...this.overlaid, ...Object.fromEntries(changed.map(({ name, text }) => [name, text])) };
    return Object.fromEntries(Object.entries(texts).sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  showCurrentTexts(): void {
    this.tools.linters.showFiles(this.changedTexts());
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
    const outcome = await this.tools.linters.lint(name, file.bom + text);
    if (!(source instanceof Source) || outcome.kind !== 'linted') return false;
    const found = identifyFindings(name, text, source, outcome.messages);
    const { kept, added, resolved } = matchFindings(expected, found, [editsBetween(original, text)], new Set());
    file.moveTo(text, kept);
    return added.length + resolved.length === 0;
  }
}
