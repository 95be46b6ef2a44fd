import { ASYNC } from '../../kinds/async/kind.js';
import type { Rule } from '../rule.js';

export const requireAwait: Rule = { names: ['require-await'], typeQuestion: 'needless-async', kind: ASYNC };
