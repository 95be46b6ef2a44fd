import type { Rule } from '../rule.js';

export const idLength: Rule = {
  names: ['id-length', 'id-denylist'],
  naming: { tool: 'rename_variable', isUnwanted: true },
};
