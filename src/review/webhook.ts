import { createHmac } from 'node:crypto';
import type { IncomingMessage, RequestListener } from 'node:http';
import { z } from 'zod';
import { messageOf } from '../system/errors.js';
import { shortHash } from '../system/hash.js';
import { parseJson } from '../system/json.js';
import { isSameSecret } from '../system/secrets.js';
import type { ReviewQueue } from './queue.js';

export const LARGEST_BODY_BYTES = 1_000_000;
/** Gitea spells it `synchronized`. */
const ACTIONS = ['opened', 'reopened', 'synchronize', 'synchronized', 'ready_for_review'];

const Named = z.object({ full_name: z.string() });
const Event = z.object({
  action: z.string(),
  repository: Named,
  pull_request: z.object({ number: z.int().min(1), head: z.object({ ref: z.string(), repo: Named.nullish() }) }),
});

export interface Hook {
  secret: string;
  queue: ReviewQueue;
  /** The checkout of a listed repo, by its `owner/name`. */
  findRepo(name: string): Promise<string | undefined>;
}

/** Nothing, if it is over the limit. */
async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > LARGEST_BODY_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LARGEST_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function receive(request: IncomingMessage, { secret, queue, findRepo }: Hook): Promise<[number, string]> {
  const { method, headers } = request;
  if (method !== 'POST') return [405, 'Send a pull_request webhook by POST.'];
  const body = await readBody(request);
  if (!body) return [413, `The body is over ${LARGEST_BODY_BYTES / 1e6} MB.`];
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  if (!isSameSecret(String(headers['x-hub-signature-256']), signature))
    return [401, 'X-Hub-Signature-256 is wrong. Give the webhook the secret in WEBHOOK_SECRET.'];
  if ((headers['x-github-event'] ?? headers['x-gitea-event']) !== 'pull_request')
    return [200, 'Ignored: not a pull_request event.'];

  const text = body.toString();
  const event = Event.safeParse(
    parseJson(text.startsWith('payload=') ? new URLSearchParams(text).get('payload')! : text),
  ).data;
  if (!event) return [400, 'The body is not a pull_request event.'];
  const { action, repository, pull_request: pull } = event;
  if (!ACTIONS.includes(action)) return [200, 'Ignored: no new commits.'];
  if (pull.head.ref.startsWith('nightmend/') && (pull.head.repo ?? repository).full_name === repository.full_name)
    return [200, "Ignored: nightmend's own draft."];
  const dir = await findRepo(repository.full_name);
  if (!dir) return [200, 'Ignored: that repo is not under "repos".'];
  // The delivery's id is not signed, so a replay could change it.
  const marks = [shortHash(text, 24), ...[headers['x-github-delivery'] ?? headers['x-gitea-delivery'] ?? []].flat()];
  return queue.add(dir, pull.number, marks) ? [202, 'Queued.'] : [200, 'Ignored: a repeated delivery.'];
}

/** Answers at once. The event only says which pull request to look at; all else is read from the forge. */
export function webhookListener(hook: Hook): RequestListener {
  return (request, response) => {
    void receive(request, hook)
      .catch((error): [number, string] => (console.error(messageOf(error)), [500, 'See `pm2 logs nightmend-review`.']))
      .then(([status, text]) => {
        // Closing on a sender in mid-body would lose the answer, so the rest is read and dropped.
        request.resume();
        response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
        return hook.queue.drain();
      });
  };
}
