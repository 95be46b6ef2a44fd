import type { ChangeSet, Judgement } from '../changes/change-set.js';
import { notEditable } from '../changes/file-scope.js';
import type { JudgeContext, RepoView } from '../changes/context.js';
import { judgeBodies } from './judge-bodies.js';
import { judgeCompiled } from './judge-compiled.js';
import { KINDS } from '../kinds/all-kinds.js';

/**
 * Every edit passes through here. The change sets are of one kind, and changes to bodies of one file.
 * At least one of them gets a verdict.
 */
export async function judge(changeSets: ChangeSet[], repo: RepoView, context: JudgeContext): Promise<Judgement> {
  const { kind, edits } = changeSets[0]!;
  const rules = KINDS[kind];
  if (rules.evidence !== 'comparison') return judgeCompiled(changeSets, rules, repo, context);
  const [file] = edits.keys();
  const state = await repo.editable(file!);
  if (state) return judgeBodies(state, changeSets, context);
  return { verdicts: new Map(changeSets.map((changeSet) => [changeSet, notEditable(file!)])), steps: [], files: [] };
}
