import { lstatSync } from 'node:fs';
import path from 'node:path';
import detectIndent from 'detect-indent';
import { z } from 'zod';
import type { Finding } from '../result/finding.js';
import { RunError } from '../system/errors.js';
import { foldersAbove, readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';

/** One file of ESLint's bulk suppressions. */
export interface SuppressionsFile {
  name: string;
  text: string;
  /** Where ESLint runs, which its paths count from. In a monorepo that is each package's folder. */
  folder: string;
}

/** A fixed file's findings as the night found them, and the ids of those that are gone. */
export interface FixedInFile {
  initial: Finding[];
  gone: ReadonlySet<string>;
}

const USUAL_NAME = 'eslint-suppressions.json';
const Counts = z.record(z.string(), z.record(z.string(), z.looseObject({ count: z.number() })));

/** `--suppressions-location` lets a repo keep one anywhere, under a name of its own. */
export function isSuppressionsFile(file: string): boolean {
  return /suppress[^/]*\.json$/i.test(file);
}

export function readSuppressions(root: string, tracked: string[]): SuppressionsFile[] {
  const known = new Set(tracked);
  return tracked.filter(isSuppressionsFile).flatMap((name) => {
    if (!lstatSync(path.join(root, name), { throwIfNoEntry: false })?.isFile()) return [];
    const text = readIfThere(path.join(root, name)) ?? '{}';
    const files = Object.keys(Counts.safeParse(parseJson(text)).data ?? {});
    const folder =
      foldersAbove(name).find((above) => files.some((file) => known.has(path.posix.join(above, file)))) ??
      (path.basename(name) === USUAL_NAME ? path.posix.dirname(name) : undefined);
    return folder ? [{ name, text, folder }] : [];
  });
}

/** ESLint exits 2 while its bulk suppressions count more errors than there are, so a fix must lower the count. */
export function pruneSuppressions({ name, text, folder }: SuppressionsFile, fixed: Map<string, FixedInFile>): string {
  const covered = [...fixed].filter(([file]) => foldersAbove(file).includes(folder));
  if (covered.length === 0) return text;
  const suppressions = Counts.safeParse(parseJson(text)).data;
  if (!suppressions)
    throw new RunError(
      'suppressions',
      `${name} is not a file of ESLint's suppressions.`,
      'Write it anew with `npx eslint --suppress-all`, or remove it.',
    );
  // One that is kept elsewhere may belong to a second config, which finds more than the one that was run.
  const isOfThisConfig = name === path.posix.join(folder, USUAL_NAME);
  let changed = false;
  for (const [file, { initial, gone }] of covered) {
    const key = path.posix.relative(folder, file);
    const rules = suppressions[key] ?? {};
    for (const [ruleId, entry] of Object.entries(rules)) {
      const found = initial.filter((finding) => finding.ruleId === ruleId);
      const left = found.filter((finding) => !gone.has(finding.id));
      const errors = left.filter(({ severity }) => severity === 'error').length;
      const count = isOfThisConfig ? errors : Math.max(errors, entry.count - (found.length - left.length));
      if (left.length === found.length || count >= entry.count) continue;
      changed = true;
      entry.count = count;
      if (count === 0) delete rules[ruleId];
      if (Object.keys(rules).length === 0) delete suppressions[key];
    }
  }
  if (!changed) return text;
  const pruned = JSON.stringify(suppressions, null, detectIndent(text).indent) + (text.endsWith('\n') ? '\n' : '');
  return text.includes('\r\n') ? pruned.replaceAll('\n', '\r\n') : pruned;
}
