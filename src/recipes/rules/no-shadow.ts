import type { Rule } from '../rule.js';

export const noShadow: Rule = {
  names: ['no-shadow', 'no-shadow-restricted-names'],
  naming: { tool: 'rename_variable' },
};
