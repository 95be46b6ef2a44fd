import { z } from 'zod';
import { RunError, UsageError } from '../system/errors.js';
import { Api, ForgeError } from './api.js';
import { WIP } from './wip.js';
import type { ForgeAddress } from './locate.js';

export interface Pull {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  /** The forge holds it as a draft. */
  isDraft: boolean;
  title: string;
  body: string;
  base: string;
}

const RepoReply = z.object({ full_name: z.string(), html_url: z.string().optional() });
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
});
const User = z.object({ login: z.string(), type: z.string().optional() });
const CommentReply = z.object({
  id: z.number(),
  body: z.string().nullish(),
  html_url: z.string().optional(),
  user: User.nullish(),
});
const COMMENTS = '/repos/{owner}/{repo}/issues/{number}/comments';

function toPull({ number, html_url, state, merged_at, draft, title, body, base }: z.infer<typeof PullReply>): Pull {
  return {
    number,
    url: html_url,
    state: merged_at ? 'merged' : state,
    isDraft: draft ?? false,
    title,
    body: body ?? '',
    base: base.ref,
  };
}

function encodePath(file: string): string {
  // A bracket would end a Markdown link.
  return file
    .split('/')
    .map((part) => encodeURIComponent(part).replace(/[()!'*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`))
    .join('/');
}

/** One repo on GitHub or Gitea. */
export class Forge {
  private readonly where: { owner: string; repo: string };

  private constructor(
    private readonly api: Api,
    readonly kind: ForgeAddress['kind'],
    /** As the forge spells it today, after any rename. */
    readonly name: string,
    private readonly webUrl: string | undefined,
  ) {
    const [owner = '', repo = ''] = name.split('/');
    this.where = { owner, repo };
  }

  static async open(address: ForgeAddress, token: { name: string; value: string | undefined }): Promise<Forge> {
    const api = new Api(address, token);
    const [owner, repo] = address.repo.split('/');
    const { data } = await api.request('GET /repos/{owner}/{repo}', { owner, repo }, RepoReply);
    return new Forge(api, address.kind, data.full_name, data.html_url);
  }

  link(commit: string, file: string, line: number): string | undefined {
    return (
      this.webUrl &&
      `${this.webUrl}/${this.kind === 'gitea' ? 'src/commit' : 'blob'}/${commit}/${encodePath(file)}#L${line}`
    );
  }

  /**
   * Every pull request from this repo's own branch, oldest first. It lists, because the search index lags.
   * Gitea ignores the filter and GitHub ignores a malformed one, so each is checked again here.
   */
  async pullsFrom(branch: string): Promise<Pull[]> {
    const pulls = await this.api.list(
      'GET /repos/{owner}/{repo}/pulls',
      { ...this.where, state: 'all', head: `${this.where.owner}:${branch}` },
      z.array(PullReply),
    );
    const isOurs = ({ head }: (typeof pulls)[number]): boolean =>
      // Once its branch is deleted, Gitea keeps the name only as the label.
      head.repo?.full_name.toLowerCase() === this.name.toLowerCase() && (head.ref === branch || head.label === branch);
    return [...new Map(pulls.filter(isOurs).map((pull) => [pull.number, toPull(pull)])).values()].sort(
      (a, b) => a.number - b.number,
    );
  }

  /** A failure does not mean that there is no pull request, so the caller must list again. */
  async createDraft(head: string, base: string, title: string, bodyFor: (byTitle: boolean) => string): Promise<Pull> {
    const create = async (fields: object): Promise<Pull> =>
      toPull(
        (
          await this.api.request(
            'POST /repos/{owner}/{repo}/pulls',
            { ...this.where, head, base, ...fields },
            PullReply,
          )
        ).data,
      );
    const byTitle = (): Promise<Pull> => create({ title: WIP + title, body: bodyFor(true) });
    if (this.kind === 'gitea') return byTitle();
    return create({ title, body: bodyFor(false), draft: true }).catch((error: unknown) => {
      if (error instanceof ForgeError && error.status === 422 && /draft/i.test(error.message)) return byTitle();
      throw error;
    });
  }

  async update(number: number, fields: { title?: string; body: string; state?: 'closed' }): Promise<void> {
    await this.api.request(
      'PATCH /repos/{owner}/{repo}/pulls/{number}',
      { ...this.where, number, ...fields },
      PullReply,
    );
  }

  /** A pull request whose fork is gone counts as a fork's. */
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

  /** An App's token cannot ask who it is, and its comments are a bot's. */
  private async wroteIt(): Promise<(user: z.infer<typeof User> | null | undefined) => boolean> {
    try {
      const { data } = await this.api.request('GET /user', {}, User);
      return (user) => user?.login === data.login;
    } catch (error) {
      if (!(error instanceof ForgeError) || error.status !== 403 || error.code === 'network') throw error;
      if (this.kind === 'github') return (user) => user?.type === 'Bot';
      throw new RunError(
        'forge',
        'The token may not ask whose it is, so our comment cannot be told from a copy.',
        'Give it read:user too.',
      );
    }
  }

  /** Makes our one comment that starts with `mark` say this. Anyone can copy the mark, so its author counts too. */
  async ensureComment(
    number: number,
    mark: string,
    body: string,
  ): Promise<{ action: 'posted' | 'updated' | 'unchanged'; url?: string }> {
    const [comments, isOurs] = await Promise.all([
      this.api.list(`GET ${COMMENTS}`, { ...this.where, number }, z.array(CommentReply)),
      this.wroteIt(),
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

  /** Posts a comment, unless one with this key is there already. */
  async commentOnce(number: number, key: string, text: string): Promise<void> {
    const mark = `<!-- nightmend-said:v1 ${key} -->`;
    const comments = await this.api.list(`GET ${COMMENTS}`, { ...this.where, number }, z.array(CommentReply));
    if (!comments.some(({ body }) => body?.includes(mark)))
      await this.api.request(`POST ${COMMENTS}`, { ...this.where, number, body: `${text}\n\n${mark}` }, CommentReply);
  }
}
