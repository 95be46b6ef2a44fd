import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI, { type ClientOptions } from 'openai';
import { Agent, fetch } from 'undici';
import type { ModelUsage } from '../result/night.js';
import { timerDelay, type Deadline } from '../system/deadline.js';
import { messageOf } from '../system/errors.js';
import { EmbeddedModel } from './embedded.js';
import type { Endpoint } from './find-model.js';
import { Completion, PROMPT_WAS_CUT, readCompletion, type Reply } from './reply.js';

export type Message = OpenAI.ChatCompletionMessageParam;
export type ChatRequest = Pick<
  OpenAI.ChatCompletionCreateParamsNonStreaming,
  'messages' | 'tools' | 'response_format' | 'max_tokens' | 'temperature'
>;

const LARGEST_REPLY_BYTES = 2_000_000;
const LOADING_PAUSE_MS = 1000;
/** A server that crashed is often started again within seconds. */
const MAX_RECONNECTS = 2;

export function openAiAt(baseURL: string, apiKey: string | undefined, dispatcher?: Agent): OpenAI {
  return new OpenAI({
    baseURL,
    // Left unset, each of these would be read from OPENAI_* variables and sent to this server.
    apiKey: apiKey ?? 'none',
    organization: null,
    project: null,
    logLevel: 'off',
    maxRetries: 0,
    fetch: fetch as unknown as ClientOptions['fetch'],
    fetchOptions: { dispatcher, redirect: 'error' } as unknown as ClientOptions['fetchOptions'],
  });
}

/** One request at a time to an OpenAI-compatible server, or to the embedded model. */
export class ModelClient {
  readonly usage: ModelUsage;
  /** What the owner should change about the server. */
  readonly advice = new Set<string>();
  // Node's own fetch gives up after 300 s of silence, which a cold model on a laptop can exceed.
  private readonly dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LARGEST_REPLY_BYTES });
  private readonly openai: OpenAI;
  private readonly embedded: EmbeddedModel | undefined;

  constructor(readonly endpoint: Endpoint) {
    this.usage = { calls: 0, promptTokens: 0, completionTokens: 0, name: endpoint.name };
    this.embedded = endpoint.file === undefined ? undefined : new EmbeddedModel(endpoint.file);
    this.openai = openAiAt(endpoint.baseUrl, endpoint.apiKey, this.dispatcher);
  }

  async complete(request: ChatRequest, deadline: Deadline): Promise<Reply> {
    for (let reconnects = 0; ;) {
      try {
        const reply = await this.send(request, deadline);
        if (reply.kind === 'garbled' && reply.why === PROMPT_WAS_CUT)
          this.advice.add(`Some answers were discarded, because ${PROMPT_WAS_CUT}.`);
        return reply;
      } catch (error) {
        const isLoading = error instanceof OpenAI.APIError && error.status === 503 && /loading/i.test(error.message);
        if (deadline.passed) return { kind: 'garbled', why: 'the model took too long', transient: true };
        const reply = this.explain(error, request);
        const wasCutOff =
          reply.kind === 'down' && (error instanceof OpenAI.APIConnectionError || error instanceof TypeError);
        if (!isLoading && !(wasCutOff && (reconnects += 1) <= MAX_RECONNECTS)) return reply;
        await sleep(LOADING_PAUSE_MS);
      }
    }
  }

  private async send(request: ChatRequest, deadline: Deadline): Promise<Reply> {
    const { name, baseUrl, isOllama } = this.endpoint;
    const noThinking = isOllama ? { reasoning_effort: 'none' as const } : {};
    const body: unknown = this.embedded
      ? await this.embedded.complete(request, deadline)
      : await this.openai.chat.completions.create(
          { model: name, seed: 1, ...noThinking, ...request },
          { signal: deadline.signal(), timeout: timerDelay(deadline.remainingMs + 1000) },
        );
    const completion = Completion.safeParse(body);
    if (!completion.success) {
      return {
        kind: 'down',
        why: `${baseUrl} did not answer with a chat completion (${JSON.stringify(body)?.slice(0, 120)}). Check the URL; it usually ends in /v1.`,
      };
    }
    this.usage.calls += 1;
    this.usage.promptTokens += completion.data.usage?.prompt_tokens ?? 0;
    this.usage.completionTokens += completion.data.usage?.completion_tokens ?? 0;
    return readCompletion(
      completion.data,
      request.messages.reduce((sum, { content }) => sum + String(content ?? '').length, 0),
    );
  }

  private explain(error: unknown, { tools, response_format }: ChatRequest): Reply {
    const why = messageOf(error).slice(0, 300);
    const status = error instanceof OpenAI.APIError ? error.status : undefined;
    if (
      /pars\w+ tool call|context (length|size|window)/i.test(why) ||
      /MAX_SIZE|max size/i.test(`${why} ${String((error as Error).cause)}`)
    )
      return { kind: 'garbled', why };
    const rejected = status === 400 || status === 422 || (status === 500 && /tool|grammar|schema/i.test(why));
    if (rejected && (tools ?? response_format)) return { kind: 'unsupported', why };
    return { kind: 'down', why: `${this.endpoint.name} at ${this.endpoint.baseUrl} failed: ${why}` };
  }

  async close(): Promise<void> {
    await Promise.all([this.dispatcher.destroy(), this.embedded?.close()]);
  }
}
