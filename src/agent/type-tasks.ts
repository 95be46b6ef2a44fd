import { mayEditComplexTypes } from '../changes/fence.js';
import type { TypeChoice } from '../compiler/protocol.js';
import { mayBeTyped } from '../frameworks/file-types.js';
import { ruleFor } from '../recipes/all-rules.js';
import { changeFor, typeChoicesFor } from '../recipes/propose-types.js';
import type { Finding } from '../result/finding.js';
import type { Reason } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import { groupBy } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';

/** Stands in for the model's name while the judge is asked whether any name would do. */
const STAND_IN = 'TChosen';
/** The compiler had no type of its own for the finding, or the judge refused it. */
const LEFT_OPEN: Reason[] = ['needs-decision', 'adds-type-error', 'adds-finding', 'unsafe-edit', 'model-failed'];

export function isAboutAType(ruleId: string): boolean {
  return ruleFor(ruleId).typeQuestion !== undefined;
}

/** The findings about types on which a model can help: the compiler has edits for them that lack only a choice. */
export class TypeTasks {
  /** Several findings can have one source, and so the same edits. */
  private readonly refused = new Set<string>();

  constructor(private readonly workspace: Workspace) {}

  /** The finding where it is now, if it is still there. */
  private current({ file, id }: Finding): Finding | undefined {
    return this.workspace.file(file)?.findings.find((finding) => finding.id === id);
  }

  isOpen(finding: Finding): boolean {
    const { workspace } = this;
    const { flagOnlyRules, complexFunctions } = workspace.settings;
    const reason = workspace.refusalOf(finding.id)?.reason;
    return (
      isAboutAType(finding.ruleId) &&
      mayBeTyped(finding.file) &&
      (finding.skipReason !== 'too-complex' || mayEditComplexTypes({ complexFunctions })) &&
      reason !== undefined &&
      LEFT_OPEN.includes(reason) &&
      !namesRule(flagOnlyRules, finding.ruleId) &&
      !workspace.isDeclined(finding) &&
      this.current(finding) !== undefined
    );
  }

  async among(findings: Finding[]): Promise<Finding[]> {
    const { workspace } = this;
    const open = findings.filter((finding) => this.isOpen(finding));
    const tasks: Finding[] = [];
    for (const group of groupBy(open, ({ file }) => workspace.projectOf(file)).values()) {
      const choices = await typeChoicesFor(
        workspace,
        group.map((finding) => this.current(finding)!),
        STAND_IN,
      );
      tasks.push(...group.filter((_, index) => choices[index]!.length > 0));
    }
    return tasks;
  }

  /** Those that the judge would accept, so that no token is spent on any other. */
  async choicesFor(task: Finding): Promise<TypeChoice[]> {
    const finding = this.current(task)!;
    const [choices = []] = await typeChoicesFor(this.workspace, [finding], STAND_IN);
    const passing: TypeChoice[] = [];
    for (const choice of choices) {
      const key = JSON.stringify(choice.edits);
      const [verdict] = this.refused.has(key)
        ? []
        : (await this.workspace.tryOut([changeFor(finding, choice)])).values();
      if (verdict?.kind === 'accepted') passing.push(choice);
      else this.refused.add(key);
    }
    return passing;
  }
}
