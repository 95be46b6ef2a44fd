import type { Rule } from '../rule.js';

export const noExplicitAny: Rule = { names: ['no-explicit-any'], typeQuestion: 'explicit-any' };
