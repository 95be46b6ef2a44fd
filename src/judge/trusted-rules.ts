import type { Finding } from '../linter/findings.js';

/** Core rules whose fixer has no known way to change behaviour. */
export const TRUSTED_RULES = [
  'arrow-body-style',
  'curly',
  'dot-notation',
  'eqeqeq',
  'no-div-regex',
  'no-else-return',
  'no-extra-boolean-cast',
  'no-extra-label',
  'no-lonely-if',
  'no-regex-spaces',
  'no-unused-labels',
  'no-useless-rename',
  'no-useless-return',
  'prefer-const',
  'prefer-numeric-literals',
];

export function isTrusted({ ruleId, layout }: Finding, alsoTrusted: string[]): boolean {
  return layout || TRUSTED_RULES.includes(ruleId) || alsoTrusted.includes(ruleId);
}
