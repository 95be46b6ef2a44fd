import type { Workspace } from '../workspace/workspace.js';
import type { Progress, Scan } from '../result/night.js';
import type { Deadline } from '../system/deadline.js';
import { inLanes } from '../system/lanes.js';
import { classifyFindings, type ClassifiedFinding } from './findings.js';

/** ESLint works on the next files while this process measures one. */
const READ_AHEAD = 12;

export interface Scanned {
  classified: ClassifiedFinding[];
  skipped: Scan['skipped'];
  /** A later night may be able to lint files that this one could not. */
  isUnfinished: boolean;
}

/** Takes the files into the workspace, and lists their findings in the files' order. */
export async function scan(
  workspace: Workspace,
  files: string[],
  progress: Progress,
  deadline?: Deadline,
): Promise<Scanned> {
  const classified: ClassifiedFinding[][] = [];
  const skipped: Scan['skipped'][] = [];
  let isLate = false;
  await inLanes(files, READ_AHEAD, async (file, index) => {
    progress('scan', `${index + 1} of ${files.length}: ${file}`);
    isLate ||= Boolean(deadline?.passed);
    const why = isLate ? 'the time ran out before it was linted' : await workspace.open(file);
    skipped[index] = why ? [{ file, why }] : [];
    classified[index] = workspace.files.has(file) ? classifyFindings(workspace, file) : [];
  });
  const { broken } = workspace.judgeContext.linter;
  if (broken && workspace.files.size === 0) throw broken;
  return { classified: classified.flat(), skipped: skipped.flat(), isUnfinished: isLate || Boolean(broken) };
}
