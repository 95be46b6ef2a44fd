import { lstatSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import detectIndent from 'detect-indent';
import { z } from 'zod';
import type { Finding } from '../result/finding.js';
import { canonicalRule } from '../result/rule-names.js';
import { RunError } from '../system/errors.js';
import { foldersAbove, readIfThere } from '../system/files.js';
import { parseJson } from '../system/json.js';
import { readLintScript } from './eslint/lint-script.js';
import type { LintMessage } from './source.js';

/** One file of ESLint's or oxlint's bulk suppressions. */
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

/** A fixed file as the night found it. */
export interface FixedInFile {
  initial: (Finding & Pick<LintMessage, 'isOwnError'>)[];
  ownErrors: Record<string, number>;
}

const USUAL_NAMES = ['eslint-suppressions.json', 'oxlint-suppressions.json'];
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
    `${name} is not a valid suppressions file.`,
    "Create it again with the linter's `--suppress-all`, or remove it.",
  );
}

/** `--suppressions-location` lets a repo keep one anywhere, under a name of its own, so only the content tells. */
export function mayBeSuppressionsFile(file: string): boolean {
  return file.endsWith('.json');
}

/** One that is kept elsewhere may belong to a second config, which finds more than the one that nightmend runs. */
export function isOfUsualConfig({ name, folder }: SuppressionsFile): boolean {
  return USUAL_NAMES.some((usual) => name === path.posix.join(folder, usual));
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
    (USUAL_NAMES.includes(path.basename(name)) ? path.posix.dirname(name) : undefined);
  return folder ? { name, text, folder } : undefined;
}

export function readSuppressions(root: string, tracked: string[]): SuppressionsFile[] {
  const known = new Set(tracked);
  const manifests = tracked.filter((file) => /(^|\/)package\.json$/.test(file) && !file.includes('node_modules/'));
  const calls = manifests
    .filter((file) => readIfThere(path.join(root, file))?.includes('--suppressions-location'))
    .map((file) => readLintScript(root, path.posix.dirname(file)))
    .flatMap((script) => [...script.calls, ...script.otherCalls]);
  const named = new Map(calls.map(({ suppressionsFile, folder }) => [suppressionsFile, folder]));
  return tracked
    .filter((file) => named.has(file) || /suppress[^/]*\.json$/i.test(file))
    .flatMap((name) => {
      if (!lstatSync(path.join(root, name), { throwIfNoEntry: false })?.isFile()) return [];
      const [text, folder] = [readIfThere(path.join(root, name)) ?? '{}', named.get(name)];
      return folder ? { name, text, folder } : (locateSuppressions(name, text, known) ?? []);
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

/** Older suppressions of oxlint spell `jsx-a11y` as `jsx_a11y`. */
export function errorsOf(ownErrors: Record<string, number>, ruleId: string): number | undefined {
  return ownErrors[ruleId] ?? ownErrors[ruleId.replace(/^[^/]*\//, (prefix) => prefix.replaceAll('_', '-'))];
}

/** ESLint exits 2 while its bulk suppressions count more errors than there are, so a fix must lower the count. */
export function pruneSuppressions(
  suppressions: SuppressionsFile,
  fixed: Map<string, FixedInFile>,
  gone: ReadonlySet<string>,
): string {
  const { folder, text } = suppressions;
  const covered = [...fixed].filter(([file]) => foldersAbove(file).includes(folder));
  if (covered.length === 0) return text;
  const counts = countsOf(suppressions);
  const lowered = covered.flatMap(([file, { initial, ownErrors }]) =>
    Object.entries(counts[path.posix.relative(folder, file)] ?? {}).flatMap(([ruleId, entry]) => {
      // The repo's lint counts under its own config, whatever `rules` in nightmend's makes of a rule.
      const isUsual = isOfUsualConfig(suppressions);
      // A finding that two linters report goes by the first one's name for its rule.
      const isNamedSo = initial.some((finding) => finding.ruleId === ruleId);
      const removed = initial.filter(
        (finding) =>
          gone.has(finding.id) &&
          (isNamedSo ? finding.ruleId === ruleId : canonicalRule(finding.ruleId) === canonicalRule(ruleId)),
      );
      const errors = errorsOf(ownErrors, ruleId);
      if (!isNamedSo && errors === undefined) return [];
      const ownRemoved = removed.filter(({ isOwnError }) => isOwnError || !isNamedSo).length;
      const left = (errors ?? 0) - ownRemoved;
      // A second config may have a rule that the first lacks.
      const count = isUsual ? left : Math.max(left, entry.count - (ruleId in ownErrors ? ownRemoved : removed.length));
      return removed.length > 0 && count < entry.count ? { file, ruleId, count } : [];
    }),
  );
  return withCounts(suppressions, lowered);
}
