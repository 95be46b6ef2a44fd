import type { Finding } from '../result/finding.js';
import type { Author } from '../result/fix-labels.js';
import type { Fix } from '../result/fix.js';
import type { Assumption, ProposalFacts } from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import type { Edit } from '../syntax/edits.js';
import type { FileStyle } from '../syntax/file-style.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import type { Source } from '../syntax/source.js';
import type { Kind } from './kind.js';

/** A file as it is now, linted and measured. */
export interface FileState {
  source: Source;
  /** ESLint's ranges leave out a byte order mark, so it is kept beside the text. */
  bom: string;
  findings: Finding[];
  silenced: number;
  hiddenErrors: number;
  style: FileStyle;
  prettierClean: boolean;
}

/** Marks a change set that is made only under an accepted proposal. The judge adds what else the edit assumes. */
export interface Proposed extends Pick<ProposalFacts, 'title' | 'origin' | 'replacement' | 'learnedFrom'> {
  /** The first part of the proposal's id. */
  edit: string;
  /** What the edit is known to assume. */
  assumption?: Assumption;
  /** The edit is not known to change behaviour, so both versions are compared. */
  isCompared?: boolean;
  /** The assumption is that values have the types which the edit writes. */
  claimsType?: boolean;
}

/** Edits that someone would like to make to the files as they are now. They are accepted or refused as a whole. */
export interface ChangeSet {
  kind: Kind;
  edits: ReadonlyMap<string, Edit[]>;
  /** The finding that must go. Without one, any finding will do. */
  target?: Finding;
  /** More findings that must go with the target, in a change to a body. */
  companions?: {
    findings: Finding[];
    /** The edits for one that is still there, once the other edits are in. */
    editsFor(file: FileState, finding: Finding): Edit[];
  };
  /** For the record only. No verdict depends on these two. */
  by: Author;
  tool: string;
  /** A fixed procedure wrote the edits, so a shorter comparison will do. Anything else gets the strictest. */
  isMechanical?: boolean;
  /** A fix that the draft already had, which does not count against tonight's limit. */
  isInDraft?: boolean;
  proposed?: Proposed;
  /** The words that a model chose for this site. */
  value?: string;
  /** More edits once all of a batch's are in a file, such as the removal of an import that only they were using. */
  tidyUp?(before: FileState, after: Source): Edit[];
}

/** An edit, with the finding whose fixer or suggestion it is. */
export type FixerEdit = Edit & { fixer?: Finding };

/** A change set that is within its kind's scope, on its way through the judge. */
export interface Member extends ChangeSet {
  edits: ReadonlyMap<string, FixerEdit[]>;
  /** The one function that it may edit, for a kind that is held to one. */
  fn?: MeasuredFunction;
  /** The edits are the linter's own fixes of the targets, whoever sent them. */
  isOwnFix?: boolean;
}

export interface Acceptance {
  kind: 'accepted';
  fix: Fix;
}

export type Verdict = Acceptance | Refusal;

/** Ordered edits of one fix, to a file's text as the steps before it left that. */
export interface EditStep {
  fix: Fix;
  file: string;
  edits: Edit[];
}

/** What the judge made of a batch. A change set without a verdict was in another's way, and is to be proposed again. */
export interface Judgement {
  verdicts: Map<ChangeSet, Verdict>;
  steps: EditStep[];
  /** The files whose text or findings the accepted change sets changed. */
  files: FileState[];
}

export function editsIn(file: string, edits: Edit[]): ChangeSet['edits'] {
  return new Map([[file, edits]]);
}

export function targetsOf({ target, companions }: ChangeSet): Finding[] {
  return target ? [target, ...(companions?.findings ?? [])] : [];
}

/** The same for the same edits, wherever other fixes have moved them. */
export function writtenBy({ edits }: ChangeSet): string {
  return JSON.stringify([...edits.values()].flat().map(({ text }) => text));
}
