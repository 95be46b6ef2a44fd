import { z } from 'zod';
import { UsageError } from '../system/errors.js';
import { ForgeError, type Api } from './api.js';
import type { BranchRules } from './branch-rules.js';
import type { CommentOutcome, Forge, Pull } from './forge.js';
import type { Triage } from './triage.js';

export const RepoReply = z.object({
  full_name: z.string(),
  html_url: z.string().optional(),
  clone_url: z.string().optional(),
});
const User = z.object({ login: z.string(), type: z.string().optional() });
const PullReply = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  merged_at: z.string().nullish(),
  draft: z.boolean().nullish(),
  title: z.string(),
  body: z.string().nullish(),
  head: z.object({ ref: z.string(), label: z.string().nullish(), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ ref: z.string() }),
  user: User.nullish(),
});
const CommentReply = z.object({
  id: z.number(),
  body: z.string().nullish(),
  html_url: z.string().optional(),
  user: User.nullish(),
});
const COMMENTS = '/repos/{owner}/{repo}/issues/{number}/comments';

function toPull(reply: z.infer<typeof PullReply>): Pull {
  const { number, html_url, state, merged_at, draft, title, body, base, head, user } = reply;
  return {
    number,
    url: html_url,
    state: merged_at ? 'merged' : state,
    isDraft: draft ?? false,
    title,
    body: body ?? '',
    base: base.ref,
    // Once its branch is deleted, Gitea keeps the name only as the label.
    head: head.ref.startsWith('refs/') ? (head.label ?? head.ref) : head.ref,
    author: user?.login,
  };
}

