import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { identifyFindings } from '../linter/findings.js';
import { Source, tryParse } from '../syntax/source.js';
import { REASONS, type Refusal } from '../result/reasons.js';
import { DiskCache } from '../system/disk-cache.js';
import { judge, type Acceptance, type JudgeContext, type Verdict } from '../judge/judge.js';
import { editsBetween, type Edit } from '../syntax/edits.js';
import { whyLeftAlone, type Attributes } from './left-alone.js';
import { matchFindings } from '../judge/match-findings.js';
import { pathsOverlap, type Proposal } from '../judge/proposal.js';
import { pruneSuppressions, type SuppressionsFile } from './suppressions.js';
import { plain, TrackedFile, type Fix } from './tracked-file.js';

export const LARGEST_FILE_BYTES = 1_000_000;
/** How many files are worked on at once, and keep their syntax trees. */
export const FILES_AT_ONCE = 4;
const BY_INTEREST = Object.keys(REASONS);

function fixOf(file: TrackedFile, before: string, { candidate, resolved, ids, evidence, lines }: Acceptance): Fix {
  const { target = resolved[0]!, by, tool, reused = false } = candidate.proposal;
  const line = file.initial.find(({ key }) => key === target.key)?.line ?? target.line;
  const { id, path } = candidate.fn;
  return {
    ids,
    file: file.file,
    line,
    ruleId: target.ruleId,
    function: id,
    by,
    tool,
    evidence,
    before,
    after: candidate.text,
    resolved: resolved.map(plain),
    path,
    lines,
    reused,
  };
}

export interface WorkspaceOptions {
  suppressions?: SuppressionsFile[];
  attributes?: ReadonlyMap<string, Attributes>;
  cache?: DiskCache;
}

/** The file's text, or why it cannot be worked on. */
function readSource(root: string, file: string, attributes?: Attributes): { whole: string } | { why: string } {
  const stats = lstatSync(path.join(root, file));
  if (!stats.isFile()) return { why: 'it is a symbolic link' };
  if (stats.size > LARGEST_FILE_BYTES) return { why: `it is over ${LARGEST_FILE_BYTES / 1e6} MB` };
  const bytes = readFileSync(path.join(root, file));
  const whole = bytes.toString();
  const why = whyLeftAlone(file, whole, attributes) ?? (isUtf8(bytes) ? undefined : 'it is not UTF-8');
  return why ? { why } : { whole };
}

/** Tonight's files and the fixes accepted so far. They live in memory; nothing here writes to disk. */
export class Workspace {
  readonly files = new Map<string, TrackedFile>();
  /** In the order in which they were accepted. */
  fixes: Fix[] = [];
  /** Why each finding that was tried is still there, by its key. */
  readonly refusals = new Map<string, Refusal>();
  readonly cache: DiskCache;
  /** The longest unused first. */
  private readonly inUse = new Set<TrackedFile>();

  constructor(
    readonly root: string,
    readonly judgeContext: JudgeContext,
    private readonly options: WorkspaceOptions = {},
  ) {
    this.cache = options.cache ?? new DiskCache();
  }

  /** Lints a file and takes it in. Returns why, if it has to be skipped. A file that ESLint ignores is simply left out. */
  async open(file: string): Promise<string | undefined> {
    const read = await this.judgeContext.linter.whenIdle(() =>
      readSource(this.root, file, this.options.attributes?.get(file)),
    );
    if ('why' in read) return (await this.judgeContext.linter.ignores(file)) ? undefined : read.why;
    return this.take(file, read.whole);
  }

  /** The same, for a text that is not on disk. */
  async take(file: string, whole: string): Promise<string | undefined> {
    const outcome = await this.judgeContext.linter.lint(file, whole);
    if (outcome.kind !== 'linted') return outcome.kind === 'failed' ? outcome.why : undefined;
    const bom = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
    this.files.set(file, new TrackedFile(file, bom, whole.slice(bom.length), outcome, this.cache));
    this.use(file);
    return undefined;
  }

  /** The file, for work on it. Those worked on long before let go of their syntax trees. */
  use(name: string): TrackedFile {
    const file = this.files.get(name);
    if (!file) throw new Error(`${name} is not in the workspace`);
    this.inUse.delete(file);
    const [oldest] = this.inUse.add(file);
    if (this.inUse.size > FILES_AT_ONCE && this.inUse.delete(oldest!)) oldest!.release();
    return file;
  }

  clear(): void {
    for (const held of [this.files, this.refusals, this.inUse]) held.clear();
    this.fixes = [];
  }

