import { TYPES } from '../../kinds/types/kind.js';
import type { Rule } from '../rule.js';

export const noExplicitAny: Rule = {
  names: ['no-explicit-any'],
  typeQuestion: 'explicit-any',
  proposalQuestion: { question: 'project-type', kind: TYPES, appliesTo: () => true },
};
