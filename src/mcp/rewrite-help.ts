import { kindOf } from '../kinds/all-kinds.js';
import { ruleFor } from '../recipes/all-rules.js';
import type { Finding } from '../result/finding.js';
import { applyEdits, lineEditsBetween } from '../syntax/edits.js';
import { fenced, type FixExample, type Toolbox } from './tool.js';

const MAX_EXAMPLE_LENGTH = 400;

/** The lines that a fix changed. Nothing, if they are too many to learn from at a glance. */
function changedLines({ before, after }: FixExample): string | undefined {
  const edits = lineEditsBetween(before, after);
  if (edits.length === 0) return undefined;
  const [{ start }, { end }] = [edits[0]!, edits.at(-1)!];
  const sides = [before.slice(start, end), after.slice(start, after.length - (before.length - end))];
  const [was, is] = sides.map((side) => fenced(side.replaceAll('\r\n', '\n').trimEnd()));
  return sides.join('').length <= MAX_EXAMPLE_LENGTH ? `${was}\nbecame\n${is}` : undefined;
}

/** One that the repo has merged, or else the shortest that the judge accepted tonight. */
async function exampleFor({ workspace, mergedFix }: Toolbox, ruleId: string): Promise<string | undefined> {
  const merged = await mergedFix?.(ruleId);
  const tonights = workspace.fixes
    .filter((fix) => kindOf(fix).isInOneFunction && fix.ruleId === ruleId)
    .flatMap((fix) => Object.values(fix.edits))
    .flatMap(({ before, edits }) => changedLines({ before, after: applyEdits(before, edits) }) ?? []);
  return (merged && changedLines(merged)) ?? tonights.sort((a, b) => a.length - b.length)[0];
}

/** What a model is told beside a rule's message, where it has to write the fix itself. */
export async function helpWith(toolbox: Toolbox, { file, start, ruleId }: Finding): Promise<string[]> {
  const { workspace, focus } = toolbox;
  const { howTo } = ruleFor(ruleId);
  const advice = howTo ? [`How to fix it: ${howTo}`] : [];
  if (focus?.isRemote) return advice;
  const { isTyped } = workspace.stateOf(file).source;
  const types = (isTyped && (await workspace.askCompiler('describe', file, { file, start }))) || [];
  const example = await exampleFor(toolbox, ruleId);
  return [
    ...(types.length > 0 ? [`Types: ${types.join('; ')}`] : []),
    ...(example ? [`Where this rule was fixed in another function of this repo,\n${example}`] : []),
    ...advice,
  ];
}
