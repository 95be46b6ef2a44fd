import { z } from 'zod';
import { inertJson } from '../../report/text.js';
import { parseJson } from '../../system/json.js';
import { DeclineRecord, packed, StoredProposal } from '../declines/decline-record.js';
import { madeByNewerVersion } from './trailers.js';

const VERSION = 4;
export const MARKER_LINE = /^<!-- nightmend:v(\d+) (\{.*\}) -->[ \t\r]*$/m;
/** At 8 characters each, this many ids leave half of the body for people. */
export const MAX_IDS = 3500;

/** The base branch's debt on one day. `of` is a hash of what was counted. */
const DebtRecord = z.object({ of: z.string(), date: z.iso.date(), count: z.int() });
export type DebtRecord = z.output<typeof DebtRecord>;

const Marker = z.object({
  round: z.int(),
  /** The oldest commit with unfinished work, or `all`. */
  since: z.string().regex(/^(all|[0-9a-f]{40,})$/),
  /** The findings that this pull request fixes. */
  proposed: packed(12),
  /** There were too many to list, so the commits' trailers must be read. */
  partial: z.boolean().optional(),
  ...DeclineRecord.shape,
  /** The stored name of `toRemake`: allowed again, and not yet fixed again. */
  owed: packed(12),
  /** The proposals that have a box, so that a tick says what was accepted. */
  offered: z.array(StoredProposal).optional(),
  /** A hash of each line that nightmend wrote, to tell them from a person's. */
  lines: packed<string>(6),
  title: z.string(),
  /** It is a draft only by its `WIP:` title. */
  byTitle: z.boolean(),
  /** The branches that the draft had before the base branch was renamed. */
  formerBranches: z.array(z.string()).optional(),
  /** The first count in this pull request's time, for the trend. */
  debt: DebtRecord.optional(),
  /** nightmend closed it, which declines nothing. */
  closedByUs: z.boolean().optional(),
});

export type Marker = z.output<typeof Marker>;

export function writeMarker(marker: Marker): string {
  return `<!-- nightmend:v${VERSION} ${inertJson(Marker.encode(marker))} -->`;
}

/** Nothing, if a person removed or mangled it. */
export function readMarker(body: string): Marker | undefined {
  const [, version, json = ''] = MARKER_LINE.exec(body) ?? [];
  if (Number(version) > VERSION) throw madeByNewerVersion('The pull request');
  return Marker.safeParse(parseJson(json)).data;
}
