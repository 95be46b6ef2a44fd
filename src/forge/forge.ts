import type { BranchRules } from './branch-rules.js';
import type { ForgeAddress } from './locate.js';
import type { Triage } from './triage.js';

export interface Pull {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  /** The forge holds it as a draft. */
  isDraft: boolean;
  title: string;
  body: string;
  base: string;
  /** The branch that it comes from. */
  head: string;
  /** The login of whoever opened it. */
  author: string | undefined;
}

export interface CommentOutcome {
  action: 'posted' | 'updated' | 'unchanged';
  url?: string;
}

/** One repo on the service that holds its pull requests. */
export interface Forge {
  readonly kind: ForgeAddress['kind'];
  /** `owner/name` as the forge spells it today, after any rename. */
  readonly name: string;
  /** Where git reaches it over HTTP. */
  readonly cloneUrl: string | undefined;
  /** The web address of a line at a commit. */
  link(commit: string, file: string, line: number): string | undefined;
  /** Every pull request from this repo's own branch, oldest first. */
  pullsFrom(branch: string): Promise<Pull[]>;
  /** The same for every branch whose name starts like this. No forge filters by that, so it reads them all. */
  pullsFromUnder(prefix: string): Promise<Pull[]>;
  /** The comments that the pull request's own author wrote on it, oldest first. */
  authorsComments(pull: Pull): Promise<string[]>;
  /** A pull request whose fork is gone counts as a fork's. */
  pull(number: number): Promise<Pull & { isFork: boolean }>;
  /**
   * `bodyFor` is told whether only the title marks it as a draft.
   * A failure does not mean that there is no pull request, so the caller must list again.
   */
  createDraft(head: string, base: string, title: string, bodyFor: (byTitle: boolean) => string): Promise<Pull>;
  update(number: number, fields: { title?: string; body: string; state?: 'closed' }): Promise<void>;
  triage(number: number): Triage;
  /** The branch need not exist. */
  branchRules(branch: string): Promise<BranchRules>;
  /** Makes our one comment that starts with `mark` say this. Anyone can copy the mark, so its author counts too. */
  ensureComment(number: number, mark: string, body: string): Promise<CommentOutcome>;
  /** Posts a comment, unless one with this key is there already. */
  commentOnce(number: number, key: string, text: string): Promise<void>;
}
