import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { z } from 'zod';
import { ReplacementEntry } from '../../config/schema.js';
import { inertJson } from '../../report/text.js';
import type { Key } from '../../result/fix-labels.js';
import type { Place } from '../../result/fix.js';
import { EFFECTS, ORIGINS } from '../../result/proposal.js';
import { parseJson } from '../../system/json.js';

const MAX_INFLATED_BYTES = 16_000_000;

/** Hex strings of one length, stored as base64 to save a third of the room. */
export function packed<Hex extends string = Key>(length: number): z.ZodCodec<z.ZodString, z.ZodType<Hex[], Hex[]>> {
  return z.codec(z.string(), z.custom<Hex[]>(), {
    decode: (text) =>
      (Buffer.from(text, 'base64')
        .toString('hex')
        .match(new RegExp(`.{${length}}`, 'g')) ?? []) as Hex[],
    encode: (ids) => Buffer.from(ids.join(''), 'hex').toString('base64'),
  });
}

/** By key. */
export const Places = z.record(
  z.string(),
  z.object({ commit: z.string().regex(/^[0-9a-f]{40,}$/), file: z.string(), offset: z.int(), ruleId: z.string() }),
);

function inflatePlaces(text: string): Record<string, Place> {
  try {
    const json = inflateRawSync(Buffer.from(text, 'base64'), { maxOutputLength: MAX_INFLATED_BYTES }).toString();
    return Places.safeParse(parseJson(json)).data ?? {};
  } catch {
    // A person mangled it. The keys then count as ids.
    return {};
  }
}

/** Places repeat their commits, files and rules, so they compress well. */
export function deflatePlaces(places: Record<string, Place>): string {
  return deflateRawSync(JSON.stringify(places)).toString('base64');
}

export const StoredProposal = z.object({
  id: z.string().regex(/^[0-9a-f]{12}$/),
  ruleId: z.string(),
  title: z.string(),
  effect: z.enum(EFFECTS),
  sentence: z.string(),
  origin: z.enum(ORIGINS),
  replacement: ReplacementEntry.optional(),
  learnedFrom: z.string().optional(),
});

/** What people decided in one pull request. The marker holds it, and a commit or a comment holds a copy. */
export const DeclineRecord = z.object({
  /** Declined, beyond what earlier pull requests say. */
  declined: packed(12),
  /** The declined findings that one change set resolved. They are allowed again together. */
  changeSets: z.array(packed(12)).optional(),
  /** Declined in earlier pull requests, and allowed again. */
  restored: packed(12),
  places: z.codec(z.string(), Places, { decode: inflatePlaces, encode: deflatePlaces }).optional(),
  /** Whole rules, in the same two senses. */
  declinedRules: z.array(z.string()).optional(),
  restoredRules: z.array(z.string()).optional(),
  /** Every proposal that is accepted now, those of earlier pull requests included. */
  accepted: z.array(StoredProposal).optional(),
});

export type DeclineRecord = z.output<typeof DeclineRecord>;

export function writeDeclines(record: DeclineRecord): string {
  return inertJson(DeclineRecord.encode(record));
}

export function readDeclines(json: string): DeclineRecord | undefined {
  return DeclineRecord.safeParse(parseJson(json)).data;
}

/** For declines that no commit records safely: the night pushed nothing, or a person drops commits from this branch. */
export function declinesComment(round: number, record: DeclineRecord): string {
  const text = 'nightmend saw that fixes were declined here, and will not propose them again.';
  return `${text}\n\n<!-- nightmend-declined:v3 ${round} ${writeDeclines(record)} -->`;
}

/** The newest copy among a pull request's commits and comments, for when its description has lost the marker. */
export function latestCopy(
  commits: { round?: number; declines?: DeclineRecord }[],
  comments: string[],
): DeclineRecord | undefined {
  const commented = comments.map((comment) => {
    const [, round, json = ''] = /^<!-- nightmend-declined:v[23] (\d+) (\{.*\}) -->/m.exec(comment) ?? [];
    return { round: Number(round), declines: readDeclines(json) };
  });
  const copies = [...commits, ...commented].filter(({ declines }) => declines);
  return copies.sort((a, b) => (a.round ?? 0) - (b.round ?? 0)).at(-1)?.declines;
}
