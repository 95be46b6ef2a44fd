import { setImmediate } from 'node:timers/promises';
import { ruleFor } from '../recipes/all-rules.js';
import type { Finding } from '../result/finding.js';
import type { Progress, Scan } from '../result/night.js';
import { mayBeTyped } from '../syntax/source.js';
import type { Deadline } from '../system/deadline.js';
import { inLanes } from '../system/lanes.js';
import { entriesOf } from '../sources/suppressions.js';
import { classifyFindings } from './findings.js';
import type { Toolchain } from '../setup/toolchain.js';

/** ESLint works on the next files while this process measures one. */
const READ_AHEAD = 12;

export interface Scanned {
  findings: Finding[];
  skipped: Scan['skipped'];
  /** A later night may be able to lint files that this one could not. */
  isUnfinished: boolean;
}

/** Has the compiler build its program while ESLint works, where one of these findings will need it. */
function prepareCompiler({ linter, compiler }: Toolchain, findings: Pick<Finding, 'file' | 'ruleId'>[]): void {
  const first = findings.find(({ file, ruleId }) => mayBeTyped(file) && ruleFor(ruleId).typeQuestion);
  // Where ESLint's answers were all known, the compiler's may be too.
  if (first && linter.hasAsked) compiler.prepare(first.file);
}

/** The repo's suppressions tell of findings before ESLint has loaded its config. */
async function prepareForSuppressed(tools: Toolchain, files: string[]): Promise<void> {
  // By then, the first files have gone to ESLint or its cache.
  await setImmediate();
  const wanted = new Set(files);
  prepareCompiler(
    tools,
    tools.suppressions.flatMap(entriesOf).filter(({ file }) => wanted.has(file)),
  );
}

/** Takes the files into the workspace, and lists their findings in the files' order. */
export async function scan(
  tools: Toolchain,
  files: string[],
  progress: Progress,
  deadline?: Deadline,
): Promise<Scanned> {
  const findings: Finding[][] = [];
  const skipped: Scan['skipped'][] = [];
  const { workspace, linter } = tools;
  let isLate = false;
  const scanFile = async (file: string, index: number): Promise<void> => {
    progress('scan', `${index + 1} of ${files.length}: ${file}`);
    isLate ||= Boolean(deadline?.passed);
    // A change to another file may have taken this one in already, and opening it again would lose its edits.
    const isOpen = workspace.file(file) !== undefined;
    const why = isOpen ? undefined : isLate ? 'the time ran out before it was linted' : await workspace.open(file);
    skipped[index] = why ? [{ file, why }] : [];
    findings[index] = workspace.file(file) ? classifyFindings(tools, file) : [];
    prepareCompiler(tools, findings[index]);
  };
  await Promise.all([inLanes(files, READ_AHEAD, scanFile), prepareForSuppressed(tools, files)]);
  const { broken } = linter;
  if (broken && workspace.fileNames.length === 0) throw broken;
  return { findings: findings.flat(), skipped: skipped.flat(), isUnfinished: isLate || Boolean(broken) };
}
