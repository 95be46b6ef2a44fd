import type { Marker } from '../records/marker.js';
import type { DraftCommit } from '../records/trailers.js';
import type { DeclineRecord } from './decline-record.js';

/** One of our pull requests, with what its body and its commits say. */
export interface DraftRecord {
  body: string;
  marker: Marker | undefined;
  commits: DraftCommit[];
  /** Stands in for the marker's declines, if a person removed it. */
  copy?: DeclineRecord;
  isMerged?: boolean;
}
