import { z } from 'zod';
import { Api, ForgeError } from './api.js';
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

/** Gitea knows a draft by its title, and where GitHub allows no drafts the title has to do as well. */
export const WIP = 'WIP: ';
const WIP_TITLE = /^(WIP:|\[WIP\])\s*/i;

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
const CommentReply = z.object({ body: z.string().nullish() });

export function withoutWip(title: string): string {
  return title.replace(WIP_TITLE, '');
}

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

  /** Posts a comment, unless one with this key is there already. */
  async commentOnce(number: number, key: string, text: string): Promise<void> {
    const route = '/repos/{owner}/{repo}/issues/{number}/comments';
    const mark = `<!-- nightmend-said:v1 ${key} -->`;
    const comments = await this.api.list(`GET ${route}`, { ...this.where, number }, z.array(CommentReply));
    if (!comments.some(({ body }) => body?.includes(mark)))
      await this.api.request(`POST ${route}`, { ...this.where, number, body: `${text}\n\n${mark}` }, CommentReply);
  }
}
