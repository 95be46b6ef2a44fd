import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import type { z } from 'zod';
import { timerDelay } from '../system/deadline.js';
import { messageOf, RunError } from '../system/errors.js';
import { VERSION } from '../system/own-package.js';
import { proxiedFetch, proxyAgent } from '../system/proxy.js';
import { mask } from '../system/secrets.js';
import { isPastTimeLimit, timeAllowed } from '../system/time-limit.js';
import type { ForgeAddress } from './locate.js';

const REQUEST_TIMEOUT_MS = 60_000;
const RETRY_PAUSES_MS = [300, 1000, 3000];
const MAX_WAIT_MS = 5 * 60_000;
const PERMISSIONS = 'It needs write access to Contents and Pull requests (on Gitea: write:repository and write:issue).';

/** The forge said no, or gave no usable answer (status 0). */
export class ForgeError extends RunError {
  constructor(
    readonly status: number,
    message: string,
    remedy: string,
    passes: boolean,
  ) {
    super(passes ? 'network' : 'forge', mask(message), remedy);
  }
}

export interface Token {
  /** Of the variable that should hold it. */
  name: string;
  value: string | undefined;
}

export interface ApiOptions {
  headers: Record<string, string>;
  /** The query parameter that asks for the longest page. */
  pageSize: Record<string, number>;
}

interface HttpFailure {
  status?: number;
  response?: { headers: Record<string, string | undefined> };
}

/** How long a rate limit asks us to wait. Nothing, if this is no rate limit. */
function waitAskedFor({ status, response }: HttpFailure, message: string): number | undefined {
  const headers = response?.headers ?? {};
  if (status !== 403 && status !== 429 && !(status === 503 && headers['retry-after'])) return undefined;
  const retryAfter = headers['retry-after']?.trim() ?? '';
  if (/^\d+(\.\d+)?$/.test(retryAfter)) return Number(retryAfter) * 1000;
  // An HTTP date is in GMT, though its oldest form does not say so. The forge's clock counts, since ours may be off.
  const until = /\d:\d\d/.test(retryAfter) ? Date.parse(retryAfter.replace(/( GMT)?$/, ' GMT')) : NaN;
  if (!Number.isNaN(until)) return Math.max(until - (Date.parse(headers.date ?? '') || Date.now()), 0);
  if (headers['x-ratelimit-remaining'] === '0')
    return Math.max(Number(headers['x-ratelimit-reset']) * 1000 - Date.now(), 0) || 1000;
  return status === 429 || /rate limit/i.test(message) ? 60_000 : undefined;
}

/** Octokit, with every reply checked, and retries only where a repeat is harmless. */
export class Api {
  private readonly octokit: Octokit;

  constructor(
    private readonly address: ForgeAddress,
    private readonly token: Token,
    private readonly options: ApiOptions,
  ) {
    const silent = (): void => undefined;
    const dispatcher = proxyAgent();
    this.octokit = new Octokit({
      request: { fetch: (url: string, init: object) => proxiedFetch(url, { ...init, dispatcher }) },
      baseUrl: address.apiUrl,
      auth: token.value,
      userAgent: `nightmend/${VERSION}`,
      log: { debug: silent, info: silent, warn: silent, error: silent },
    });
    this.octokit.hook.before('request', ({ headers }) => {
      Object.assign(headers, options.headers);
    });
  }

  async request<Reply>(
    route: string,
    parameters: Record<string, unknown>,
    schema: z.ZodType<Reply>,
  ): Promise<{ data: Reply; hasNextPage: boolean }> {
    const isRead = route.startsWith('GET ');
    for (let attempt = 0; ; attempt += 1) {
      try {
        // A redirected POST comes back as a GET, and would read as a success.
        const request = {
          signal: AbortSignal.timeout(timerDelay(timeAllowed(REQUEST_TIMEOUT_MS))),
          redirect: isRead ? ('follow' as const) : ('error' as const),
        };
        const { data, headers } = await this.octokit.request(route, { ...parameters, request });
        // Octokit resolves a cut-off 200 with an empty string, which would read as "no pull request".
        const parsed = schema.safeParse(data);
        if (!parsed.success) throw new Error('the reply was cut off, or is not what the API documents');
        return { data: parsed.data, hasNextPage: /rel="next"/.test(headers.link ?? '') };
      } catch (error) {
        const failure = error as HttpFailure;
        const status = failure.response ? (failure.status ?? 0) : 0;
        const limited = waitAskedFor(failure, messageOf(error));
        const mayRepeat =
          (limited !== undefined && status < 500) || ((status === 0 || status >= 500) && !route.startsWith('POST '));
        const pause = RETRY_PAUSES_MS[attempt];
        const longestWait = this.token.value ? timeAllowed(MAX_WAIT_MS) : 0;
        const isOutOfTime = status === 0 && attempt > 0 && isPastTimeLimit();
        if (!mayRepeat || isOutOfTime || pause === undefined || (limited ?? 0) > longestWait)
          throw this.explain(route, status, messageOf(error), limited);
        await sleep(limited ?? pause);
      }
    }
  }

  /** Octokit's own `paginate` turns a cut-off reply, and a 409, into an empty list. */
  async list<Item>(route: string, parameters: Record<string, unknown>, schema: z.ZodType<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; ; page += 1) {
      const { data, hasNextPage } = await this.request(
        route,
        { ...parameters, ...this.options.pageSize, page },
        schema,
      );
      items.push(...data);
      if (!hasNextPage || data.length === 0) return items;
    }
  }

  private explain(route: string, status: number, message: string, limited: number | undefined): ForgeError {
    const { apiUrl, repo } = this.address;
    const { name } = this.token;
    const remedies: Record<number, string> = {
      401: `The token is wrong or has expired. Put a new one in ${name}.`,
      403: message.includes('GitHub Actions is not permitted')
        ? 'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.'
        : `The token in ${name} may not do this. ${PERMISSIONS}`,
      404: `Check that ${repo} exists there, and that the token in ${name} can see it. ${PERMISSIONS}`,
    };
    const remedy =
      limited === undefined
        ? (remedies[status] ??
          'Check the network and "forge.apiUrl". Nothing is lost: the next run carries on from here.')
        : `The rate limit ends in about ${Math.ceil(limited / 60_000)} minutes. The next run carries on from here.`;
    return new ForgeError(
      status,
      `${apiUrl}: ${route.replace('{owner}/{repo}', repo)} failed${status ? ` with ${status}` : ''}: ${message.slice(0, 400)}`,
      remedy,
      status === 0 || status >= 500 || limited !== undefined,
    );
  }
}
