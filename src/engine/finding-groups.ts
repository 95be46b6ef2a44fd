import { editsIn, type ChangeSet, type FileState } from '../changes/change-set.js';
import type { JudgeOptions } from '../changes/context.js';
import { proposeBodyChanges, type FixStage } from '../recipes/propose.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import { compatibleEdits, type Edit } from '../syntax/edits.js';
import { statementAt } from '../syntax/statements.js';
import { groupBy } from '../system/lists.js';

/** The findings of one rule in one statement, which are fixed together or not at all. */
export function groupByStatement({ source }: FileState, findings: Finding[]): Finding[][] {
  const keyOf = (finding: Finding): string =>
    `${finding.ruleId} ${finding.function} ${statementAt(source, finding).range.join()}`;
  return [...groupBy(findings, keyOf).values()];
}

function editsOf({ edits }: ChangeSet): Edit[] {
  return [...edits.values()].flat();
}

/** One change set for several findings. An edit that is in another's way is made afresh once that one is in. */
export function combine(parts: ChangeSet[], findings: Finding[], settings: JudgeOptions): ChangeSet {
  const lead = parts.find(({ by }) => by === 'recipe') ?? parts[0]!;
  if (findings.length === 1) return lead;
  const isMechanical = parts.every((part) => part.isMechanical);
  const stages: FixStage[] = parts.every(({ tool }) => tool === 'autofix') ? ['fixers'] : ['recipes', 'fixers'];
  const editsFor = (state: FileState, finding: Finding): Edit[] => {
    const offer = stages
      .map((stage) => proposeBodyChanges(settings, state, finding, stage))
      .flatMap((offers) => ('kind' in offers ? [] : offers))
      .find((one) => one.isMechanical || !isMechanical);
    return offer ? editsOf(offer) : [];
  };
  return {
    ...lead,
    edits: editsIn(lead.target!.file, compatibleEdits([lead, ...parts].map(editsOf))),
    isMechanical,
    companions: { findings: findings.filter((finding) => finding !== lead.target), editsFor },
  };
}

/** The change set for one statement's findings after `tried` refusals. Nothing, once every candidate has had its turn. */
export function proposeForGroup(
  settings: JudgeOptions,
  state: FileState,
  group: Finding[],
  stage: FixStage,
  tried: number,
): ChangeSet | Refusal | undefined {
  const offers: ChangeSet[][] = [];
  for (const finding of group) {
    const candidates = proposeBodyChanges(settings, state, finding, stage);
    if ('kind' in candidates) return candidates;
    offers.push(candidates);
  }
  if (offers.every((candidates) => candidates.length <= tried)) return undefined;
  const parts = offers.flatMap((candidates, index) => {
    // A recipe for one finding may need ESLint's fix of its neighbour.
    const all = candidates.length > 0 ? candidates : proposeBodyChanges(settings, state, group[index]!, 'fixers');
    return 'kind' in all ? [] : (all[tried] ?? all.at(-1) ?? []);
  });
  return combine(parts, group, settings);
}
