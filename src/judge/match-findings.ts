import type { Finding } from '../linter/findings.js';
import { mapOffset, type Edit } from '../syntax/edits.js';
import type { OpenFinding } from './proposal.js';

export interface Matched {
  /** Still there, at their new places. */
  kept: OpenFinding[];
  resolved: OpenFinding[];
  added: Finding[];
}

/** Pairs the findings before some edits with those after. Where two are alike, a target is taken to be the one that went. */
export function matchFindings(
  before: OpenFinding[],
  after: Finding[],
  edits: Edit[],
  targets: Set<OpenFinding | undefined>,
): Matched {
  const pairs = new Map<Finding, OpenFinding>();
  const resolved = new Set(before.toSorted((a, b) => Number(targets.has(a)) - Number(targets.has(b))));

  function pairBy(oldKey: (finding: OpenFinding) => string, newKey: (finding: Finding) => string): void {
    const waiting = new Map<string, OpenFinding[]>();
    for (const finding of resolved) {
      const key = oldKey(finding);
      waiting.set(key, [...(waiting.get(key) ?? []), finding]);
    }
    for (const finding of after) {
      const match = pairs.has(finding) ? undefined : waiting.get(newKey(finding))?.shift();
      if (!match) continue;
      pairs.set(finding, match);
      resolved.delete(match);
    }
  }

  pairBy(
    ({ ruleId, start }) => `${ruleId} ${mapOffset(start, edits)}`,
    ({ ruleId, start }) => `${ruleId} ${start}`,
  );
  // Messages name line numbers, which move.
  const wording = ({ ruleId, fn, message }: Finding): string => `${ruleId} ${fn?.id} ${message.replace(/\d+/g, '')}`;
  pairBy(wording, wording);

  return {
    kept: after.flatMap((finding) => (pairs.has(finding) ? [{ ...finding, key: pairs.get(finding)!.key }] : [])),
    resolved: [...resolved],
    added: after.filter((finding) => !pairs.has(finding)),
  };
}
