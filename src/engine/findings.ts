import { fenceOfFinding, type Bounds } from '../judge/fence.js';
import type { OpenFinding } from '../judge/proposal.js';
import type { PlainFinding, TrackedFile } from '../workspace/tracked-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { isEditable, type Measured } from '../syntax/functions.js';
import { maintainabilityOf } from '../syntax/maintainability.js';
import type { Source } from '../syntax/source.js';
import type { FlaggedFinding, Maintainability, ReportedFinding } from '../result/night.js';
import type { Reason } from '../result/reasons.js';

type Listed = Omit<FlaggedFinding, 'status' | 'reason' | 'detail' | 'lineAfter'>;

/** A finding as the night found it, and why it is outside the fence if it is. */
export interface ClassifiedFinding {
  finding: Listed;
  skipReason?: Reason;
}

function listed(
  file: string,
  { id, line, column, ruleId, message, severity }: PlainFinding | OpenFinding,
  fn?: Measured,
): Listed {
  return {
    id,
    file,
    line,
    column,
    ruleId,
    message,
    severity,
    function: fn?.id ?? null,
    complexity: fn?.complexity ?? null,
  };
}

function classifyAfresh(file: TrackedFile, bounds: Bounds): ClassifiedFinding[] {
  if (file.unmeasured !== undefined || file.initial.length === 0)
    return file.initial.map((finding) => ({ finding: listed(file.file, finding), skipReason: 'unmeasured' }));
  const { source, findings } = file.state;
  const figures = new Map<Measured, Maintainability | undefined>();
  const figuresOf = (of: Source, fn: Measured): Maintainability | undefined => {
    if (!figures.has(fn)) figures.set(fn, isEditable(fn) ? maintainabilityOf(of, fn) : undefined);
    return figures.get(fn);
  };
  return findings.map((finding) => {
    const fence = fenceOfFinding(source, finding, bounds);
    if (fence.kind === 'too-complex')
      return {
        finding: { ...listed(file.file, finding, fence.by), maintainability: figuresOf(source, fence.by) },
        skipReason: fence.kind,
      };
    return fence.kind === 'open'
      ? { finding: listed(file.file, finding, finding.fn) }
      : { finding: listed(file.file, finding), skipReason: fence.kind };
  });
}

/** The findings of a file that was just opened. */
export function classifyFindings(workspace: Workspace, name: string): ClassifiedFinding[] {
  const file = workspace.use(name);
  const { threshold, moduleLevel } = workspace.judgeContext;
  const { known, keep } = workspace.cache.at<ClassifiedFinding[]>('survey', file.fingerprint, threshold, moduleLevel);
  return known ?? keep(classifyAfresh(file, { threshold, moduleLevel }));
}

/** Says of every finding what became of it. `untried` is the reason for one that nothing was tried on. */
export function reportFindings(
  workspace: Workspace,
  classified: ClassifiedFinding[],
  untried: (ruleId: string) => Reason,
): ReportedFinding[] {
  const fixes = new Map(workspace.fixes.flatMap((fix) => fix.resolved.map(({ key }) => [key, fix] as const)));
  const linesAfter = new Map(
    [...workspace.files.values()].flatMap(({ findings }) => findings.map(({ key, line }) => [key, line] as const)),
  );
  return classified.map(({ finding, skipReason }) => {
    const fix = fixes.get(finding.id);
    if (fix)
      return {
        ...finding,
        maintainability: undefined,
        status: 'fixed',
        by: fix.by,
        tool: fix.tool,
        evidence: fix.evidence,
      };
    const refusal = workspace.refusals.get(finding.id);
    const known = skipReason ?? (workspace.judgeContext.declined.has(finding.id) ? 'declined' : undefined);
    const why = known
      ? { reason: known }
      : refusal
        ? { reason: refusal.reason, detail: refusal.detail }
        : { reason: finding.function === null ? ('module-level' as const) : untried(finding.ruleId) };
    return { ...finding, status: 'flagged', ...why, lineAfter: linesAfter.get(finding.id) ?? finding.line };
  });
}
