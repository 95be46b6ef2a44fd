import { identifyFindings } from '../lint/findings.js';
import type { LintOutcome } from '../lint/protocol.js';
import { Source, tryParse } from '../lint/source.js';
import type { FixRecord } from '../result/fix.js';
import { detectStyle } from './file-style.js';
import type { FileState, OpenFinding } from './proposal.js';
import { Weave } from './weave.js';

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

/** One of tonight's files. Its syntax tree can be let go and rebuilt, since a thousand of them would fill the memory. */
export class TrackedFile {
  readonly weave: Weave<Fix>;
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
  ) {
    const parsed = linted.messages.length > 0 ? tryParse(file, original) : undefined;
    this.source = parsed instanceof Source ? parsed : undefined;
    this.unmeasured = parsed instanceof Error ? parsed.message : undefined;
    this.initial = identifyFindings(file, original, this.source, linted.messages).map((finding) =>
      plain({ ...finding, key: finding.id }),
    );
    this.findings = this.initial;
    this.text = original;
    this.weave = new Weave(original);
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

  release(): void {
    this.source = undefined;
    this.live = undefined;
  }
}
