import type { Settings } from '../config/settings.js';
import type { JudgeOptions } from '../changes/context.js';
import { FLAG_ONLY_RULES, TRUSTED_RULES } from '../recipes/all-rules.js';

/** The owner's settings together with what is known of each rule. */
export function judgeOptions(settings: Settings): JudgeOptions {
  const {
    complexityThreshold,
    moduleLevel,
    complexFunctions,
    trustedRules,
    flagOnlyRules = FLAG_ONLY_RULES,
    policy,
  } = settings;
  return {
    threshold: complexityThreshold,
    moduleLevel,
    complexFunctions,
    trustedRules: [...TRUSTED_RULES, ...trustedRules],
    flagOnlyRules,
    policy,
  };
}
