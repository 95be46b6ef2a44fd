import type { TemplateCheck } from '../frameworks/checkers.js';
import type { ChangeKind, Evidence, TypeLabel } from '../result/fix.js';
import type { Refusal } from '../result/reasons.js';
import type { Span } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';

/** The texts that differ from those on disk, by path from the repo's root, without a byte order mark. */
export type Texts = Record<string, string>;

export interface FileSpan extends Span {
  file: string;
}

/** What a rule's finding asks of the compiler. */
export type TypeQuestion = 'explicit-any' | 'unsafe-value' | 'return-type' | 'needless-async';

export interface Suggestion {
  edits: Record<string, Edit[]>;
  /** It derives nothing, so it waits until no other change can bring a type here. */
  isLastResort?: boolean;
}

/** A way to type a site that the compiler cannot settle alone, since somebody must choose the type or name it. */
export interface TypeChoice {
  kind: 'existing' | 'interface' | 'type-parameter';
  name: string;
  /** The keys of an existing type, or the lines of a new interface. */
  members: string[];
  /** For a new type: a free name that the code itself suggests. */
  idea?: string;
  edits: Record<string, Edit[]>;
}

/** How far the emitted JavaScript may differ. */
export type EmitRule = 'same' | 'less-unused-code' | 'less-async';

/** One change set of a batch. */
export interface BatchChange {
  kind: ChangeKind;
  /** As proposed, to the text before the batch. */
  edits: Record<string, Edit[]>;
  /** What it wrote, formatting included, in the text after the batch. */
  places: FileSpan[];
  /** The texts of expressions near those places that must be primitives. */
  primitives?: string[];
}

export interface Batch {
  before: Texts;
  after: Texts;
  /** For each file that the batch changes, the ordered edits that lead from one text to the next. */
  layers: Record<string, Edit[][]>;
  changes: BatchChange[];
}

export interface Problem {
  refusal: Refusal;
  /** The indexes of the changes that may have caused it. */
  suspects: number[];
}

export interface Assessment {
  evidence: Evidence;
  changesExports: boolean;
  typeLabel?: TypeLabel;
  /** The checks that must pass on the result, since only they read some files that see the change. */
  needsChecks?: string[];
}

export interface BatchVerdict {
  problems: Problem[];
  /** One for each change. */
  assessments: Assessment[];
  /** Files that the batch does not edit, in which a type changed. */
  affected: string[];
}

export interface Operations {
  /** Builds the program that holds a file, ahead of the questions about it. False, where no project holds it. */
  prepare: { request: { file: string }; result: boolean };
  /** Closes the projects that hold none of the files. */
  keep: { request: { files: string[] }; result: void };
  suggest: {
    request: { texts: Texts; questions: (FileSpan & { question: TypeQuestion })[] };
    result: (Suggestion[] | Refusal)[];
  };
  /** `name` is what a new type is to be called. Where it is taken, only existing types are offered. */
  choices: { request: Operations['suggest']['request'] & { name: string }; result: TypeChoice[][] };
  /** The types of the values around a place. */
  describe: { request: { texts: Texts; file: string; start: number }; result: string[] };
  /** Without an emit rule, the running code may differ, and only the types are compared. */
  verify: { request: Batch & { emit?: EmitRule }; result: BatchVerdict };
  /** For each place, the changes that its types come from. */
  attribute: { request: Pick<Batch, 'after' | 'changes'> & { places: FileSpan[] }; result: number[][] };
}

/** What a child is told when it starts. */
export interface CompilerSetUp {
  root: string;
  /** The files that git holds. Any other that a program reads is ignored code. */
  files: string[];
  configs: string[];
  /** The repo's own TypeScript, where ours stands in for it. */
  standsInFor?: number;
  templateChecks: TemplateCheck[];
}

export type CompilerRequest = {
  [Op in keyof Operations]: { op: Op } & Operations[Op]['request'];
}[keyof Operations];
