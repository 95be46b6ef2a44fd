import type { TemplateCheck } from '../frameworks/checkers.js';
import type { Cause } from '../result/finding.js';
import type { Evidence, TypeLabel } from '../result/fix-labels.js';
import type { Assumption } from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import type { Shape } from '../result/shapes.js';
import type { Span } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';

/** The texts that differ from those on disk, by path from the repo's root, without a byte order mark. */
export type Texts = Record<string, string>;

export interface FileSpan extends Span {
  file: string;
}

/** What a rule's finding asks of the compiler. */
export type TypeQuestion =
  'explicit-any' | 'unsafe-value' | 'return-type' | 'needless-async' | 'non-null' | 'unused-parameter' | 'project-type';

export interface Suggestion {
  edits: Record<string, Edit[]>;
  /** It derives nothing, so it waits until no other change can bring a type here. */
  isLastResort?: boolean;
  /** For an edit that is made only under a proposal. */
  assumption?: Assumption;
  /** Import statements that the finding's file needs. A relative path starts at the repo's root. */
  imports?: string;
  /** The type that it takes a value to have. */
  typeName?: string;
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
export interface EmitRule {
  dropsUnusedCode?: boolean;
  ignoresAsync?: boolean;
}

/** What the compiler holds a kind of change to, beyond adding no error and weakening no type. */
export interface TypeRules {
  /** Whether a file that the compiler does not fully check may not be changed. */
  needsProject: 'always' | 'for-typed-files' | 'never';
  /**
   * What becomes of the types that other files see. `untouched`: the evidence shows that they stay. `same`: they must.
   * Else every file that sees them is checked.
   */
  exports: 'untouched' | 'same' | 'may-narrow' | 'may-lose-promises';
  /** A module, from `src/`, that exports a `Policy` as `assess`. It runs in the compiler's process, where the types are. */
  policy: string | undefined;
}

/** One change set of a batch. */
export interface BatchChange {
  /** What it assumes is noted, and not refused. */
  isProposed?: boolean;
  /** Its proposal says that values have the types which it writes. */
  claimsType?: boolean;
  /** As proposed, to the text before the batch. */
  edits: Record<string, Edit[]>;
  /** What it wrote, formatting included, in the text after the batch. */
  places: FileSpan[];
}

export interface BatchTexts {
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
  /** The same for the same error of the compiler's, in any batch. */
  key?: string;
}

export interface Assessment {
  changesExports?: boolean;
  typeLabel?: TypeLabel;
  /** The checks that must pass on the result, since only they read some files that see the change. */
  needsChecks?: string[];
  /** Of a proposed change. */
  assumed?: Assumption[];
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
  /** Where each finding's `any` starts. */
  causes: { request: Operations['suggest']['request']; result: (Cause | null)[] };
  /** The types of the values around a place. */
  describe: { request: { texts: Texts; file: string; start: number }; result: string[] };
  /** The declared types that start at these offsets. */
  shapes: { request: { texts: Texts; file: string; places: number[] }; result: (Shape | null)[] };
  doubtedPrimitives: { request: { texts: Texts; places: FileSpan[]; values: string[] }; result: string[] };
  emit: { request: BatchTexts & { rule: EmitRule }; result: { evidence: Evidence[]; problems: Problem[] } };
  verify: { request: BatchTexts & { rules: TypeRules }; result: BatchVerdict };
  /** For each place, the changes that its types come from. */
  attribute: { request: Pick<BatchTexts, 'after' | 'changes'> & { places: FileSpan[] }; result: number[][] };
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
