import type { Finding } from '../linter/findings.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import type { Source } from '../syntax/source.js';
import type { Author } from '../result/fix.js';
import type { Edit } from '../syntax/edits.js';
import type { FileStyle } from '../syntax/file-style.js';

/** A finding that is followed through tonight's edits. */
export interface OpenFinding extends Finding {
  /** Its id in the text that the night began with. */
  key: string;
}

/** A file as it is now, linted and measured. */
export interface FileState {
  source: Source;
  /** ESLint's ranges leave out a byte order mark, so it is kept beside the text. */
  bom: string;
  findings: OpenFinding[];
  silenced: number;
  style: FileStyle;
  prettierClean: boolean;
}

/** An edit that someone would like to make to the text as it is now. */
export interface Proposal {
  edits: Edit[];
  /** The finding that must go. Without one, any finding will do. */
  target?: OpenFinding;
  by: Author;
  tool: string;
  /** A fix that the draft already had, which does not count against tonight's limit. */
  reused?: boolean;
}

/** Whether two function paths may name the same text: one is the other, or lies inside it. */
export function pathsOverlap(a: string, b: string): boolean {
  return a === b || a === TOP_LEVEL || b === TOP_LEVEL || a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}
