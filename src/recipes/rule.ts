import type { FileState } from '../changes/change-set.js';
import type { Kind } from '../changes/kind.js';
import type { TypeQuestion } from '../compiler/protocol.js';
import type { Finding } from '../result/finding.js';
import type { Assumption } from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import type { Edit } from '../syntax/edits.js';
import type { FileContext, Recipe } from './code-text.js';

/** All that nightmend knows about one ESLint rule. */
export interface Rule {
  /** Without a plugin's prefix, so that the rule matches under any. Rules that report the same thing share an entry. */
  names: string[];
  /** Edits to one function's body, for a finding that ESLint cannot fix itself. */
  recipe?: Recipe;
  /** The recipe removes and adds no name, so it is safe outside functions too. */
  atTopLevel?: boolean;
  /** Edits that remove imports or declarations outside functions, best first. They are changes of the kind `imports`. */
  declarationRecipe?(file: FileState, finding: Finding): Edit[][] | Refusal;
  /** Edits to the comment that the finding is about, best first. */
  commentRecipe?(file: FileState, finding: Finding): Edit[][];
  /** What to ask the compiler, which answers with edits. No model is asked about such a rule. */
  typeQuestion?: TypeQuestion;
  /** Of the compiler's edits and of those to a comment, unless they change only types. */
  kind?: Kind;
  /** Edits that are made only under a proposal, best first. */
  proposalRecipe?(file: FileContext, finding: Finding): { edits: Edit[]; assumption: Assumption }[];
  /** The same, where the compiler has to write them. */
  proposalQuestion?: { question: TypeQuestion; kind: Kind; appliesTo(finding: Finding): boolean };
  /** The fix needs a name, which the model chooses for this tool. `isUnwanted`: the name itself is the finding. */
  naming?: { tool: 'rename_variable' | 'copy_parameter'; isUnwanted?: boolean };
  /** For a rule without a recipe: how the model is told to fix it. */
  howTo?: string;
  /** Why a model is not asked about a finding that ESLint and the recipe leave. */
  whyNoRewrite?: string;
  /** ESLint's core rules among `names` whose own fixer has no known way to change behaviour. */
  trusted?: string[];
  /** The fix is a design decision, unless the owner's `flagOnlyRules` says otherwise. With its usual prefix. */
  flagOnly?: string[];
  /** What the evidence does not cover. The pull request says it under the rule. */
  hazard?: string;
}
