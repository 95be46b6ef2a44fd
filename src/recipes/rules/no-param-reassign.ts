import type { Rule } from '../rule.js';

export const noParamReassign: Rule = {
  names: ['no-param-reassign', 'no-ex-assign'],
  naming: { tool: 'copy_parameter' },
};
