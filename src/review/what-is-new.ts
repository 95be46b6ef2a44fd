import { classifyFindings } from '../engine/findings.js';
import { matchFindings } from '../judge/match-findings.js';
import type { Finding } from '../result/finding.js';
import type { Toolchain } from '../setup/toolchain.js';
import { identifyFindings } from '../sources/findings.js';
import { editsBetween, mapOffset } from '../syntax/edits.js';
import { lineAround, lineNumberAt } from '../syntax/lines.js';
import { Source, tryParse } from '../syntax/source.js';
import type { ChangedFile } from './changed-files.js';

export function parsed(file: string, text: string): Source | undefined {
  const source = tryParse(file, text);
  return source instanceof Source ? source : undefined;
}

/** The same for a finding wherever its line is moved. */
export function keyOfLine(text: string, { ruleId, start }: Finding): string {
  return `${ruleId} ${lineAround(text, start).replace(/^\s*(export )?|\s+$/g, '')}`;
}

/**
 * The findings that the new text has and the old one had not, under one config, and the keys of those that went.
 * `open` takes the new text into the workspace.
 */
export async function findingsAdded(
  tools: Toolchain,
  { file, before, after }: ChangedFile,
  open: () => Promise<string | undefined>,
): Promise<{ added: Finding[]; removed: string[]; why?: string }> {
  const { workspace, linters } = tools;
  // The old text goes first, because typed rules keep the last that they saw.
  const old = before ? await linters.lint(file, before) : undefined;
  const why = await open();
  const had = identifyFindings(file, before, parsed(file, before), old?.kind === 'linted' ? old.messages : []);
  const { initial, original } = workspace.file(file) ?? {};
  if (!initial) return { added: [], removed: had.map((finding) => keyOfLine(before, finding)), why };

  // The checkout may have other line ends than git's objects.
  const layers = [editsBetween(before, after), original === after ? [] : editsBetween(after, original!)];
  const { added, resolved } = matchFindings(had, [...initial], layers, new Set());
  const ids = new Set(added.map(({ id }) => id));
  return {
    added: classifyFindings(tools, file).filter(({ id }) => ids.has(id)),
    removed: resolved.map((finding) => keyOfLine(before, finding)),
  };
}

/** The functions that are at or above the threshold now, and were not. One that was renamed is known by its place. */
export function functionsGrown({ file, before, after }: ChangedFile, threshold: number): GrownFunction[] {
  const complex = parsed(file, after)?.functions.filter(({ complexity }) => complexity >= threshold) ?? [];
  if (complex.length === 0) return [];
  const old = parsed(file, before)?.functions ?? [];
  const edits = editsBetween(before, after);
  return complex.flatMap((fn) => {
    const sameText = old.find(
      (other) => before.slice(other.node.body.range[0], other.end) === after.slice(fn.node.body.range[0], fn.end),
    );
    const namesakes = old.filter(({ path }) => path === fn.path);
    const inPlace = (candidates: typeof old): (typeof old)[number] | undefined =>
      candidates.find(({ node }) => mapOffset(node.body.range[0], edits) === fn.node.body.range[0]);
    const was = sameText ?? inPlace(namesakes) ?? namesakes.find(({ id }) => id === fn.id) ?? inPlace(old);
    if (was && was.complexity >= threshold) return [];
    return {
      file,
      line: lineNumberAt(after, fn.start),
      function: fn.id,
      before: was?.complexity ?? null,
      after: fn.complexity,
    };
  });
}

export interface GrownFunction {
  file: string;
  line: number;
  function: string;
  /** Null for a new function. */
  before: number | null;
  after: number;
}
