import { canonicalRule } from '../result/rule-names.js';
import type { Rule } from './rule.js';
import { eqeqeq } from './rules/eqeqeq.js';
import { explicitFunctionReturnType } from './rules/explicit-function-return-type.js';
import { RULES_FOR_THE_MODEL } from './rules/for-the-model.js';
import { idLength } from './rules/id-length.js';
import { noCaseDeclarations } from './rules/no-case-declarations.js';
import { noExplicitAny } from './rules/no-explicit-any.js';
import { noImplicitCoercion } from './rules/no-implicit-coercion.js';
import { noNegatedCondition } from './rules/no-negated-condition.js';
import { noNestedTernary } from './rules/no-nested-ternary.js';
import { noNonNullAssertion } from './rules/no-non-null-assertion.js';
import { noParamReassign } from './rules/no-param-reassign.js';
import { noPlusplus } from './rules/no-plusplus.js';
import { noShadow } from './rules/no-shadow.js';
import { noThisAlias } from './rules/no-this-alias.js';
import { noUnsafe } from './rules/no-unsafe.js';
import { noUnusedExpressions } from './rules/no-unused-expressions.js';
import { noUnusedVars } from './rules/no-unused-vars.js';
import { noUselessAssignment } from './rules/no-useless-assignment.js';
import { noVar } from './rules/no-var.js';
import { preferRestParams } from './rules/prefer-rest-params.js';
import { preferSpread } from './rules/prefer-spread.js';
import { requireAwait } from './rules/require-await.js';
import { banTsComment, bareComment, unusedComment } from './rules/silencing-comments.js';
import { RULES_WITHOUT_RECIPE } from './rules/without-recipe.js';

export const RULES: Rule[] = [
  eqeqeq,
  idLength,
  noCaseDeclarations,
  noImplicitCoercion,
  noNegatedCondition,
  noNestedTernary,
  noNonNullAssertion,
  noParamReassign,
  noPlusplus,
  noShadow,
  noThisAlias,
  noUnusedExpressions,
  noUnusedVars,
  noUselessAssignment,
  noVar,
  preferRestParams,
  preferSpread,
  explicitFunctionReturnType,
  noExplicitAny,
  noUnsafe,
  requireAwait,
  unusedComment,
  bareComment,
  banTsComment,
  ...RULES_FOR_THE_MODEL,
  ...RULES_WITHOUT_RECIPE,
];

const BY_NAME = new Map(RULES.flatMap((rule) => rule.names.map((name) => [name, rule] as const)));

export const TRUSTED_RULES = RULES.flatMap(({ trusted = [] }) => trusted);
export const FLAG_ONLY_RULES = RULES.flatMap(({ flagOnly = [] }) => flagOnly);

/** What is known of a rule, under whatever prefix the repo gives its plugin. */
export function ruleFor(ruleId: string): Omit<Rule, 'names'> {
  return BY_NAME.get(canonicalRule(ruleId)) ?? {};
}
