import type { FindingFacts } from '../result/finding.js';
import { isTestFile } from '../system/test-files.js';

/**
 * Rules whose findings mean that the code probably does not do what its author meant, the surest first.
 * They go by the name after the plugin's prefix, which a config chooses freely.
 */
const BUG_RULES = [
  // The code throws.
  'no-undef jsx-no-undef no-undef-components no-const-assign no-import-assign no-class-assign no-func-assign',
  'no-obj-calls no-new-native-nonconstructor no-new-symbol no-this-before-super constructor-super no-invalid-regexp',
  'no-unsafe-optional-chaining no-non-null-asserted-optional-chain rules-of-hooks',
  // A condition or a statement cannot have the effect that it was written for.
  'use-isnan valid-typeof no-unsafe-negation no-constant-binary-expression no-self-compare no-self-assign',
  'no-compare-neg-zero no-cond-assign no-dupe-keys no-dupe-args no-dupe-class-members no-dupe-else-if',
  'no-duplicate-case no-duplicate-enum-values jsx-no-duplicate-props for-direction getter-return no-setter-return',
  'no-unreachable no-unreachable-loop no-unmodified-loop-condition no-unsafe-finally no-unexpected-multiline',
  'no-loss-of-precision no-sparse-arrays no-empty-character-class no-misleading-character-class no-useless-backreference',
  'no-unassigned-vars no-global-assign no-for-in-array no-array-delete no-misused-spread no-fallthrough',
  'no-invalid-remove-event-listener no-invalid-fetch-options no-identical-conditions no-identical-expressions',
  'no-all-duplicated-branches no-element-overwrite no-use-of-empty-return-value',
  // Frameworks and tests.
  'no-direct-mutation-state require-render-return set-state-in-render jsx-key no-async-client-component',
  'no-mutating-props no-ref-as-operand no-side-effects-in-computed-properties no-async-in-computed-properties',
  'return-in-computed-property require-v-for-key no-lifecycle-after-await no-watch-after-await',
  'no-focused-tests no-only-tests valid-expect valid-expect-in-promise missing-playwright-await',
  'await-async-queries await-async-utils await-async-events',
  // An error or a result gets lost.
  'no-floating-promises no-async-promise-executor no-misused-promises array-callback-return no-base-to-string',
].flatMap((names) => names.split(' '));
const BUG_RANKS = new Map(BUG_RULES.map((name, rank) => [name, rank]));

type Ranked = Pick<FindingFacts, 'ruleId' | 'file' | 'line'> & { isNew?: boolean; bug?: string };

function bugRank({ ruleId }: Pick<FindingFacts, 'ruleId'>): number {
  return BUG_RANKS.get(ruleId.slice(ruleId.lastIndexOf('/') + 1)) ?? BUG_RULES.length;
}

export function isLikelyBug(finding: Pick<FindingFacts, 'ruleId'> & { bug?: string }): boolean {
  return finding.bug !== undefined || bugRank(finding) < BUG_RULES.length;
}

/** Likely bugs, then the rest. Within each, findings that are new since the tag come first, and those in tests last. */
export function byPriority<Item extends Ranked>(findings: Item[]): Item[] {
  const collator = new Intl.Collator('en');
  return findings.toSorted(
    (a, b) =>
      Number(isLikelyBug(b)) - Number(isLikelyBug(a)) ||
      Number(b.isNew ?? false) - Number(a.isNew ?? false) ||
      Number(isTestFile(a.file)) - Number(isTestFile(b.file)) ||
      bugRank(a) - bugRank(b) ||
      collator.compare(a.file, b.file) ||
      a.line - b.line,
  );
}
