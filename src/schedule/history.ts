import path from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import { acceptCommand, reachOfProposal, waiting } from '../report/proposals.js';
import type { Debt, DraftReport, NightResult } from '../result/night.js';
import type { Proposal } from '../result/proposal.js';
import { jsonLinesLog } from '../system/files.js';
import { parseJson } from '../system/json.js';
import { readStoredText } from '../system/stored.js';
import { showWallTime, wallTime } from './state.js';

export type StartedBy = 'schedule' | 'catch-up' | 'trigger' | 'hand';

export interface Entry {
  time: string;
  repo: string;
  by: StartedBy;
  outcome: 'done' | 'failed' | 'stopped' | 'missed';
  /** For all but `done`. */
  why?: string;
  fixed?: number;
  flagged?: number;
  /** How many files were linted. */
  files?: number;
  debt?: Pick<Debt, 'before' | 'after' | 'counted'> & { comments?: number };
  draft?: Pick<DraftReport, 'action' | 'number' | 'url' | 'why'>;
  /** Findings waited for a model. */
  modelMissing?: boolean;
  /** The largest of those that wait for a decision. */
  proposals?: Pick<Proposal, 'id' | 'ruleId' | 'title' | 'findings' | 'isEstimate' | 'inComplexFunctions'>[];
}

export type Event = 'failed' | 'missed' | 'opened' | 'paused' | 'model-missing' | 'proposals';

export interface Alert {
  event: Event;
  repo: string;
  message: string;
}

const NIGHTS_WITHOUT_MODEL = 3;
const MOST_PROPOSALS = 5;
const StoredEntry = z.object({
  version: z.literal(1),
  time: z.string().refine((time) => !Number.isNaN(Date.parse(time))),
  repo: z.string(),
  by: z.string(),
  outcome: z.string(),
  why: z.string().optional(),
});

export function historyFile(home: Home): string {
  return path.join(home.state, 'history.jsonl');
}

/** Oldest first. A line that a crash cut short is passed over. */
export function readHistory(home: Home, most = Infinity): Entry[] {
  const lines = readStoredText(historyFile(home)).trimEnd().split('\n').slice(-most);
  return lines.map((line) => parseJson(line)).filter((entry) => StoredEntry.safeParse(entry).success) as Entry[];
}

export function record(home: Home, entry: Omit<Entry, 'time'>): void {
  jsonLinesLog(historyFile(home))(entry);
}

export function entryFor(
  { repo, scan, findings, proposals, debt, draft: { action, number, url, why } }: NightResult,
  by: StartedBy,
): Omit<Entry, 'time'> {
  const flagged = findings.filter((finding) => finding.status === 'flagged');
  const modelMissing = flagged.some(({ reason }) => reason === 'model-unavailable');
  return {
    repo,
    by,
    outcome: 'done',
    fixed: findings.length - flagged.length,
    flagged: flagged.length,
    files: scan.files,
    debt: debt && { before: debt.before, after: debt.after, counted: debt.counted, comments: debt.comments.before },
    draft: { action, number, url, why },
    modelMissing,
    proposals: waiting(proposals, MOST_PROPOSALS).map(
      ({ id, ruleId, title, findings: cleared, isEstimate, inComplexFunctions }) => ({
        id,
        ruleId,
        title,
        findings: cleared,
        isEstimate,
        inComplexFunctions,
      }),
    ),
  };
}

/** What the owner should know, going by one repo's entries. */
export function alertsFrom(entries: Entry[]): Alert[] {
  const last = entries.at(-1);
  if (!last) return [];
  const { repo, outcome, why, draft, proposals: [largest] = [] } = last;
  const nights = entries
    .filter((entry) => entry.outcome === 'done' && (entry.by === 'schedule' || entry.by === 'catch-up'))
    .slice(-NIGHTS_WITHOUT_MODEL);
  const lacksModel =
    last.modelMissing && nights.length === NIGHTS_WITHOUT_MODEL && nights.every(({ modelMissing }) => modelMissing);
  const messages: Record<Event, string | false | undefined> = {
    failed: outcome === 'failed' && `The run failed. ${why}`,
    missed: outcome === 'missed' && why,
    opened: draft?.action === 'opened' && `Draft #${draft.number} is ready to read: ${draft.url}`,
    paused: draft?.action === 'paused' && `The draft is paused: ${draft.why}. ${draft.url ?? ''}`.trim(),
    // A draft shows them itself.
    proposals:
      largest &&
      (draft?.action === 'none' || draft?.action === 'closed') &&
      `Nothing can be fixed unasked, but proposals wait. The largest: ${largest.title} (${reachOfProposal(largest)}). Read them with \`nightmend tasks\`; accept it with: ${acceptCommand(repo, [largest])}`,
    'model-missing':
      lacksModel && `There has been no model for ${NIGHTS_WITHOUT_MODEL} nights running. Run \`nightmend doctor\`.`,
  };
  return Object.entries(messages).flatMap(([event, message]) =>
    message ? [{ event: event as Event, repo, message }] : [],
  );
}

export function describeEntry({ time, by, outcome, why, fixed, flagged, draft }: Entry): string {
  const what =
    outcome === 'done'
      ? `fixed ${fixed}, flagged ${flagged}, draft ${draft?.action}`
      : `${outcome}: ${why?.split('\n')[0]}`;
  return `${showWallTime(wallTime(new Date(time)))}  ${by.padEnd(8)}  ${what}`;
}
