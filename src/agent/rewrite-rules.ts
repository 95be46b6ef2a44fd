import { ruleFor } from '../recipes/all-rules.js';
import type { Finding } from '../result/finding.js';
import type { Source } from '../syntax/source.js';

/** In characters. No model is asked to rewrite more. */
export const LONGEST_REWRITE = 8000;

/** Why no model is asked to rewrite the function of a finding. */
export function whyNoRewrite(source: Source, finding: Finding): string | undefined {
  const { naming, typeQuestion, whyNoRewrite: why } = ruleFor(finding.ruleId);
  const fn = source.functionOf(finding);
  if (!fn || naming || typeQuestion) return undefined;
  return why ?? (fn.end - fn.start > LONGEST_REWRITE ? 'The function is too long for a model to rewrite.' : undefined);
}

/** Whether some edit of a function is known to fix such a finding and keep behaviour. A model gets only a few tries at any other rule. */
export function hasKnownRewrite({ ruleId, fix }: Finding): boolean {
  const { recipe, naming, howTo } = ruleFor(ruleId);
  return (recipe ?? naming ?? howTo ?? fix) !== undefined;
}
