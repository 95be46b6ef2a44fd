import type { Kind } from '../changes/kind.js';
import type { FixFacts } from '../result/fix.js';
import { ASYNC } from './async/kind.js';
import { BODY } from './body/kind.js';
import { COMMENTS, TYPE_COMMENTS } from './comments/kind.js';
import { IMPORTS } from './imports/kind.js';
import { REPLACE, SIGNATURE } from './replace/kind.js';
import { TYPES } from './types/kind.js';

/** In the order in which a night tries them. Imports go before types, since a removed declaration needs no type. */
export const KINDS: Kind[] = [BODY, COMMENTS, TYPE_COMMENTS, IMPORTS, ASYNC, TYPES, SIGNATURE, REPLACE];

export function kindOf({ kind }: Pick<FixFacts, 'kind'>): Kind {
  return KINDS.find(({ name }) => name === kind)!;
}
