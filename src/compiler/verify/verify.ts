import { hash } from 'node:crypto';
import type TS from 'typescript';
import { isTypeScript, isVue } from '../../frameworks/file-types.js';
import { scriptsOf } from '../../frameworks/vue-blocks.js';
import type { Refusal } from '../../result/reasons.js';
import { groupBy, unique } from '../../system/lists.js';
import { identifiersNamed } from '../nodes.js';
import type { Projects } from '../projects.js';
import type { Assessment, BatchChange, BatchTexts, BatchVerdict, Operations, TypeRules } from '../protocol.js';
import type { Tsconfig } from '../tsconfigs.js';
import { cannotVouch, whyUnchecked } from '../unchecked.js';
import { compareTypes, type TypeDifferences } from './compare-types.js';
import { newDiagnostics, type TypeProblem } from './new-diagnostics.js';
import { changesIn, suspectsAt } from './origins.js';
import { checkLostGlobals, isVisibleOutside } from './other-files.js';
import { ProgramPair } from './program-pair.js';
import { compareRunningTypes } from './running-types.js';
import { checkUnreadUsers } from './unread-users.js';

/** Says how much is known of what a change wrote, or why its kind does not allow it. */
export type Policy = (pair: ProgramPair, change: BatchChange) => Assessment | Refusal;

/** Files that were found to be fine, by all the texts that this depends on. A batch is checked again each time a change leaves it. */
const cleanFiles = new Map<string, Omit<TypeDifferences, 'problems'>>();

/** Checks the changed files of one project, and all that can see their types. */
function checkProject(
  projects: Projects,
  config: Tsconfig,
  variant: TS.CompilerOptions,
  batch: BatchTexts,
  result: BatchVerdict,
  { exports }: TypeRules,
): void {
  const project = projects.project(config, variant);
  const pair = new ProgramPair(project.withTexts(batch.before), project.withTexts(batch.after), batch);
  const edited = Object.keys(batch.layers).filter((file) => config.files.has(projects.absolute(file)));
  const isMain = Object.keys(variant).length === 0;
  const blame = (suspects: number[], refusal: Refusal, key?: string): unknown =>
    result.problems.push({ suspects, refusal, key });

  /** For each file to check, the edited files that it depends on. */
  const causes = new Map(edited.map((file) => [file, [file]]));
  for (const file of exports === 'same' || exports === 'untouched' ? [] : edited) {
    const visible = changesIn(batch, file).filter((index) => isVisibleOutside(pair, batch.changes[index]!, file));
    if (visible.length === 0) continue;
    if (isMain) result.problems.push(...checkUnreadUsers(projects, pair, file, visible, result.assessments));
    const users = pair.after.imports.reachOf(pair.after.file(file)!).users.map((user) => pair.after.nameOf(user));
    if (users.length === 0) continue;
    for (const index of visible) result.assessments[index]!.changesExports = true;
    for (const user of users) (causes.get(user) ?? causes.set(user, []).get(user)!).push(file);
  }

  const lostGlobals = checkLostGlobals(pair);
  if (lostGlobals) blame(unique(edited.flatMap((file) => changesIn(batch, file))), lostGlobals);
  if (result.problems.length > 0) return;

  const digest = (texts: (string | undefined)[]): string => hash('sha1', JSON.stringify(texts));
  const beforeDigest = digest(Object.entries(batch.before).flat());

  const afterDigests = new Map(edited.map((file) => [file, digest([batch.after[file]])]));
  const differences = [...causes].map(([file, dependencies]) => {
    const key = `${config.file} ${isMain} ${exports} ${file} ${beforeDigest} ${digest(dependencies.map((other) => afterDigests.get(other)))}`;
    if (cleanFiles.has(key)) return { file, ...cleanFiles.get(key)! };
    const touched = dependencies.every((other) => other === file) ? pair.touchedIn(file) : undefined;
    const errors = newDiagnostics(pair, file, touched);
    const { problems, ...rest } = isMain
      ? compareTypes(pair, file, exports, touched)
      : { problems: [], hasChanged: false, sharedNames: [] };
    const all: TypeProblem[] = [...(isMain ? compareRunningTypes(pair, file, touched) : []), ...errors, ...problems];
    const possible = new Set(all.length > 0 ? dependencies.flatMap((other) => changesIn(batch, other)) : []);
    for (const { node, refusal, key: ofError } of all) {
      const suspects = suspectsAt(pair.after, node, file, batch.changes).filter((index) => possible.has(index));
      blame(suspects.length > 0 ? suspects : [...possible], refusal, ofError);
    }
    if (all.length === 0) cleanFiles.set(key, rest);
    return { file, ...rest };
  });
  const names = unique(differences.flatMap(({ sharedNames }) => sharedNames));
  for (const { file, hasChanged } of differences) {
    const source = pair.after.file(file);
    if (
      !edited.includes(file) &&
      source &&
      (hasChanged || names.some((name) => identifiersNamed(source, name).length > 0))
    )
      result.affected.push(file);
  }
}

function isTyped(file: string, text: string): boolean {
  return isTypeScript(file) || (isVue(file) && /^tsx?$/.test(scriptsOf(text).language ?? ''));
}

/** Refuses the changes that their own project cannot vouch for, and labels the rest. It needs no full check. */
async function assessChanges(
  projects: Projects,
  batch: BatchTexts,
  rules: TypeRules,
  { problems, assessments }: BatchVerdict,
): Promise<void> {
  const { assess } = (rules.policy ? await import(`../../${rules.policy}`) : { assess: () => ({}) }) as {
    assess: Policy;
  };
  const needsProject = ({ edits }: BatchChange): boolean =>
    rules.needsProject === 'always' ||
    Object.keys(edits).some((file) => isTyped(file, projects.textOf(file, batch.before)));
  const indexes = [...batch.changes.keys()].filter((index) => needsProject(batch.changes[index]!));
  const configOf = (index: number): Tsconfig | undefined =>
    projects.configsOf(Object.keys(batch.changes[index]!.edits)[0]!)[0];
  for (const [config, own] of groupBy(indexes, configOf)) {
    const project = config && projects.project(config);
    const pair = project && new ProgramPair(project.withTexts(batch.before), project.withTexts(batch.after), batch);
    for (const index of own) {
      const change = batch.changes[index]!;
      const unchecked = Object.keys(change.edits).flatMap((file) => {
        const why = pair ? whyUnchecked(pair.before, file) : 'no tsconfig includes it';
        return why ? cannotVouch(file, why) : [];
      });
      const judged = unchecked[0] ?? assess(pair!, change);
      if ('kind' in judged) problems.push({ refusal: judged, suspects: [index] });
      else Object.assign(assessments[index]!, judged);
    }
  }
}

/** Is every new type one to keep, and is there a new diagnostic anywhere? */
export async function verify(
  projects: Projects,
  { rules, ...batch }: Operations['verify']['request'],
): Promise<BatchVerdict> {
  const result: BatchVerdict = { problems: [], assessments: batch.changes.map(() => ({})), affected: [] };
  const files = Object.keys(batch.layers);
  if (rules.needsProject !== 'never') await assessChanges(projects, batch, rules, result);
  if (result.problems.length > 0) return result;
  for (const config of unique(files.flatMap((file) => projects.configsOf(file)))) {
    for (const variant of projects.variantsOf(config)) {
      // The second variant can wait until the first has no objection.
      if (Object.keys(variant).length > 0 && result.problems.length > 0) break;
      checkProject(projects, config, variant, batch, result, rules);
    }
  }
  return { ...result, affected: rules.exports === 'same' ? [] : unique(result.affected) };
}
