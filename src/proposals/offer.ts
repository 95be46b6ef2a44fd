import type { ChangeSet, FileState } from '../changes/change-set.js';
import type { Refusal } from '../result/reasons.js';
import type { EditShape } from './edit-shape.js';
import { addImports, removeOrphanedImports } from './imports.js';

/** An edit for one finding, which is made only under a proposal. */
export type Offer = ChangeSet &
  Required<Pick<ChangeSet, 'target' | 'proposed'>> & {
    shape?: EditShape;
    /** The linter's words for its suggestion. */
    description?: string;
    /** The project's type that it writes. */
    typeName?: string;
    /** It holds a stand-in for words that a model has to write. */
    needsWords?: boolean;
  };

/** With the imports that the edits need, and without those that they leave unused. */
export function withImports(state: FileState, offer: Offer, imports: string | undefined): Offer | Refusal {
  const { file } = offer.target;
  const added = imports ? addImports(state, imports, offer.target) : [];
  if ('kind' in added) return added;
  const edits = new Map(offer.edits).set(file, [...added, ...offer.edits.get(file)!]);
  return { ...offer, edits, tidyUp: removeOrphanedImports };
}
