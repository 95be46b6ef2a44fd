import { whyNoRewrite } from '../agent/rewrite-rules.js';
import { fenceOfFinding, mayEditComplexTypes, type Bounds } from '../changes/fence.js';
import type { Finding, FindingFacts, Maintainability, ReportedFinding } from '../result/finding.js';
import type { Reason } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import { isDebt } from '../result/silencing.js';
import type { Toolchain } from '../setup/toolchain.js';
import { isEditable, type Measured } from '../syntax/functions.js';
import { maintainabilityOf } from '../syntax/maintainability.js';
import { Source } from '../syntax/source.js';
import type { Workspace } from '../workspace/workspace.js';

function classify(workspace: Workspace, name: string, bounds: Bounds): Finding[] {
  const { unmeasured, initial, original, text } = workspace.file(name)!;
  if (unmeasured !== undefined || initial.length === 0)
    return initial.map((finding) => ({ ...finding, skipReason: 'unmeasured' }));
  const source = text === original ? workspace.stateOf(name).source : new Source(name, original);
  const figures = new Map<Measured, Maintainability | undefined>();
  const figuresOf = (fn: Measured): Maintainability | undefined => {
    if (!figures.has(fn)) figures.set(fn, isEditable(fn) ? maintainabilityOf(source, fn) : undefined);
    return figures.get(fn);
  };
  return initial.map((finding) => {
    const fence = fenceOfFinding(source, finding, bounds);
    if (fence.kind === 'open') return { ...finding, beyondRewrite: whyNoRewrite(source, finding) };
    if (fence.kind === 'module-level') return { ...finding, function: null, complexity: null, skipReason: fence.kind };
    const { id, complexity } = fence.by;
    return { ...finding, function: id, complexity, maintainability: figuresOf(fence.by), skipReason: fence.kind };
  });
}

/** The findings that a file had when it was opened, each with the reason why it is outside the fence if it is. */
export function classifyFindings(
  { workspace, cache }: Pick<Toolchain, 'workspace' | 'cache'>,
  name: string,
): Finding[] {
  const { threshold, moduleLevel } = workspace.settings;
  const bounds = { threshold, moduleLevel };
  const { known, keep } = cache.at<Finding[]>('classified', workspace.file(name)!.fingerprint, bounds);
  return known ?? keep(classify(workspace, name, bounds));
}

/** Whether a classified finding lies where no kind of change may edit. */
export function isBeyondAnyFix({ settings }: Workspace, { skipReason }: Finding): boolean {
  return skipReason === 'too-complex' ? !mayEditComplexTypes(settings) : skipReason === 'unmeasured';
}

function factsOf(finding: Finding): FindingFacts {
  const { id, anchor, file, line, column, ruleId, message, severity, complexity, linter } = finding;
  return { id, anchor, file, line, column, ruleId, message, severity, function: finding.function, complexity, linter };
}

/** Says of every finding what became of it. `untried` is the reason for one that nothing was tried on. */
export function reportFindings(
  workspace: Workspace,
  findings: Finding[],
  untried: (finding: Finding) => Reason,
): ReportedFinding[] {
  const fixes = new Map(workspace.fixes.flatMap((fix) => fix.resolved.map(({ id }) => [id, fix] as const)));
  const linesAfter = new Map(
    workspace.fileNames.flatMap((name) => workspace.file(name)!.findings.map(({ id, line }) => [id, line] as const)),
  );
  const whyLeft = (finding: Finding): { reason: Reason; detail?: string } => {
    const { skipReason } = finding;
    // Such a finding would be left wherever it stood.
    if (
      skipReason &&
      skipReason !== 'unmeasured' &&
      namesRule(workspace.settings.flagOnlyRules, finding.ruleId) &&
      !finding.fix
    )
      return { reason: 'needs-decision' };
    if (isBeyondAnyFix(workspace, finding))
      return { reason: skipReason!, detail: workspace.file(finding.file)?.unmeasured };
    if (workspace.isDeclined(finding)) return { reason: 'declined' };
    const refusal = workspace.refusalOf(finding.id);
    if (refusal) return { reason: refusal.reason, detail: refusal.detail };
    const reason = skipReason ?? (finding.function === null ? 'module-level' : untried(finding));
    const isForAPerson = finding.beyondRewrite && (reason === 'model-unavailable' || reason === 'over-limit');
    return isForAPerson ? { reason: 'needs-decision', detail: finding.beyondRewrite } : { reason };
  };
  return findings
    .filter((finding) => isDebt(finding) || fixes.has(finding.id))
    .map((finding) => {
      const { id, line, maintainability } = finding;
      const fix = fixes.get(id);
      if (!fix)
        return {
          ...factsOf(finding),
          maintainability,
          status: 'flagged',
          ...whyLeft(finding),
          lineAfter: linesAfter.get(id) ?? line,
        };
      const { by, tool, evidence, restsOnTypes, kind, typeLabel } = fix;
      return {
        ...factsOf(finding),
        status: 'fixed',
        by,
        tool,
        evidence,
        restsOnTypes,
        kind,
        typeLabel,
        proposal: fix.proposal?.id,
      };
    });
}
