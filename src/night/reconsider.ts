import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { DeclinedRules } from '../draft/declines/declined-rules.js';
import type { DraftReport } from '../result/night.js';
import { isNamed, type Acceptances, type Proposal } from '../result/proposal.js';
import { readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';

const ID = /^[0-9a-f]{12}$/;
const Report = z.object({
  findings: z.array(
    z.object({
      id: z.string(),
      anchor: z.string().optional(),
      reason: z.string().optional(),
      declinedAs: z.array(z.string()).optional(),
    }),
  ),
});

export interface Reconsidered {
  /** The keys of the declines that a report has for the given ids, the names of rules, or `all`. */
  ids: string[];
  /** The ids whose declines only tonight's lint can tell. */
  unresolved: string[];
}

/**
 * A fix is declined by its findings' keys, and `--reconsider` is given an id. That id shifts when a
 * finding that looks alike is fixed, so the newest report that lists it as declined says which finding was meant.
 */
export function resolveReconsidered(given: string[], reportsFolder: string): Reconsidered {
  const unresolved = new Set(given.filter((name) => ID.test(name)));
  const keys: string[] = given.filter((name) => name && !ID.test(name));
  const runs = unresolved.size > 0 && existsSync(reportsFolder) ? readdirSync(reportsFolder).sort().reverse() : [];
  for (const run of runs) {
    if (unresolved.size === 0) break;
    const report = Report.safeParse(parseJson(readIfThere(path.join(reportsFolder, run, 'report.json')) ?? '')).data;
    for (const { id, anchor, reason, declinedAs } of report?.findings ?? []) {
      if (anchor && reason === 'declined' && unresolved.delete(id)) keys.push(...(declinedAs ?? [id, anchor]));
    }
  }
  return { ids: keys, unresolved: [...unresolved] };
}

/** A note for each name in `--reconsider` that can mean nothing. */
export function unknownNames({ ids }: Reconsidered, { now, reconsidered }: DeclinedRules): string[] {
  const declined = now.size > 0 ? `Declined rules: ${[...now].join(', ')}.` : 'No rule is declined.';
  return ids
    .filter((name) => name !== 'all' && !ID.test(name) && !reconsidered.includes(name))
    .map((name) => `--reconsider ${name} names no declined rule, and is no finding's id. ${declined}`);
}

/** A note for each name in `--accept` that accepted nothing, and one where there was no pull request to record it in. */
export function unusedAcceptances(
  { given, recorded }: Acceptances,
  proposals: Proposal[],
  draft: DraftReport,
): string[] {
  const unused = given.filter((name) => ![...recorded, ...proposals].some((proposal) => isNamed([name], proposal)));
  const isLost =
    unused.length < given.length && !draft.planned && (draft.number === undefined || draft.action === 'paused');
  return [
    ...unused
      .filter((name) => name !== 'all')
      .map(
        (name) => `--accept ${name} names no proposal for the files that were swept. \`nightmend tasks\` lists them.`,
      ),
    ...(isLost
      ? ['No pull request was written, so --accept holds only for this run. "accept" in the config lasts.']
      : []),
  ];
}
