import { setTimeout as sleep } from 'node:timers/promises';
import type OpenAI from 'openai';
import type { ModelUsage } from '../result/night.js';
import { timerDelay, type Deadline } from '../system/deadline.js';
import { proxyAgent } from '../system/proxy.js';
import type { ChatRequest } from './chat-request.js';
import { openAiAt } from './connection.js';
import { contextWindowOf, HOW_TO_RAISE_THE_WINDOW, loadIntoOllama } from './context-window.js';
import { EmbeddedModel } from './embedded.js';
import type { Endpoint } from './find-model.js';
import { Parameters } from './parameters.js';
import { Completion, CUT_OFF, PROMPT_WAS_CUT, readCompletion, showsThinking, type Reply } from './reply.js';
import { classify } from './server-errors.js';
import { TokenBudget } from './token-budget.js';

export type Message = OpenAI.ChatCompletionMessageParam;

const LARGEST_REPLY_BYTES = 2_000_000;
const PAUSE_MS = 1000;
/** A server that crashed is often started again within seconds. */
const MAX_RECONNECTS = 2;
/** Pauses that double from a second then add up to over a minute, which is what most limits count by. */
const MAX_RATE_LIMITS = 6;
const MAX_ENDLESS_THOUGHTS = 3;
const MAX_FAILED_REQUESTS = 3;
const ABOUT_THE_FORMAT = /tool|function|grammar|schema|format|not support/i;

/** One request at a time to an OpenAI-compatible server, or to the embedded model. */
export class ModelClient {
  readonly usage: ModelUsage;
  /** What the owner should change about the server. */
  readonly advice = new Set<string>();
  readonly budget = new TokenBudget();
  // Node's own fetch gives up after 300 s of silence, which a cold model on a laptop can exceed.
  private readonly dispatcher = proxyAgent({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LARGEST_REPLY_BYTES });
  private readonly openai: OpenAI;
  private readonly embedded: EmbeddedModel | undefined;
  private parameters: Parameters;
  /** Replies in a row that were all thought and no answer, though they had room. */
  private endlessThoughts = 0;
  /** Requests in a row that the server failed on, retries included. */
  private failedRequests = 0;

  constructor(readonly endpoint: Endpoint) {
    this.usage = { calls: 0, promptTokens: 0, completionTokens: 0, name: endpoint.name };
    this.embedded = endpoint.embedded && new EmbeddedModel(endpoint.embedded, (note) => this.advice.add(note));
    this.openai = openAiAt(endpoint.baseUrl, endpoint.apiKey, this.dispatcher);
    this.parameters = new Parameters(endpoint);
  }

  /** Sends the request again for as long as a pause, more room or fewer parameters may help. */
  async complete(request: ChatRequest, deadline: Deadline): Promise<Reply> {
    const { budget } = this;
    let [parameters, reconnects, rateLimits] = [this.parameters, 0, 0];
    for (;;) {
      try {
        await this.readWindow(deadline);
        if (!budget.fits(request)) return this.tooLong(request);
        const limited = { ...request, max_tokens: budget.limitFor(request) };
        const body = await this.send(parameters.bodyOf(limited), deadline);
        [this.parameters, this.failedRequests] = [parameters, 0];
        const reply = await this.read(body, request, deadline);
        if (reply) return reply;
      } catch (thrown) {
        if (deadline.passed) return { kind: 'garbled', why: 'the model took too long', transient: true };
        const error = classify(thrown);
        const why = error.message.slice(0, 300);
        const down: Reply = { kind: 'down', why: `${this.endpoint.name} at ${this.endpoint.baseUrl} failed: ${why}` };
        if (error.kind === 'fatal') return down;
        if (error.kind === 'unreadable-reply') return { kind: 'garbled', why };
        if (error.kind === 'too-long') {
          // The room for the reply counts too, and is cut to a window once that is known.
          if (!error.window || error.window === budget.window) return this.lost(why, HOW_TO_RAISE_THE_WINDOW);
          budget.window = error.window;
        } else if (error.kind === 'rejected') {
          const hasFormat = Boolean(request.tools ?? request.response_format);
          const next =
            parameters.withoutNamed(error.message, request) ??
            (hasFormat && ABOUT_THE_FORMAT.test(error.message) ? undefined : parameters.fewer(request));
          if (!next) return hasFormat ? { kind: 'unsupported', why } : down;
          parameters = next;
        } else if (error.kind === 'rate-limit') {
          const waitMs = error.waitMs ?? PAUSE_MS * 2 ** rateLimits;
          if ((rateLimits += 1) > MAX_RATE_LIMITS || waitMs > deadline.remainingMs) return down;
          await sleep(waitMs);
        } else {
          // An internal error may come from this one prompt.
          if (error.kind !== 'loading' && (reconnects += 1) > MAX_RECONNECTS)
            return error.kind === 'internal' && (this.failedRequests += 1) < MAX_FAILED_REQUESTS
              ? this.lost(`the server failed: ${why}`, 'Its log may say why.')
              : down;
          await sleep(PAUSE_MS);
        }
      }
    }
  }

