import type { ChangeSet } from '../changes/change-set.js';
import { KINDS } from '../kinds/all-kinds.js';
import { mayChangeAcrossFiles, proposeAcrossFiles, type Candidates } from '../recipes/propose-across-files.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import { groupBy } from '../system/lists.js';
import { OUT_OF_ROOM, type FixOptions } from '../workspace/budget.js';
import type { Workspace } from '../workspace/workspace.js';

/** The same for the same change to the same text, wherever other fixes have moved it. */
function signatureOf(workspace: Workspace, { edits }: ChangeSet): string {
  const shown = [...edits].map(([file, own]) =>
    own
      .filter(({ text }) => !/^\s*import |^,\s/.test(text))
      .map(({ start, end, text }) => [file, workspace.file(file)?.text.slice(start, end), text]),
  );
  return JSON.stringify(shown);
}

/**
 * Offers the judge every change to types and imports for some files, in rounds. A type that one round derives may let
 * the next derive another, so the suggestions that derive nothing come only when no other is left.
 */
export async function fixAcrossFiles(
  workspace: Workspace,
  files: string[],
  { deadline, only, isInDraft }: FixOptions,
  announce?: (text: string) => void,
): Promise<void> {
  /** The signatures of each finding's refused change sets. */
  const refused = new Map<string, Set<string>>();
  const isWanted = (finding: Finding): boolean =>
    mayChangeAcrossFiles(workspace.settings, finding) &&
    !workspace.isDeclined(finding) &&
    (!only || only.has(finding.id));
  const open = (): Finding[] =>
    files.flatMap((name) =>
      workspace.file(name)?.unmeasured ? [] : (workspace.file(name)?.findings.filter(isWanted) ?? []),
    );
  const isUntried = (changeSet: ChangeSet): boolean =>
    !refused.get(changeSet.target!.id)?.has(signatureOf(workspace, changeSet));

  let proposed: Awaited<ReturnType<typeof proposeAcrossFiles>> | undefined;
  let withLastResorts = false;
  let round = 1;
  for (;;) {
    if (deadline.passed || (workspace.room.exhausted && !isInDraft)) {
      const waiting = open().filter(
        (finding) =>
          !refused.has(finding.id) && !finding.fix && (finding.function !== null || workspace.settings.moduleLevel),
      );
      return waiting.forEach(({ id }) => workspace.refusalOf(id) ?? workspace.flag(id, OUT_OF_ROOM));
    }
    if (!proposed && open().length > 0)
      announce?.(`round ${round}: asking the compiler about ${count(open().length, 'finding')}`);
    proposed ??= await proposeAcrossFiles(workspace, open());
    const lists = [...proposed.values()].filter((found): found is Candidates => !('kind' in found));
    const next = lists
      .flatMap((list) => list.find(isUntried) ?? [])
      .filter(({ isLastResort }) => withLastResorts || !isLastResort);
    const kind = KINDS.find((candidate) => next.some((changeSet) => changeSet.kind === candidate));
    if (!kind && withLastResorts) break;
    withLastResorts ||= !kind;
    if (!kind) continue;

    // Several findings can have one source, and so one change set.
    const alike = [
      ...groupBy(
        next.filter((changeSet) => changeSet.kind === kind),
        ({ edits }) => JSON.stringify([...edits]),
      ).values(),
    ];
    // Sites that change together go before a change to one of them alone.
    const size = ([first]: Candidates): number => (first!.isLastResort ? [...first!.edits.values()].flat().length : 0);
    alike.sort((a, b) => size(b) - size(a));
    const changeSets = alike.map(([first]) => ({ ...first!, isInDraft }));
    const signatures = changeSets.map((changeSet) => signatureOf(workspace, changeSet));
    announce?.(`round ${round}: checking ${count(changeSets.length, 'change')} to ${kind.name}`);
    round += 1;
    const verdicts = await workspace.submit(changeSets);
    for (const [index, group] of alike.entries()) {
      const verdict = verdicts.get(changeSets[index]!);
      if (verdict?.kind === 'accepted') proposed = undefined;
      if (verdict?.kind !== 'refused') continue;
      for (const { target } of verdict.isOfTargetOnly ? group.slice(0, 1) : group) {
        // Why a derived type was refused tells a person more than why `unknown` was.
        if (verdict.assumption || !(changeSets[index]!.isLastResort && refused.has(target!.id)))
          workspace.flag(target!.id, verdict);
        refused.set(target!.id, (refused.get(target!.id) ?? new Set<string>()).add(signatures[index]!));
      }
    }
  }
  for (const [{ id }, found] of proposed) if ('kind' in found) workspace.flag(id, found);
}
