import OpenAI from 'openai';
import { messageOf } from '../system/errors.js';

export type ServerError = { message: string } & (
  | { kind: 'loading' | 'unreadable-reply' | 'dropped' | 'internal' | 'fatal' }
  | { kind: 'rate-limit'; waitMs: number | undefined }
  | { kind: 'too-long'; window: number | undefined }
  /** The server dislikes something in the request. */
  | { kind: 'rejected' }
);

const TOO_LONG = /context[ _](length|size|window)|prompt is too long|maximum number of tokens/i;
const WINDOW_IN_ERROR =
  /(?:maximum context length is|context (?:length of only|length of|size \()|"n_ctx":) ?(\d{3,})/i;
/** A gateway whose server is restarting, or a provider that is overloaded. */
const BUSY = [502, 503, 504, 529];

function waitAskedFor(headers: Headers | undefined): number | undefined {
  const asked = headers?.get('retry-after') ?? '';
  const milliseconds = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(milliseconds) ? undefined : Math.max(milliseconds, 0);
}

/** Servers agree on few status codes and on no wording. */
export function classify(error: unknown): ServerError {
  const message = messageOf(error);
  const answer = error instanceof OpenAI.APIError ? error : undefined;
  const status = answer?.status ?? 0;
  const whole = `${message} ${JSON.stringify(answer?.error)}`;
  if (status === 503 && /loading/i.test(message)) return { kind: 'loading', message };
  // Waiting does not refill an account.
  if (status === 429 && !whole.includes('insufficient_quota'))
    return { kind: 'rate-limit', message, waitMs: waitAskedFor(answer?.headers) };
  if (TOO_LONG.test(message))
    return { kind: 'too-long', message, window: Number(WINDOW_IN_ERROR.exec(whole)?.[1]) || undefined };
  if (/pars\w+ tool call/i.test(message) || /MAX_SIZE|max size/i.test(`${message} ${String((error as Error).cause)}`))
    return { kind: 'unreadable-reply', message };
  if (status === 400 || status === 422 || (status === 500 && /tool|grammar|schema|template|thinking/i.test(message)))
    return { kind: 'rejected', message: answer?.param ? `${message} (${answer.param})` : message };
  const wasDropped = error instanceof OpenAI.APIConnectionError || error instanceof TypeError || BUSY.includes(status);
  return { kind: wasDropped ? 'dropped' : status >= 500 ? 'internal' : 'fatal', message };
}
