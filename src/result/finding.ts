import type { Author, Evidence, Key, TypeLabel } from './fix-labels.js';
import type { Reason } from './reasons.js';

/** An edit as ESLint writes it. */
export interface TextFix {
  range: [number, number];
  text: string;
  /** Which of its rule's suggestions this is. */
  name?: string;
  /** What the rule says that the suggestion does. */
  description?: string;
}

export interface Maintainability {
  /** 0 to 171; lower is harder to maintain. */
  index: number;
  halsteadEffort: number;
}

/** Of a finding's rule, function and words, with a count among those that look alike. */
export type FindingId = string & { readonly identity: 'id' };

/** A second id, of the code around a finding. It stays the same when findings that look alike are fixed. */
export type Anchor = string & { readonly identity: 'anchor' };

/** What the report says of every finding. */
export interface FindingFacts {
  /** In the text that the night began with. */
  id: FindingId;
  anchor: Anchor;
  file: string;
  line: number;
  column: number;
  ruleId: string;
  message: string;
  severity: 'warning' | 'error';
  /** The id of the function around it. In the report, a complex function further out takes its place. */
  function: string | null;
  complexity: number | null;
  /** The program that reports it, unless that is ESLint. */
  linter?: string;
  /** Of the complex function around it. */
  maintainability?: Maintainability;
  /** The id of the proposal that it waits for, or was fixed under. */
  proposal?: string;
}

/** One ESLint finding, from lint to report. It is plain data, so it can be cached and sent to a child. */
export interface Finding extends FindingFacts {
  start: number;
  end: number;
  fix?: TextFix;
  suggestions: TextFix[];
  /** The rule says that it only moves white space and punctuation. */
  layout: boolean;
  /** Why no function body may be edited for it. */
  skipReason?: Reason;
  /** Why no model is asked to rewrite its function. */
  beyondRewrite?: string;
}

export interface FixedFinding extends FindingFacts {
  status: 'fixed';
  by: Author;
  tool: string;
  evidence: Evidence;
  restsOnTypes?: boolean;
  kind: string;
  typeLabel?: TypeLabel;
}

export interface FlaggedFinding extends FindingFacts {
  status: 'flagged';
  reason: Reason;
  detail?: string;
  /** The keys under which the draft records that a person declined its fix. */
  declinedAs?: Key[];
  cause?: Cause;
  /** The error that the right type would show, because a value may be missing. */
  bug?: string;
  /** The line once tonight's fixes are in. */
  lineAfter: number;
  /** Its line was added or edited since the last tag. */
  isNew?: boolean;
}

export type ReportedFinding = FixedFinding | FlaggedFinding;

/** Where some findings come from, such as the place at which an `any` starts. */
export interface Cause {
  file: string;
  line: number;
  /** Text from the repo is in code spans. */
  what: string;
}
