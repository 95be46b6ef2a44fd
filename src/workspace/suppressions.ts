import { lstatSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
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

export interface SuppressionEntry {
  /** From the repo's root. */
  file: string;
  ruleId: string;
  count: number;
}

/** A fixed file's findings as the night found them, and the ids of those that are gone. */
export interface FixedInFile {
  initial: Finding[];
  gone: ReadonlySet<string>;
}

const USUAL_NAME = 'eslint-suppressions.json';
const Counts = z.record(z.string(), z.record(z.string(), z.looseObject({ count: z.number() })));
type Counts = z.infer<typeof Counts>;

function parseCounts(text: string): Counts | undefined {
  return Counts.safeParse(parseJson(text)).data;
}

export function holdsCounts(text: string): boolean {
  return parseCounts(text) !== undefined;
}

function countsOf({ name, text }: SuppressionsFile): Counts {
  const counts = parseCounts(text);
  if (counts) return counts;
  throw new RunError(
    'suppressions',
    `${name} is not a file of ESLint's suppressions.`,
    'Write it anew with `npx eslint --suppress-all`, or remove it.',
  );
}

/** `--suppressions-location` lets a repo keep one anywhere, under a name of its own. */
export function isSuppressionsFile(file: string): boolean {
  return /suppress[^/]*\.json$/i.test(file);
}

/** One that is kept elsewhere may belong to a second config, which finds more than the one that nightmend runs. */
export function isOfUsualConfig({ name, folder }: SuppressionsFile): boolean {
  return name === path.posix.join(folder, USUAL_NAME);
}

/** Nothing, if the file only has such a name. */
export function locateSuppressions(
  name: string,
  text: string,
  tracked: ReadonlySet<string>,
): SuppressionsFile | undefined {
  const files = Object.keys(parseCounts(text) ?? {});
  const folder =
    foldersAbove(name).find((above) => files.some((file) => tracked.has(path.posix.join(above, file)))) ??
    (path.basename(name) === USUAL_NAME ? path.posix.dirname(name) : undefined);
  return folder ? { name, text, folder } : undefined;
}

export function readSuppressions(root: string, tracked: string[]): SuppressionsFile[] {
  const known = new Set(tracked);
  return tracked.filter(isSuppressionsFile).flatMap((name) => {
    if (!lstatSync(path.join(root, name), { throwIfNoEntry: false })?.isFile()) return [];
    return locateSuppressions(name, readIfThere(path.join(root, name)) ?? '{}', known) ?? [];
  });
}

export function entriesOf({ text, folder }: SuppressionsFile): SuppressionEntry[] {
  return Object.entries(parseCounts(text) ?? {}).flatMap(([key, rules]) =>
    Object.entries(rules).map(([ruleId, { count }]) => ({ file: path.posix.join(folder, key), ruleId, count })),
  );
}

/** A new key goes where ESLint would write it: in the order of UTF-16 code units. */
function withKey<Value>(record: Record<string, Value>, key: string, value: Value): Record<string, Value> {
  if (Object.hasOwn(record, key)) return Object.assign(record, { [key]: value });
  const entries = Object.entries(record);
  const next = entries.findIndex(([other]) => other > key);
  return Object.fromEntries(entries.toSpliced(next < 0 ? entries.length : next, 0, [key, value]));
}

/** The file's text with these counts, laid out like `model`: a file that was emptied no longer shows its indentation. */
export function withCounts(suppressions: SuppressionsFile, entries: SuppressionEntry[], model?: string): string {
  if (entries.length === 0) return suppressions.text;
  let counts = countsOf(suppressions);
  let changed = false;
  for (const { file, ruleId, count } of entries) {
    const key = path.posix.relative(suppressions.folder, file);
    const old = counts[key]?.[ruleId];
    if (count === (old?.count ?? 0)) continue;
    changed = true;
    const rules = withKey(counts[key] ?? {}, ruleId, { ...old, count });
    if (count === 0) delete rules[ruleId];
    counts = withKey(counts, key, rules);
    if (Object.keys(rules).length === 0) delete counts[key];
  }
  if (!changed) return suppressions.text;
  if (model !== undefined && isDeepStrictEqual(counts, parseCounts(model))) return model;
  const sample = model ?? suppressions.text;
  const text = JSON.stringify(counts, null, detectIndent(sample).indent) + (sample.endsWith('\n') ? '\n' : '');
  return sample.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** ESLint exits 2 while its bulk suppressions count more errors than there are, so a fix must lower the count. */
export function pruneSuppressions(suppressions: SuppressionsFile, fixed: Map<string, FixedInFile>): string {
  const { folder, text } = suppressions;
  const covered = [...fixed].filter(([file]) => foldersAbove(file).includes(folder));
  if (covered.length === 0) return text;
  const counts = countsOf(suppressions);
  const lowered = covered.flatMap(([file, { initial, gone }]) =>
    Object.entries(counts[path.posix.relative(folder, file)] ?? {}).flatMap(([ruleId, entry]) => {
      // Warnings count too: `rules` in nightmend's config can turn the repo's errors into warnings.
      const found = initial.filter((finding) => finding.ruleId === ruleId);
      const left = found.filter((finding) => !gone.has(finding.id)).length;
      const count = isOfUsualConfig(suppressions) ? left : Math.max(left, entry.count - (found.length - left));
      return left < found.length && count < entry.count ? { file, ruleId, count } : [];
    }),
  );
  return withCounts(suppressions, lowered);
}
