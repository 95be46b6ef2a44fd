import { lstatSync } from 'node:fs';
import path from 'node:path';
import detectIndent from 'detect-indent';
import { z } from 'zod';
import { RunError } from '../system/errors.js';
import { foldersAbove, readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';
import type { PlainFinding } from './tracked-file.js';

/** ESLint reads one from the folder that it runs in, which in a workspace is each package's. */
export function isSuppressionsFile(file: string): boolean {
  return path.basename(file) === 'eslint-suppressions.json';
}

export function readSuppressions(root: string, tracked: string[]): Map<string, string> {
  return new Map(
    tracked
      .filter(
        (file) => isSuppressionsFile(file) && lstatSync(path.join(root, file), { throwIfNoEntry: false })?.isFile(),
      )
      .map((file) => [file, readIfThere(path.join(root, file)) ?? '{}']),
  );
}

const Suppressions = z.record(z.string(), z.record(z.string(), z.looseObject({ count: z.number() })));

/**
 * ESLint exits 2 while its bulk suppressions count more errors than there are, so a fix must lower the count.
 * `left` has the findings that remain in each fixed file.
 */
export function pruneSuppressions(
  name: string,
  text: string,
  left: Map<string, { fixedRules: Set<string>; findings: PlainFinding[] }>,
): string {
  const folder = path.posix.dirname(name);
  const covered = [...left].filter(([file]) => foldersAbove(file).includes(folder));
  if (covered.length === 0) return text;
  const suppressions = Suppressions.safeParse(parseJson(text)).data;
  if (!suppressions)
    throw new RunError(
      'suppressions',
      `${name} is not a file of ESLint's suppressions.`,
      'Write it anew with `npx eslint --suppress-all`, or remove it.',
    );
  let changed = false;
  for (const [fixed, { fixedRules, findings }] of covered) {
    const file = path.posix.relative(folder, fixed);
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