  /** Keeps the reason that tells a reviewer most. */
  flag(key: string, refusal: Refusal): undefined {
    const known = this.refusals.get(key);
    if (!known || BY_INTEREST.indexOf(refusal.reason) <= BY_INTEREST.indexOf(known.reason))
      this.refusals.set(key, refusal);
  }

  /** Hands proposals to the judge, and applies what it accepts. */
  async submit(name: string, proposals: Proposal[]): Promise<Map<Proposal, Verdict>> {
    const file = this.use(name);
    // The proposals point into this state, which work on other files may release while Prettier is asked.
    const { state } = file;
    file.prettierClean ??=
      (await this.judgeContext.linter.format(name, file.bom + file.original)) === file.bom + file.original;
    const before = { ...state, prettierClean: file.prettierClean };
    const { verdicts, file: after } = await judge(before, proposals, this.judgeContext);
    const accepted = [...verdicts.values()].filter((verdict) => verdict.kind === 'accepted');
    // From the end of the file, so that each one's offsets still hold.
    for (const acceptance of accepted.sort((a, b) => b.candidate.fn.start - a.candidate.fn.start)) {
      this.accept(fixOf(file, before.source.slice(acceptance.candidate.fn), acceptance), acceptance.edits);
    }
    file.state = after;
    return verdicts;
  }

  /** Books a fix that the judge has accepted, tonight or on the same text before. */
  accept(fix: Fix, edits: Edit[]): void {
    this.files.get(fix.file)!.history.add(fix, edits);
    this.fixes.push(fix);
    this.judgeContext.budget.spend(fix.lines, fix.reused);
  }

  /** Takes a fix back, and the later ones in its function, which were judged on top of it. Returns those. */
  async drop(fix: Fix): Promise<Fix[]> {
    const file = this.use(fix.file);
    const own = this.fixes.filter((other) => other.file === fix.file);
    let dropped = [fix];
    for (const later of own.slice(own.indexOf(fix) + 1)) {
      if (dropped.some((gone) => pathsOverlap(gone.path, later.path))) dropped.push(later);
    }
    if (!(await this.relint(file, dropped))) {
      dropped = [fix, ...own.filter((other) => other !== fix)];
      file.state = file.initialState;
    }
    file.history.remove(new Set(dropped));
    this.fixes = this.fixes.filter((other) => !dropped.includes(other));
    for (const { lines, reused } of dropped) this.judgeContext.budget.spend(-lines, reused);
    return dropped.slice(1);
  }

  /** Moves the file to its text without some fixes, unless the rest need them to lint clean. */
  private async relint(file: TrackedFile, without: Fix[]): Promise<boolean> {
    const text = file.history.render((fix) => !without.includes(fix));
    const source = tryParse(file.file, text);
    const outcome = await this.judgeContext.linter.lint(file.file, file.bom + text);
    if (!(source instanceof Source) || outcome.kind !== 'linted') return false;
    const initial = file.initialState;
    const fixed = new Set(
      this.fixes.filter((fix) => !without.includes(fix)).flatMap(({ resolved }) => resolved.map(({ key }) => key)),
    );
    const expected = initial.findings.filter(({ key }) => !fixed.has(key));
    const { kept, added, resolved } = matchFindings(
      expected,
      identifyFindings(file.file, text, source, outcome.messages),
      editsBetween(file.original, text),
      new Set(),
    );
    if (added.length + resolved.length > 0) return false;
    file.state = { ...initial, source, findings: kept };
    return true;
  }

  /** The new text of every file that these fixes change. `only` narrows which sources are written out. */
  contents(fixes: Fix[] = this.fixes, only?: string): Map<string, string> {
    const { suppressions = [] } = this.options;
    const relevant = only === undefined || suppressions.length > 0 ? fixes : fixes.filter(({ file }) => file === only);
    const included = new Set(relevant);
    const files = [...new Set(relevant.map(({ file }) => file))].map((name) => this.files.get(name)!);
    const contents = new Map(
      files
        .filter(({ file }) => (only ?? file) === file)
        .map(({ file, bom, history }) => [file, bom + history.render((fix) => included.has(fix))]),
    );
    if (suppressions.length === 0) return contents;

    const gone = new Set(fixes.flatMap(({ resolved }) => resolved.map(({ key }) => key)));
    const fixed = new Map(files.map(({ file, initial }) => [file, { initial, gone }]));
    for (const file of suppressions) {
      const pruned = pruneSuppressions(file, fixed);
      if (pruned !== file.text) contents.set(file.name, pruned);
    }
    return contents;
  }
}