  protected send(body: ChatRequest & { model: string }, deadline: Deadline): Promise<unknown> {
    if (this.embedded) return this.embedded.complete(body, deadline);
    const options = { signal: deadline.signal(), timeout: timerDelay(deadline.remainingMs + 1000) };
    return this.openai.chat.completions.create(body, options);
  }

  /** Only a model that is loaded shows its window, and some servers load it for the first request. */
  private async readWindow(deadline: Deadline): Promise<void> {
    const { endpoint, budget, usage } = this;
    if (endpoint.isCloud || budget.window !== undefined || usage.calls > 1) return;
    if (endpoint.isOllama && usage.calls === 0) await loadIntoOllama(endpoint, deadline, this.dispatcher);
    budget.window = await (this.embedded?.load(deadline) ?? contextWindowOf(endpoint));
  }

  /** Nothing, if the request should go again with room to think. */
  private async read(body: unknown, request: ChatRequest, deadline: Deadline): Promise<Reply | undefined> {
    const { budget, endpoint } = this;
    const completion = Completion.safeParse(body).data;
    if (!completion) {
      return {
        kind: 'down',
        why: `${endpoint.baseUrl} did not answer with a chat completion (${JSON.stringify(body)?.slice(0, 120)}). Check the URL; it usually ends in /v1.`,
      };
    }
    this.usage.calls += 1;
    this.usage.promptTokens += completion.usage?.prompt_tokens ?? 0;
    this.usage.completionTokens += completion.usage?.completion_tokens ?? 0;
    await this.readWindow(deadline);
    if (!budget.fits(request)) return this.tooLong(request);

    const characters = request.messages.reduce((sum, { content }) => sum + String(content ?? '').length, 0);
    const reply = readCompletion(completion, characters);
    const why = reply.kind === 'garbled' ? reply.why : undefined;
    if (why === PROMPT_WAS_CUT) return this.lost(why, HOW_TO_RAISE_THE_WINDOW);
    const [hadRoom, thought] = [budget.thinks, showsThinking(completion)];
    budget.thinks ||= thought;
    if (why === CUT_OFF && thought) return hadRoom ? this.outOfRoomToThink() : undefined;
    this.endlessThoughts = 0;
    budget.cutOffs = why === CUT_OFF ? budget.cutOffs + 1 : 0;
    return reply;
  }

  private outOfRoomToThink(): Reply {
    const why = `${this.endpoint.name} thought until its reply was cut off`;
    const remedy =
      'Switch its thinking off at the server, raise its context window, or choose a model that does not think.';
    return (this.endlessThoughts += 1) < MAX_ENDLESS_THOUGHTS
      ? this.lost(why, remedy)
      : { kind: 'down', why: `${why}, ${MAX_ENDLESS_THOUGHTS} times in a row. ${remedy}` };
  }

  private tooLong(request: ChatRequest): Reply {
    const window = `the context window of ${this.budget.window?.toLocaleString('en')} tokens`;
    const isOpening = request.messages.every(({ role }) => role !== 'assistant');
    return isOpening && request.tools && this.budget.fits({ ...request, tools: undefined })
      ? { kind: 'unsupported', why: `the tools' schemas do not fit ${window}` }
      : this.lost(`the request does not fit ${window}`, HOW_TO_RAISE_THE_WINDOW);
  }

  /** The set-up lost this task, which says nothing of the model. */
  private lost(why: string, remedy: string): Reply {
    this.advice.add(`Some findings got no answer, because ${why.replace(/\.$/, '')}. ${remedy}`);
    return { kind: 'garbled', why, transient: true };
  }

  async close(): Promise<void> {
    await Promise.all([this.dispatcher.destroy(), this.embedded?.close()]);
  }
}
