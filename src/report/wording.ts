import type { Author } from '../result/fix.js';
import type { CheckReport } from '../result/night.js';

export const AUTHOR_NAMES: Record<Author, string> = { eslint: 'ESLint', recipe: 'a recipe', model: 'the model' };

export const CHECK_OUTCOMES: Record<CheckReport['outcome'], string> = {
  passed: 'passes',
  'no-new-errors': 'was red already, and has no new type error',
  'already-red': 'was red already, so it vouches for nothing',
};

/** What the evidence does not cover, because the generated inputs are ordinary values. */
export const HAZARDS: Record<string, string> = {
  'prefer-template':
    'A template calls `toString` where `+` tried `valueOf` first, which differs for objects that have their own, such as dates from Moment.',
  'no-implicit-coercion':
    '`Number(x)` and `String(x)` accept a BigInt and a Symbol where `+x` and `"" + x` throw, and `String` tries `toString` before `valueOf`.',
  'object-shorthand': 'A method cannot be called with `new`. Functions that look like constructors were left alone.',
  '@typescript-eslint/no-wrapper-object-types':
    '`object` excludes the primitives that `Object` allows. The type check covers callers in this repo only.',
  eqeqeq: 'A strict check for null and undefined reads its value twice, which a getter can tell.',
  'prefer-spread': 'Spreading needs an iterable, where `apply` also takes an array-like object.',
  'prefer-object-spread': 'Spreading defines properties, where `Object.assign` calls setters.',
};
