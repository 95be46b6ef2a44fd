import { loadOwnerConfig } from '../config/settings.js';
import { scoreModel, type Score } from '../eval/score.js';
import { progressOn } from '../report/progress.js';
import { count, oneLine } from '../report/text.js';
import { groupBy } from '../system/lists.js';

export interface EvalOptions {
  config?: string;
  model?: string;
  json?: boolean;
}

function describe({ model, cases, fixed, wrong, refused, seconds, tokensPerFix, secondsPerFix }: Score): string {
  const byKind = [...groupBy(cases, ({ kind }) => kind)].map(
    ([kind, group]) => `${group.filter(({ outcome }) => outcome === 'fixed').length} of ${count(group.length, kind)}`,
  );
  const cost = `${count(model.promptTokens + model.completionTokens, 'token')} and ${seconds} s`;
  return [
    ...cases.map(({ name, rule, outcome, reason }) =>
      `${outcome.padEnd(8)} ${name.padEnd(12)} ${rule.padEnd(20)} ${reason ?? ''}`.trim(),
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
    `cost     ${fixed > 0 ? `${Math.round(tokensPerFix!)} tokens and ${secondsPerFix} s a fix, failures included` : cost}\n`,
  ].join('\n');
}

export async function evaluate({ config, model, json }: EvalOptions): Promise<void> {
  const owner = loadOwnerConfig(process.env, config);
  if (model)
    owner.givenFile.model = {
      ...owner.givenFile.model,
      ...(model.endsWith('.gguf') ? { file: model } : { name: model, file: undefined }),
    };
  const { progress, clear } = progressOn(process.stderr);
  const score = await scoreModel(owner, progress).finally(clear);
  process.stdout.write(json ? `${JSON.stringify(score, null, 2)}\n` : describe(score));
}
