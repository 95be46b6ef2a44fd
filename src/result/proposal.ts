import { shortHash } from '../system/hash.js';
import { groupBy } from '../system/lists.js';
import { canonicalRule, namesRule } from './rule-names.js';

/** What the owner agrees to with a proposal. Of several, the last in this list counts. */
export const EFFECTS = ['same', 'changes', 'quiets'] as const;
export type Effect = (typeof EFFECTS)[number];

export const ORIGINS = ['linter', 'recipe', 'types', 'config', 'draft', 'history', 'deprecation', 'model'] as const;
export type Origin = (typeof ORIGINS)[number];

/** Something about an edit that nightmend cannot confirm, and that the owner may accept. */
export interface Assumption {
  /** Part of a proposal's id. Changing it takes back the acceptances that owners have given. */
  code: string;
  effect: Effect;
  /** What is assumed or what changes. Text from a repo is in code spans. */
  sentence: string;
  /** For the proposal, where the assumption says best what the edit is. */
  title?: string;
}

/** An edit as a pattern or a piece of text, and its rewrite. It applies only at findings of its rule. */
export interface Replacement {
  rule: string;
  /** In ast-grep's syntax. */
  pattern?: string;
  text?: string;
  rewrite: string;
  /** Import statements. A relative path starts at the repo's root. */
  import?: string;
}

/** What is known of a proposal, tonight and later. Text from a repo is in code spans. */
export interface ProposalFacts {
  /** 8 characters for the rule and the edit, then 4 for what is assumed. */
  id: string;
  ruleId: string;
  title: string;
  effect: Effect;
  sentence: string;
  origin: Origin;
  replacement?: Replacement;
  /** The example that a replacement was learned from. */
  learnedFrom?: string;
}

export interface Example {
  file: string;
  line: number;
  before: string;
  after: string;
}

export interface Proposal extends ProposalFacts {
  accepted: boolean;
  /** Within the fence. Those that tonight fixed under it are included. */
  findings: number;
  /** More, beyond the fence. They were not tried. */
  inComplexFunctions: number;
  /** Only a part of the sites was tried. */
  isEstimate: boolean;
  example: Example;
}

/** The proposals whose edits may be made. */
export interface Acceptances {
  /** By a tick or an earlier `--accept`. */
  readonly recorded: readonly ProposalFacts[];
  /** Ids, rules or `all`, from tonight's `--accept`. What they accept is recorded. */
  readonly given: readonly string[];
  /** The same from the config, with the edits of its replacements. They hold only while the config has them. */
  readonly configured: readonly string[];
}

export const NONE_ACCEPTED: Acceptances = { recorded: [], given: [], configured: [] };

/** The first part of a proposal's id. */
export function editId(ruleId: string, edit: unknown): string {
  return shortHash([canonicalRule(ruleId), edit], 8);
}

function editOf({ id }: Pick<ProposalFacts, 'id'>): string {
  return id.slice(0, 8);
}

export function editOfReplacement({ rule, pattern, text, rewrite, import: imports }: Replacement): string {
  return editId(rule, [pattern, text, rewrite, imports]);
}

/** A rule may be named with its plugin's prefix or without. */
export function coversRule(name: string, ruleId: string): boolean {
  return name === 'all' || name === canonicalRule(ruleId) || namesRule([name], ruleId);
}

/** A proposal that only quiets must be named by its id. */
export function isNamed(names: readonly string[], proposal: ProposalFacts): boolean {
  const { id, ruleId, effect, origin } = proposal;
  return names.some(
    (name) =>
      name === id ||
      (origin === 'config' && name === editOf(proposal)) ||
      (effect !== 'quiets' && coversRule(name, ruleId)),
  );
}

export function isAccepted({ recorded, given, configured }: Acceptances, proposal: ProposalFacts): boolean {
  return recorded.some(({ id }) => id === proposal.id) || isNamed([...given, ...configured], proposal);
}

/** Whether an edit can belong to an accepted proposal. Only the judge can tell what it assumes at one site. */
export function mayBeAccepted({ recorded, given, configured }: Acceptances, edit: string, ruleId: string): boolean {
  const names = [...recorded.map(({ id }) => id), ...given, ...configured];
  return names.some((name) => name.startsWith(edit) || coversRule(name, ruleId));
}

/** Of two with one id, the first stays. */
export function withProposals<Facts extends ProposalFacts>(known: readonly Facts[], more: Facts[]): Facts[] {
  return [...groupBy([...known, ...more], ({ id }) => id).values()].map(([first]) => first!);
}
