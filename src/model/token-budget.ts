import type { ChatRequest } from './chat-request.js';

/** Code runs to about 3.5 bytes a token, so this errs on the safe side. */
const BYTES_PER_TOKEN = 3;
/** The chat template's own marks. */
const TOKENS_PER_MESSAGE = 8;
const THINKING_TOKENS = 8192;
const MAX_DOUBLINGS = 2;

export function promptTokensOf({ messages, tools }: ChatRequest): number {
  const texts = messages.flatMap((message) => [
    String(message.content ?? ''),
    'tool_calls' in message ? JSON.stringify(message.tool_calls) : '',
  ]);
  const bytes = Buffer.byteLength(texts.join('') + (tools ? JSON.stringify(tools) : ''));
  return Math.ceil(bytes / BYTES_PER_TOKEN) + messages.length * TOKENS_PER_MESSAGE;
}

/** How long a reply may be, by the model's window and by what its replies have shown tonight. */
export class TokenBudget {
  window: number | undefined;
  /** The model thinks although it was asked not to, and its thoughts count against the reply's limit. */
  thinks = false;
  /** How many of the latest replies were cut off. Each doubles the limit. */
  cutOffs = 0;

  /** The least window for this request. A caller's limit is generous, so half of it will do. */
  neededBy(request: ChatRequest): number {
    return promptTokensOf(request) + Math.ceil((request.max_tokens ?? 0) / 2);
  }

  fits(request: ChatRequest): boolean {
    return this.neededBy(request) <= (this.window ?? Infinity);
  }

  limitFor(request: ChatRequest): number | undefined {
    if (!request.max_tokens) return undefined;
    const wanted =
      request.max_tokens * 2 ** Math.min(this.cutOffs, MAX_DOUBLINGS) + (this.thinks ? THINKING_TOKENS : 0);
    return Math.min(wanted, (this.window ?? Infinity) - promptTokensOf(request));
  }
}
