import type { Rule } from '../rule.js';

export const explicitFunctionReturnType: Rule = {
  names: ['explicit-function-return-type', 'explicit-module-boundary-types'],
  typeQuestion: 'return-type',
};
