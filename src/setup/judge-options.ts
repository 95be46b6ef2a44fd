import type { JudgeOptions } from '../changes/context.js';
import type { Settings } from '../config/settings.js';
import { FLAG_ONLY_RULES, TRUSTED_RULES } from '../recipes/all-rules.js';
import { editOfReplacement } from '../result/proposal.js';

/** The owner's settings together with what is known of each rule. */
export function judgeOptions(settings: Settings): JudgeOptions {
  const {
    complexityThreshold,
    moduleLevel,
    complexFunctions,
    trustedRules,
    flagOnlyRules = FLAG_ONLY_RULES,
    policy,
    replacements,
  } = settings;
  return {
    threshold: complexityThreshold,
    moduleLevel,
    complexFunctions,
    trustedRules: [...TRUSTED_RULES, ...trustedRules],
    flagOnlyRules,
    policy,
    replacements,
  };
}

/** What the config accepts. The owner's own replacements are accepted already. */
export function configuredAcceptances({ accept = [], replacements = [] }: Settings): string[] {
  return [...[accept].flat(), ...replacements.map(editOfReplacement)];
}
