import { contains, type Span } from '../syntax/ast.js';
import { identifyFindings, type Finding } from '../linter/findings.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import type { Linter } from '../linter/linter.js';
import { Source, tryParse } from '../syntax/source.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { applyEdits, byPosition, editsBetween, narrow, shift, type Edit } from '../syntax/edits.js';
import { matchFindings, type Matched } from './match-findings.js';
import type { FileState, Proposal } from './proposal.js';
import { tidy } from '../syntax/tidy.js';

/** A proposal on its way through the judge. The trials of one batch lie in different functions. */
export interface Trial {
  proposal: Proposal;
  fn: MeasuredFunction;
  /** The function's new text. */
  text: string;
  /** What a fixer has just written and is still to be tidied, from the function's start. */
  untidy?: Span;
  /** The findings whose fixers made the edit. */
  fixers: Finding[];
}

export interface Settled extends Matched {
  kind: 'settled';
  source: Source;
  /** Where each trial's text stands in `source`. */
  spans: Map<Trial, Span>;
}

const MOST_PASSES = 8;

/** Applies edits, given in offsets of the file in which the trial's text starts at `at`. */
export function amend(trial: Trial, at: number, edits: Edit[], fixer?: Finding): void {
  const local = edits.map((edit) => shift(edit, -at));
  trial.text = applyEdits(trial.text, local);
  const [edit] = local;
  trial.untidy = edit && fixer && !fixer.layout ? { start: edit.start, end: edit.start + edit.text.length } : undefined;
  if (fixer) trial.fixers.push(fixer);
}

export function editOfFixer(text: string, { fix }: Finding): Edit | undefined {
  return fix && narrow(text, { start: fix.range[0], end: fix.range[1], text: fix.text });
}

function compose(
  { source }: FileState,
  trials: Trial[],
  known?: Source,
): { source: Source; spans: Map<Trial, Span> } | Refusal {
  const spans = new Map<Trial, Span>();
  let distance = 0;
  for (const trial of trials.toSorted((a, b) => byPosition(a.fn, b.fn))) {
    spans.set(trial, { start: trial.fn.start + distance, end: trial.fn.start + distance + trial.text.length });
    distance += trial.text.length - (trial.fn.end - trial.fn.start);
  }
  const text = applyEdits(
    source.text,
    trials.map(({ fn, text }) => ({ start: fn.start, end: fn.end, text })),
  );
  const parsed = known?.text === text ? known : tryParse(source.file, text);
  return parsed instanceof Source ? { source: parsed, spans } : doesNotParse(parsed.message);
}

function doesNotParse(why: string): Refusal {
  return refuse(
    'unsafe-edit',
    `The result does not parse: ${why}.`,
    'Send one whole function, from its first word to its last brace.',
  );
}

async function polish(
  file: FileState,
  source: Source,
  spans: Map<Trial, Span>,
  linter: Linter,
): Promise<Refusal | undefined> {
  if (!file.prettierClean) {
    for (const [trial, span] of spans) {
      if (trial.untidy) amend(trial, span.start, tidy(source, span, shift(trial.untidy, span.start), file.style));
    }
    return undefined;
  }
  const formatted = (await linter.format(source.file, source.text)) ?? source.text;
  const edits = editsBetween(source.text, formatted.replace(/^\uFEFF/, ''));
  if (edits.some((edit) => ![...spans.values()].some((span) => contains(span, edit)))) {
    return refuse(
      'unsafe-edit',
      'Prettier would have to reformat code outside the function.',
      'Leave this finding to a person.',
    );
  }
  for (const [trial, span] of spans)
    amend(
      trial,
      span.start,
      edits.filter((edit) => contains(span, edit)),
    );
  return undefined;
}

/** Applies one follow-on autofix per trial, such as `let` to `const` after `var` to `let`. Says whether there was any. */
function followOn({ source, spans, added, kept }: Settled): boolean {
  let changed = false;
  for (const [trial, span] of spans) {
    // Fixing one `else` of a chain brings up the next, which looks like the same finding.
    const again = trial.proposal.tool === 'autofix' ? kept.filter(({ key }) => key === trial.proposal.target?.key) : [];
    for (const finding of [...added, ...again]) {
      const edit = editOfFixer(source.text, finding);
      if (!edit || !contains(span, edit)) continue;
      amend(trial, span.start, [edit], finding);
      changed = true;
      break;
    }
  }
  return changed;
}

/** Each trial's edits to the file, word by word. */
export function editsOf({ source }: FileState, { fn, text }: Trial): Edit[] {
  return editsBetween(source.slice(fn), text).map((edit) => shift(edit, fn.start));
}

/**
 * Puts a batch of trials into the file together, and lets them settle: formatting and follow-on autofixes,
 * each within its own function. One lint serves them all. A refusal is of the batch as a whole.
 */
export async function settle(file: FileState, trials: Trial[], linter: Linter): Promise<Settled | Refusal> {
  const targets = new Set(trials.map(({ proposal }) => proposal.target));
  for (let pass = 1; ; pass += 1) {
    const raw = compose(file, trials);
    if ('kind' in raw) return raw;
    const composed = (await polish(file, raw.source, raw.spans, linter)) ?? compose(file, trials, raw.source);
    if ('kind' in composed) return composed;

    const { source } = composed;
    const outcome = await linter.lint(source.file, file.bom + source.text);
    if (outcome.kind !== 'linted') return doesNotParse(outcome.kind === 'failed' ? outcome.why : 'ESLint ignores it');
    const findings = identifyFindings(source.file, source.text, source, outcome.messages);
    const edits = trials.flatMap((trial) => editsOf(file, trial)).sort(byPosition);
    const settled: Settled = {
      kind: 'settled',
      ...composed,
      ...matchFindings(file.findings, findings, edits, targets),
    };
    if (pass < MOST_PASSES && followOn(settled)) continue;
    if (outcome.silenced === file.silenced) return settled;
    return refuse(
      'unsafe-edit',
      'The edit changes what disable comments silence.',
      'Fix the code itself, and leave disable comments and their lines as they are.',
    );
  }
}
