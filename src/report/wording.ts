import type { Author } from '../result/fix.js';
import type { CheckReport } from '../result/night.js';

export const AUTHOR_NAMES: Record<Author, string> = { eslint: 'ESLint', recipe: 'a recipe', model: 'the model' };

export const CHECK_OUTCOMES: Record<CheckReport['outcome'], string> = {
  passed: 'passes',
  'no-new-errors': 'was red already, and has no new type error',
  'already-red': 'was red already, so it vouches for nothing',
};
