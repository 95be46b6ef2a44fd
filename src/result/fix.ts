import type { Anchor, Finding, FindingId } from './finding.js';
import type { Author, Evidence, Key, TypeLabel } from './fix-labels.js';
import type { ProposalFacts } from './proposal.js';

/** Where a finding was. The offset counts in the file's text without a byte order mark and with LF line ends. */
export interface Place {
  commit: string;
  file: string;
  offset: number;
  ruleId: string;
}

/** What is known of an accepted change set, tonight and later. */
export interface FixFacts {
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
  /** The name of its `Kind`. */
  kind: string;
  /** Every file that it edits. */
  files: string[];
  /** It changes a type that other files can see. */
  changesExports?: boolean;
  typeLabel?: TypeLabel;
  /** The program that reported its finding, unless that is ESLint. */
  linter?: string;
  /** The accepted proposal that it was made under. */
  proposal?: ProposalFacts;
  /** The words that a model chose for this site, such as an `alt` text. */
  value?: string;
}

/** A fix as its commit's trailer records it. */
export interface FixRecord extends FixFacts {
  /** The findings that it removes. Declining the fix declines them. */
  ids: Key[];
  /** Fixes of version 1 have none. */
  places?: Record<Key, Place>;
}

/** Edits with the text that they were made to: that of one function, if they name one, or else of the whole file. */
export interface FileEdits {
  function?: string;
  before: string;
  edits: { start: number; end: number; text: string }[];
}

/** What it takes to remake a fix, or the fixes of one commit, on a later text. */
export interface EarlierFix extends FixFacts {
  findings: (FindingId | Anchor)[];
  /** Empty where they cannot be told from those of a fix that is not wanted. */
  edits: Record<string, FileEdits>;
}

/** A change set that the judge accepted tonight. */
export interface Fix extends EarlierFix {
  resolved: Finding[];
  /** Lines added plus lines removed. */
  lines: number;
  /** The draft already had it, so it does not count against tonight's limit. */
  isInDraft: boolean;
  /** The checks that must work, since only they read some files that see the change. */
  needsChecks?: string[];
  /** Fixes that were judged together share this number, and may rest on each other. */
  batch: number;
}

/** The fixes of one commit, each at its line there, and the new text of every file that the commit changes. */
export interface FixGroup<Member extends FixFacts = FixRecord> {
  fixes: Member[];
  contents: Map<string, string>;
}