function encodePath(file: string): string {
  // A bracket would end a Markdown link.
  return file
    .split('/')
    .map((part) => encodeURIComponent(part).replace(/[()!'*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`))
    .join('/');
}

/** Whether a comment's author is the token's user. */
export type UserTest = (user: z.infer<typeof User> | null | undefined) => boolean;

/** The routes that GitHub and Gitea share. */
export abstract class RestForge implements Forge {
  abstract readonly kind: Forge['kind'];
  /** What stands between the repo and the commit in a file's web address. */
  protected abstract readonly fileRoute: string;
  readonly name: string;
  readonly cloneUrl: string | undefined;
  private readonly webUrl: string | undefined;
  protected readonly where: { owner: string; repo: string };

  constructor(
    protected readonly api: Api,
    { full_name, html_url, clone_url }: z.infer<typeof RepoReply>,
  ) {
    const [owner = '', repo = ''] = full_name.split('/');
    this.name = full_name;
    this.webUrl = html_url;
    this.cloneUrl = clone_url;
    this.where = { owner, repo };
  }

  abstract createDraft(head: string, base: string, title: string, bodyFor: (byTitle: boolean) => string): Promise<Pull>;

  abstract triage(number: number): Triage;

  abstract branchRules(branch: string): Promise<BranchRules>;

  /** How the list of pull requests is asked for those from one branch. */
  protected abstract headFilter(branch: string): string;

  /** For a token that may not ask whose it is. */
  protected abstract userTestWithoutLogin(): UserTest;

  link(commit: string, file: string, line: number): string | undefined {
    return this.webUrl && `${this.webUrl}/${this.fileRoute}/${commit}/${encodePath(file)}#L${line}`;
  }

  /**
   * It lists, because the search index lags.
   * Gitea ignores the filter and GitHub ignores a malformed one, so each is checked again here.
   */
  async pullsFrom(branch: string): Promise<Pull[]> {
    return (await this.ownPulls({ head: this.headFilter(branch) })).filter(({ head }) => head === branch);
  }

  async pullsFromUnder(prefix: string): Promise<Pull[]> {
    return (await this.ownPulls({})).filter(({ head }) => head.startsWith(prefix));
  }

  /** Without those from forks, oldest first. */
  private async ownPulls(filter: { head?: string }): Promise<Pull[]> {
    const pulls = await this.api.list(
      'GET /repos/{owner}/{repo}/pulls',
      { ...this.where, state: 'all', ...filter },
      // Forgejo lists one that it cannot load as `null`.
      z.array(PullReply.nullable()),
    );
    const own = pulls
      .filter((pull) => pull !== null)
      .filter(({ head }) => head.repo?.full_name.toLowerCase() === this.name.toLowerCase());
    return [...new Map(own.map((pull) => [pull.number, toPull(pull)])).values()].sort((a, b) => a.number - b.number);
  }

  async authorsComments({ number, author }: Pull): Promise<string[]> {
    const comments = await this.api.list(`GET ${COMMENTS}`, { ...this.where, number }, z.array(CommentReply));
    return comments.flatMap(({ user, body }) => (body && user && user.login === author ? body : []));
  }

  protected async create(fields: {
    head: string;
    base: string;
    title: string;
    body: string;
    draft?: true;
  }): Promise<Pull> {
    const { data } = await this.api.request(
      'POST /repos/{owner}/{repo}/pulls',
      { ...this.where, ...fields },
      PullReply,
    );
    return toPull(data);
  }

  async update(number: number, fields: { title?: string; body: string; state?: 'closed' }): Promise<void> {
    await this.api.request(
      'PATCH /repos/{owner}/{repo}/pulls/{number}',
      { ...this.where, number, ...fields },
      PullReply,
    );
  }

  async pull(number: number): Promise<Pull & { isFork: boolean }> {
    const { data } = await this.api
      .request('GET /repos/{owner}/{repo}/pulls/{number}', { ...this.where, number }, PullReply)
      .catch((error: unknown) => {
        if (!(error instanceof ForgeError) || error.status !== 404) throw error;
        throw new UsageError(
          'no-pull',
          `${this.name} has no pull request #${number}.`,
          'Give --pr the number of one that the token can see.',
        );
      });
    // On Gitea, anyone can also open one by pushing to refs/for/…, which leaves no branch.
    const isFork =
      data.head.repo?.full_name.toLowerCase() !== this.name.toLowerCase() || data.head.ref.startsWith('refs/');
    return { ...toPull(data), isFork };
  }

  private async ownUserTest(): Promise<UserTest> {
    try {
      const { data } = await this.api.request('GET /user', {}, User);
      return (user) => user?.login === data.login;
    } catch (error) {
      if (!(error instanceof ForgeError) || error.status !== 403 || error.code === 'network') throw error;
      return this.userTestWithoutLogin();
    }
  }

  async ensureComment(number: number, mark: string, body: string): Promise<CommentOutcome> {
    const [comments, isOurs] = await Promise.all([
      this.api.list(`GET ${COMMENTS}`, { ...this.where, number }, z.array(CommentReply)),
      this.ownUserTest(),
    ]);
    const old = comments.find((comment) => comment.body?.startsWith(mark) && isOurs(comment.user));
    if (old?.body?.trim() === body.trim()) return { action: 'unchanged', url: old.html_url };
    const { data } = old
      ? await this.api.request(
          'PATCH /repos/{owner}/{repo}/issues/comments/{id}',
          { ...this.where, id: old.id, body },
          CommentReply,
        )
      : await this.api.request(`POST ${COMMENTS}`, { ...this.where, number, body }, CommentReply);
    return { action: old ? 'updated' : 'posted', url: data.html_url };
  }

  async commentOnce(number: number, key: string, text: string): Promise<void> {
    const mark = `<!-- nightmend-said:v1 ${key} -->`;
    const comments = await this.api.list(`GET ${COMMENTS}`, { ...this.where, number }, z.array(CommentReply));
    if (!comments.some(({ body }) => body?.includes(mark)))
      await this.api.request(`POST ${COMMENTS}`, { ...this.where, number, body: `${text}\n\n${mark}` }, CommentReply);
  }
}
