import { loadOwnerConfig } from '../config/settings.js';
import { chooseCases } from '../eval/cases.js';
import { scoreModel, type Score } from '../eval/score.js';
import { canonicalRule } from '../result/rule-names.js';
import { progressOn } from '../report/progress.js';
import { count, oneLine } from '../report/text.js';
import { groupBy } from '../system/lists.js';

export interface EvalOptions {
  config?: string;
  model?: string;
  case?: string[];
  json?: boolean;
}

function describe(score: Score): string {
  const { model, cases, fixed, wrong, refused, seconds, tokensPerFix, secondsPerFix, transcripts } = score;
  const byKind = [...groupBy(cases, ({ kind }) => kind)].map(
    ([kind, group]) => `${group.filter(({ outcome }) => outcome === 'fixed').length} of ${count(group.length, kind)}`,
  );
  const cost = `${count(model.promptTokens + model.completionTokens, 'token')} and ${seconds} s`;
  return [
    ...cases.map(({ name, rule, outcome, reason }) =>
      `${outcome.padEnd(8)} ${name.padEnd(12)} ${canonicalRule(rule).padEnd(30)} ${reason ?? ''}`.trim(),
    ),
    '',
    `model    ${oneLine(model.name ?? '')}`,
    `fixed    ${fixed} of ${cases.length}  (${byKind.join(', ')})`,
    `wrong    ${wrong}`,
    `refused  ${
      Object.entries(refused)
        .map(([reason, number]) => `${number} ${reason}`)
        .join(', ') || 0
    }`,
    `cost     ${fixed > 0 ? `${Math.round(tokensPerFix!)} tokens and ${secondsPerFix} s a fix, failures included` : cost}`,
    `log      ${transcripts}\n`,
  ].join('\n');
}

export async function evaluate({ config, model, case: wanted, json }: EvalOptions): Promise<void> {
  const owner = loadOwnerConfig(process.env, config);
  if (model)
    owner.givenFile.model = {
      ...owner.givenFile.model,
      ...(model.endsWith('.gguf') ? { file: model } : { name: model, file: undefined }),
    };
  const { progress, clear } = progressOn(process.stderr);
  const score = await scoreModel(owner, chooseCases(wanted), progress).finally(clear);
  process.stdout.write(json ? `${JSON.stringify(score, null, 2)}\n` : describe(score));
}
