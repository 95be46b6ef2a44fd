import type { FileVersions } from '../records/file-versions.js';
import type { DraftCommit } from '../records/trailers.js';

/** The draft at one commit, which has the base merged in. */
export interface DraftHead {
  versions: FileVersions;
  head: string;
  baseCommit: string;
  commits: DraftCommit[];
}
