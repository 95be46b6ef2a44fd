import { TYPES } from '../../kinds/types/kind.js';
import type { Rule } from '../rule.js';

export const noUnsafe: Rule = {
  names: [
    'no-unsafe-argument',
    'no-unsafe-assignment',
    'no-unsafe-call',
    'no-unsafe-member-access',
    'no-unsafe-return',
  ],
  typeQuestion: 'unsafe-value',
  proposalQuestion: { question: 'project-type', kind: TYPES, appliesTo: () => true },
};
