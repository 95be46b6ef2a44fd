import type { Finding } from './finding.js';

export const AUTHORS = ['eslint', 'recipe', 'model'] as const;
export type Author = (typeof AUTHORS)[number];

export const GRADES = ['identical', 'compared', 'analysed', 'checked'] as const;
export type Evidence = (typeof GRADES)[number];

/** judge/kinds.ts says what each may edit, and what evidence it needs. */
export const CHANGE_KINDS = ['body', 'types', 'imports', 'async'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** How much is known of a type that replaces `any`. */
export const TYPE_LABELS = ['inferred', 'unknown', 'claimed'] as const;
export type TypeLabel = (typeof TYPE_LABELS)[number];

/** Where a finding was. The offset counts in the file's text without a byte order mark and with LF line ends. */
export interface Place {
  commit: string;
  file: string;
  offset: number;
  ruleId: string;
}

/** One accepted change set, as its commit's trailer records it. */
export interface FixRecord {
  /**
   * Of the findings that it removes: their ids for a `body` change, else their anchors. Once it is committed, these
   * are keys (draft/finding-keys.ts), and declining the fix declines them.
   */
  ids: string[];
  /** By key. Fixes of earlier versions have none. */
  places?: Record<string, Place>;
  /** The place and rule of the finding that it was made for. */
  file: string;
  line: number;
  ruleId: string;
  /** The id of the edited function, or of the function around that finding, or `TOP_LEVEL`. */
  function: string;
  by: Author;
  /** The tool that made the edit, such as `autofix` or `rename_variable`. */
  tool: string;
  evidence: Evidence;
  /** The inputs of the comparison came from declared types, so it says nothing of values that break them. */
  restsOnTypes?: boolean;
  kind: ChangeKind;
  /** Every file that it edits. */
  files: string[];
  /** It changes a type that other files can see, so their changes to types may rest on it. */
  changesExports?: boolean;
  typeLabel?: TypeLabel;
}

/** What it takes to make a fix again on a later text. Only a model's fix needs its function's two versions. */
export interface Redo extends FixRecord {
  before: string;
  after: string;
}

/** A change set that the judge accepted tonight. */
export interface Fix extends Redo {
  resolved: Finding[];
  /** Lines added plus lines removed. */
  lines: number;
  /** The draft already had it, so it does not count against tonight's limit. */
  isInDraft: boolean;
  /** The checks that must work, since only they read some files that see the change. */
  needsChecks?: string[];
  /** The texts of expressions that the compiler must confirm to be primitives. */
  primitives?: string[];
  /** Changes to types that were judged together share this number, and may rest on each other. */
  batch?: number;
}

/** The fixes of one commit, each at its line there, and the new text of every file that the commit changes. */
export interface FixGroup<Member extends FixRecord = FixRecord> {
  fixes: Member[];
  contents: Map<string, string>;
}
