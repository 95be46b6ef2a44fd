import type { Finding } from '../result/finding.js';
import { mapOffset, type Edit } from '../syntax/edits.js';

export interface Matched {
  /** Still there, at their new places. */
  kept: Finding[];
  resolved: Finding[];
  added: Finding[];
}

/** Pairs the findings before some edits with those after. Where two are alike, a target is taken to be the one that went. */
export function matchFindings(
  before: Finding[],
  after: Finding[],
  /** Ordered edits, each list to the text that the one before it left. */
  layers: Edit[][],
  targets: Set<Finding | undefined>,
): Matched {
  const pairs = new Map<Finding, Finding>();
  const resolved = new Set(before.toSorted((a, b) => Number(targets.has(a)) - Number(targets.has(b))));

  function pairBy(oldKey: (finding: Finding) => string, newKey: (finding: Finding) => string): void {
    const waiting = new Map<string, Finding[]>();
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
    ({ ruleId, start }) => `${ruleId} ${layers.reduce(mapOffset, start)}`,
    ({ ruleId, start }) => `${ruleId} ${start}`,
  );
  // Messages name line numbers, which move.
  const wording = (finding: Finding): string =>
    `${finding.ruleId} ${finding.function} ${finding.message.replace(/\d+/g, '')}`;
  pairBy(wording, wording);

  return {
    kept: after.flatMap((finding) =>
      pairs.has(finding) ? [{ ...finding, id: pairs.get(finding)!.id, anchor: pairs.get(finding)!.anchor }] : [],
    ),
    resolved: [...resolved],
    added: after.filter((finding) => !pairs.has(finding)),
  };
}
