import { REPLACE } from '../../kinds/replace/kind.js';
import { isTestFile } from '../../system/test-files.js';
import type { Rule } from '../rule.js';

export const noNonNullAssertion: Rule = {
  names: ['no-non-null-assertion'],
  proposalQuestion: { question: 'non-null', kind: REPLACE, appliesTo: ({ file }) => isTestFile(file) },
};
