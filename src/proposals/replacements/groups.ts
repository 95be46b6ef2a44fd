import { ruleFor } from '../../recipes/all-rules.js';
import { isLikelyBug } from '../../report/priority.js';
import type { Finding } from '../../result/finding.js';
import { canonicalRule } from '../../result/rule-names.js';
import { groupBy } from '../../system/lists.js';
import type { Workspace } from '../../workspace/workspace.js';

/** Findings with one rule and one message, which one edit may clear. */
export interface FindingGroup {
  ruleId: string;
  message: string;
  findings: Finding[];
  /** The flagged code of each. */
  flagged: string[];
}

/** The groups that a replacement could be learned for, the largest first. */
export function groupsToLearn(workspace: Workspace, findings: Finding[]): FindingGroup[] {
  const groups = groupBy(findings.filter(mayBeLearned), ({ ruleId, message }) => `${ruleId} ${message}`);
  return [...groups.values()]
    .sort((a, b) => b.length - a.length)
    .map((own) => ({
      ruleId: own[0]!.ruleId,
      message: own[0]!.message,
      findings: own,
      flagged: own.map(({ file, start, end }) => workspace.file(file)!.text.slice(start, end)),
    }));
}

/** For other rules nightmend has its own edits, or the fix differs at each site. */
export function mayBeLearned(finding: Pick<Finding, 'ruleId' | 'fix'>): boolean {
  const { recipe, typeQuestion, naming, howTo, proposalQuestion, whyNoRewrite } = ruleFor(finding.ruleId);
  return (
    !(finding.fix ?? recipe ?? typeQuestion ?? naming ?? howTo ?? proposalQuestion ?? whyNoRewrite) &&
    !isLikelyBug(finding) &&
    !/^(complexity|max-|exhaustive-deps)/.test(canonicalRule(finding.ruleId))
  );
}
