import { fenceOfFinding } from '../judge/fence.js';
import type { FileState, OpenFinding, Proposal } from '../judge/proposal.js';
import { editOfFixer } from '../judge/settle.js';
import type { Workspace } from '../judge/workspace.js';
import { refuse } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';

export function proposeAutofix({ source }: FileState, target: OpenFinding): Proposal[] {
  const edit = editOfFixer(source.text, target);
  return edit ? [{ edits: [edit], target, by: 'eslint', tool: 'autofix' }] : [];
}

/** Whether a finding may be worked on at all: it is inside the fence, and nobody declined its fix. */
export function isOpenToFix({ court }: Workspace, { source }: FileState, finding: OpenFinding): boolean {
  return !court.declined.has(finding.key) && fenceOfFinding(source, finding, court.threshold).kind === 'open';
}

export interface AutofixOptions {
  deadline: Deadline;
  /** Limits the work to the findings with these ids. */
  only?: ReadonlySet<string>;
  reused?: boolean;
}

const OUT_OF_ROOM = refuse('over-limit', "Tonight's limit was reached first.", 'A later night will fix it.');

/** Offers the judge every fix that ESLint has for a file, one rule after another. */
export async function autofixFile(
  workspace: Workspace,
  name: string,
  { deadline, only, reused }: AutofixOptions,
): Promise<void> {
  const file = workspace.files.get(name);
  if (!file || file.unmeasured || !file.findings.some(({ fix }) => fix)) return;
  const refused = new Set<string>();
  let fixedSinceRefusal = false;
  let isSecondLook = false;
  for (;;) {
    const { state } = workspace.use(name);
    const open = state.findings.filter(
      (finding) =>
        finding.fix &&
        !refused.has(finding.key) &&
        (!only || only.has(finding.key)) &&
        isOpenToFix(workspace, state, finding),
    );
    if (open.length === 0) {
      // One fix can clear the way for another that would have added a finding.
      const retry = [...refused].filter((key) => workspace.refusals.get(key)?.reason === 'adds-finding');
      if (isSecondLook || !fixedSinceRefusal || retry.length === 0) return;
      isSecondLook = true;
      for (const key of retry) refused.delete(key);
      continue;
    }
    if (deadline.passed || (workspace.court.budget.exhausted && !reused))
      return open.forEach(({ key }) => workspace.flag(key, OUT_OF_ROOM));

    const [ruleId] = open.map((finding) => finding.ruleId).sort();
    // The last first: of findings that are alike, those that are left then keep their ids.
    const proposals = open
      .filter((finding) => finding.ruleId === ruleId)
      .reverse()
      .flatMap((finding) => proposeAutofix(state, finding));
    for (const [{ target }, verdict] of await workspace.submit(
      name,
      proposals.map((proposal) => ({ ...proposal, reused })),
    )) {
      if (verdict.kind === 'accepted') {
        fixedSinceRefusal ||= refused.size > 0;
      } else {
        refused.add(target!.key);
        workspace.flag(target!.key, verdict);
      }
    }
  }
}
