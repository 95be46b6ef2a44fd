import detectIndent from 'detect-indent';
import { z } from 'zod';
import type { PlainFinding } from './tracked-file.js';

export const SUPPRESSIONS_FILE = 'eslint-suppressions.json';

const Suppressions = z.record(z.string(), z.record(z.string(), z.looseObject({ count: z.number() })));

/**
 * ESLint exits 2 while its bulk suppressions count more errors than there are, so a fix must lower the count.
 * `left` has the findings that remain in each fixed file.
 */
export function pruneSuppressions(
  text: string,
  left: Map<string, { fixedRules: Set<string>; findings: PlainFinding[] }>,
): string {
  const suppressions = Suppressions.parse(JSON.parse(text));
  let changed = false;
  for (const [file, { fixedRules, findings }] of left) {
    const rules = suppressions[file] ?? {};
    for (const ruleId of fixedRules) {
      const entry = rules[ruleId];
      const count = findings.filter((finding) => finding.ruleId === ruleId && finding.severity === 'error').length;
      if (!entry || count >= entry.count) continue;
      changed = true;
      entry.count = count;
      if (count === 0) delete rules[ruleId];
      if (Object.keys(rules).length === 0) delete suppressions[file];
    }
  }
  if (!changed) return text;
  const pruned = JSON.stringify(suppressions, null, detectIndent(text).indent) + (text.endsWith('\n') ? '\n' : '');
  return text.includes('\r\n') ? pruned.replaceAll('\n', '\r\n') : pruned;
}
