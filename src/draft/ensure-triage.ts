import type { PullRequestSettings } from '../config/schema.js';
import { includesName, type Triage } from '../forge/triage.js';
import { RunError } from '../system/errors.js';
import { unique } from '../system/lists.js';

const REMEDIES = {
  labels: 'Check that the repo has that label.',
  assignees: 'Check that the account exists and may write to the repo.',
  reviewers: "Check that the account or team can read the repo, and is not the token's own user.",
};

function problemOf(error: unknown): string {
  if (!(error instanceof RunError)) throw error;
  return error.message;
}

/**
 * Gives the draft each label, assignee and reviewer that it has never had, so what a person removed stays removed.
 * One request each, since one bad name fails a whole request. Returns a note for each that did not work.
 */
export async function ensureTriage(triage: Triage, settings: PullRequestSettings, isNew: boolean): Promise<string[]> {
  const wanted = (['labels', 'assignees', 'reviewers'] as const).flatMap((field) =>
    unique(settings[field] ?? []).map((written) => {
      const name = field === 'labels' ? written.trim() : written.trim().replace(/^@/, '');
      return { field, name, recordedAs: field === 'reviewers' ? name.split('/').at(-1)! : name };
    }),
  );
  if (wanted.length === 0) return [];
  const had = isNew ? undefined : await triage.everAdded().catch(problemOf);
  if (typeof had === 'string') return [`The draft's labels, reviewers and assignees were left as they are. ${had}`];

  const notes: string[] = [];
  for (const { field, name, recordedAs } of wanted) {
    if (had && includesName(had[field], recordedAs)) continue;
    const outcome = await triage.add(field, name).catch(problemOf);
    if (outcome !== true)
      notes.push(`"${name}" in "pullRequest.${field}" was not added. ${REMEDIES[field]} ${outcome || ''}`.trim());
  }
  return notes;
}
