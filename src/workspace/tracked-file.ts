import { identifyFindings } from '../linter/findings.js';
import type { LintOutcome } from '../linter/protocol.js';
import { Source, tryParse } from '../syntax/source.js';
import type { FixRecord } from '../result/fix.js';
import { shortHash } from '../system/hash.js';
import type { DiskCache } from '../system/disk-cache.js';
import { detectStyle } from '../syntax/file-style.js';
import type { FileState, OpenFinding } from '../judge/proposal.js';
import { EditHistory } from './edit-history.js';

/** What it takes to make a fix again on a later version of its function. */
export interface Redo extends FixRecord {
  before: string;
  after: string;
}

export interface Fix extends Redo {
  resolved: PlainFinding[];
  path: string;
  lines: number;
  reused: boolean;
}

/** A finding without its syntax tree. */
export type PlainFinding = Omit<OpenFinding, 'fn'> & { functionId: string | undefined };

export function plain({ fn, ...finding }: OpenFinding): PlainFinding {
  return { ...finding, functionId: fn?.id };
}

type Linted = Extract<LintOutcome, { kind: 'linted' }>;

type InitialFindings = Pick<TrackedFile, 'initial' | 'unmeasured'>;

/** One of tonight's files. Its syntax tree can be let go and rebuilt, since a thousand of them would fill the memory. */
export class TrackedFile {
  readonly history: EditHistory<Fix>;
  /** Of its name, its first text and what ESLint said of that. */
  readonly fingerprint: string;
  readonly initial: PlainFinding[];
  /** Why the file has no tree, and so no counts and no edits. */
  readonly unmeasured: string | undefined;
  findings: PlainFinding[];
  prettierClean: boolean | undefined;
  private text: string;
  private source: Source | undefined;
  private live: FileState | undefined;

  constructor(
    readonly file: string,
    readonly bom: string,
    readonly original: string,
    private readonly linted: Linted,
    cache: DiskCache,
  ) {
    this.fingerprint = shortHash([file, original, linted.messages], 32);
    const { known, keep } = cache.at<InitialFindings>('findings', this.fingerprint);
    ({ initial: this.initial, unmeasured: this.unmeasured } = known ?? keep(this.read()));
    this.findings = this.initial;
    this.text = original;
    this.history = new EditHistory(original);
  }

  private read(): InitialFindings {
    const { file, original, linted } = this;
    const parsed = linted.messages.length > 0 ? tryParse(file, original) : undefined;
    this.source = parsed instanceof Source ? parsed : undefined;
    const findings = identifyFindings(file, original, this.source, linted.messages);
    return {
      initial: findings.map((finding) => plain({ ...finding, key: finding.id })),
      unmeasured: parsed instanceof Error ? parsed.message : undefined,
    };
  }

  private stateOf(source: Source, findings: PlainFinding[]): FileState {
    const functions = new Map(source.functions.map((fn) => [fn.id, fn]));
    return {
      source,
      bom: this.bom,
      findings: findings.map(({ functionId, ...finding }) => ({ ...finding, fn: functions.get(functionId ?? '') })),
      silenced: this.linted.silenced,
      style: detectStyle(source),
      prettierClean: this.prettierClean ?? false,
    };
  }

  get state(): FileState {
    return (this.live ??= this.stateOf(this.source ?? new Source(this.file, this.text), this.findings));
  }

  set state(state: FileState) {
    this.live = state;
    this.source = state.source;
    this.text = state.source.text;
    this.findings = state.findings.map(plain);
  }

  get initialState(): FileState {
    return this.stateOf(new Source(this.file, this.original), this.initial);
  }

  /** Like setting `state`, without a tree. */
  moveTo(text: string, findings: PlainFinding[]): void {
    this.release();
    this.text = text;
    this.findings = findings;
  }

  release(): void {
    this.source = undefined;
    this.live = undefined;
  }
}
