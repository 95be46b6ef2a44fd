import type { FileState } from '../changes/change-set.js';
import type { Finding } from '../result/finding.js';
import type { Fix } from '../result/fix.js';
import { identifyFindings } from '../sources/findings.js';
import type { LintOutcome } from '../sources/source.js';
import { detectStyle } from '../syntax/file-style.js';
import { Source, tryParse } from '../syntax/source.js';
import type { DiskCache } from '../system/disk-cache.js';
import { shortHash } from '../system/hash.js';
import { EditHistory } from './edit-history.js';

type Linted = Extract<LintOutcome, { kind: 'linted' }>;

/** What callers may read of one of tonight's files. */
export interface OpenFile {
  readonly name: string;
  readonly bom: string;
  readonly original: string;
  readonly text: string;
  /** Of its name, its first text and what ESLint said of that. */
  readonly fingerprint: string;
  readonly initial: readonly Finding[];
  readonly findings: readonly Finding[];
  /** How many errors the repo's own config finds in its first text, by rule. */
  readonly ownErrors: Record<string, number>;
  /** Why the file has no syntax tree, and so no complexity counts and no edits. */
  readonly unmeasured: string | undefined;
}

/** One of tonight's files. Its syntax tree can be released and rebuilt, since a thousand of them would fill the memory. */
export class TrackedFile implements OpenFile {
  readonly history: EditHistory<Fix>;
  readonly fingerprint: string;
  readonly initial: Finding[];
  readonly ownErrors: Record<string, number>;
  readonly unmeasured: string | undefined;
  text: string;
  findings: Finding[];
  prettierClean: boolean | undefined;
  private source: Source | undefined;
  private live: FileState | undefined;

  constructor(
    readonly name: string,
    readonly bom: string,
    readonly original: string,
    private readonly linted: Linted,
    cache: DiskCache,
  ) {
    this.fingerprint = shortHash([name, original, linted.messages, linted.ownErrors], 32);
    const { known, keep } = cache.at<ReturnType<TrackedFile['identify']>>('findings', this.fingerprint);
    ({ initial: this.initial, unmeasured: this.unmeasured } = known ?? keep(this.identify()));
    this.findings = this.initial;
    this.ownErrors = linted.ownErrors;
    this.text = original;
    this.history = new EditHistory(original);
  }

  private identify(): { initial: Finding[]; unmeasured: string | undefined } {
    const { name, original, linted } = this;
    const parsed = linted.messages.length > 0 ? tryParse(name, original) : undefined;
    this.source = parsed instanceof Source ? parsed : undefined;
    return {
      initial: identifyFindings(name, original, this.source, linted.messages),
      unmeasured: parsed instanceof Error ? parsed.message : undefined,
    };
  }

  get state(): FileState {
    const source = (this.source ??= new Source(this.name, this.text));
    const { bom, findings, linted, prettierClean = false } = this;
    const { silenced, hiddenErrors } = linted;
    this.live ??= { source, bom, findings, silenced, hiddenErrors, style: detectStyle(source), prettierClean };
    return this.live.prettierClean === prettierClean ? this.live : (this.live = { ...this.live, prettierClean });
  }

  set state(state: FileState) {
    this.live = state;
    this.source = state.source;
    this.text = state.source.text;
    this.findings = state.findings;
  }

  /** Like setting `state`, without a syntax tree. */
  moveTo(text: string, findings: Finding[]): void {
    this.release();
    this.text = text;
    this.findings = findings;
  }

  release(): void {
    this.source = undefined;
    this.live = undefined;
  }
}
