import { editsIn, type FileState, type Proposed } from '../../changes/change-set.js';
import { REPLACE } from '../../kinds/replace/kind.js';
import { code } from '../../report/text.js';
import type { Finding } from '../../result/finding.js';
import { coversRule, editOfReplacement, type Assumption, type ProposalFacts } from '../../result/proposal.js';
import type { Refusal } from '../../result/reasons.js';
import { WORDS } from '../../syntax/patterns.js';
import { withImports, type Offer } from '../offer.js';
import { editsOfReplacement } from './match.js';

/** A replacement, with where it comes from. */
export type KnownReplacement = Required<Pick<ProposalFacts, 'replacement' | 'origin'>> &
  Pick<ProposalFacts, 'learnedFrom'>;

const STAND_IN = 'words-of-the-model';

const REPLACES: Assumption = {
  code: 'replacement',
  effect: 'changes',
  sentence: "The code changes on purpose, and only lint, the compiler and the repo's checks confirm it.",
};

export function proposedAs({ replacement, origin, learnedFrom }: KnownReplacement): Proposed {
  const [from, to] = [replacement.pattern ?? replacement.text!, replacement.rewrite].map((text) => code(text, 70));
  const title = replacement.rewrite ? `Replace ${from} with ${to}` : `Remove ${from}`;
  const assumption = replacement.rewrite.includes(WORDS)
    ? {
        ...REPLACES,
        sentence: `A local model writes the words for ${code(WORDS)} at each site, and the draft lists them.`,
      }
    : REPLACES;
  return { edit: editOfReplacement(replacement), title, origin, replacement, learnedFrom, assumption };
}

/** Returns `undefined` where the replacement does not match. `words` fill the hole of one that has it. */
export function offerReplacement(
  state: FileState,
  target: Finding,
  known: KnownReplacement,
  words?: string,
): Offer | Refusal | undefined {
  const replacement = {
    ...known.replacement,
    rewrite: known.replacement.rewrite.replaceAll(WORDS, () => words ?? STAND_IN),
  };
  const edits = coversRule(replacement.rule, target.ruleId) ? editsOfReplacement(state, target, replacement) : [];
  if (edits.length === 0) return undefined;
  const offer = {
    kind: REPLACE,
    edits: editsIn(target.file, edits),
    target,
    by: 'recipe',
    tool: 'replacement',
  } as const;
  return withImports(
    state,
    {
      ...offer,
      proposed: proposedAs(known),
      needsWords: words === undefined && known.replacement.rewrite.includes(WORDS),
    },
    replacement.import,
  );
}
