import { canonicalRule } from '../../result/rule-names.js';
import type { Rule } from '../rule.js';

const trusted = (name: string): Rule => ({ names: [name], trusted: [name] });
const flagOnly = (ruleId: string): Rule => ({ names: [canonicalRule(ruleId)], flagOnly: [ruleId] });

/** The rules of which nightmend knows one fact only. */
export const RULES_WITHOUT_RECIPE: Rule[] = [
  ...[
    'arrow-body-style',
    'curly',
    'dot-notation',
    'no-div-regex',
    'no-else-return',
    'no-extra-boolean-cast',
    'no-extra-label',
    'no-lonely-if',
    'no-regex-spaces',
    'no-unused-labels',
    'no-useless-rename',
    'no-useless-return',
    'prefer-numeric-literals',
  ].map(trusted),
  ...[
    'no-undef',
    'no-console',
    'no-empty',
    'complexity',

    '@typescript-eslint/no-floating-promises',
    '@typescript-eslint/no-empty-object-type',
    '@typescript-eslint/no-unsafe-function-type',
    'react-hooks/exhaustive-deps',
    'react-hooks/rules-of-hooks',
  ].map(flagOnly),
  {
    names: ['prefer-nullish-coalescing', 'no-unnecessary-type-conversion', 'await-thenable'],
    whyNoRewrite: 'The rule allows only the edit that the linter suggests.',
  },

  {
    names: ['object-shorthand'],
    hazard: 'A method cannot be called with `new`. Functions that look like constructors were left alone.',
  },

  { names: ['prefer-object-spread'], hazard: 'Spreading defines properties, where `Object.assign` calls setters.' },
];
