import { setImmediate } from 'node:timers/promises';
import { mayBeTyped } from '../frameworks/file-types.js';
import { ruleFor } from '../recipes/all-rules.js';
import type { Finding } from '../result/finding.js';
import type { Progress, Scan } from '../result/night.js';
import type { Toolchain } from '../setup/toolchain.js';
import { entriesOf } from '../sources/suppressions.js';
import type { Deadline } from '../system/deadline.js';
import { inLanes } from '../system/lanes.js';
import type { Purpose } from '../workspace/file-set.js';
import { classifyFindings } from './findings.js';

/** ESLint works on the next files while this process measures one. */
const READ_AHEAD = 12;

export interface Scanned {
  findings: Finding[];
  skipped: Scan['skipped'];
  /** A later night may be able to lint files that this one could not. */
  isUnfinished: boolean;
}

/** Has the compiler build its program while ESLint works, where one of these findings will need it. */
function prepareCompiler({ linters, compiler }: Toolchain, findings: Pick<Finding, 'file' | 'ruleId'>[]): void {
  const first = findings.find(({ file, ruleId }) => mayBeTyped(file) && ruleFor(ruleId).typeQuestion);
  // Where ESLint's answers were all known, the compiler's may be too.
  if (first && linters.site.lintCache?.hasMissed) compiler.prepare(first.file);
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
export async function scanEach(
  tools: Toolchain,
  files: string[],
  progress: Progress,
  deadline?: Deadline,
  { onFindings, purpose }: { onFindings?: (found: Finding[]) => void; purpose?: Purpose } = {},
): Promise<Scanned> {
  const findings: Finding[][] = [];
  const skipped: Scan['skipped'][] = [];
  const { workspace, linters } = tools;
  let isLate = false;
  const scanFile = async (file: string, index: number): Promise<void> => {
    progress('scan', `${index + 1} of ${files.length}: ${file}`);
    isLate ||= Boolean(deadline?.passed);
    const why =
      isLate && !workspace.file(file) ? 'the time ran out before it was linted' : await workspace.open(file, purpose);
    skipped[index] = why ? [{ file, why }] : [];
    findings[index] = workspace.file(file) && !why ? classifyFindings(tools, file) : [];
    onFindings?.(findings[index]);
  };
  await inLanes(files, READ_AHEAD, scanFile);

  return {
    findings: findings.flat(),
    skipped: skipped.flat(),
    isUnfinished: isLate || Boolean(linters.broken && skipped.flat().length > 0),
  };
}

/** The same, for files that are to be fixed. Throws if a broken config leaves none. */
export async function scan(
  tools: Toolchain,
  files: string[],
  progress: Progress,
  deadline?: Deadline,
): Promise<Scanned> {
  const scanning = scanEach(tools, files, progress, deadline, {
    onFindings: (findings) => prepareCompiler(tools, findings),
  });
  const [scanned] = await Promise.all([scanning, prepareForSuppressed(tools, files)]);
  if (tools.linters.broken && files.length > 0 && tools.workspace.fileNames.length === 0) throw tools.linters.broken;
  return scanned;
}
