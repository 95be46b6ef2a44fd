import type { Endpoint } from './find-model.js';

/** What a request can do without, and the words by which a server's error names each. */
const OPTIONAL = {
  chat_template_kwargs: /chat_template_kwargs|enable_thinking|template arg/i,
  reasoning_effort: /reasoning|\bthink(ing)?\b/i,
  max_tokens: /max_tokens/,
  max_completion_tokens: /max_completion_tokens/,
  temperature: /temperature/i,
  seed: /\bseed\b/i,
};
type Name = keyof typeof OPTIONAL;
const NAMES = Object.keys(OPTIONAL) as Name[];

/** Ollama and LM Studio heed the effort, llama-server and vLLM the template's argument. */
function noThinking({ name, isOllama, isCloud }: Endpoint): object {
  if (isCloud) return {};
  // gpt-oss always thinks, and takes "none" for its default.
  if (/gpt-oss/i.test(name)) return { reasoning_effort: 'low' };
  return { reasoning_effort: 'none', ...(!isOllama && { chat_template_kwargs: { enable_thinking: false } }) };
}

/** The parameters that one server takes, as its refusals have shown. */
export class Parameters {
  constructor(
    private readonly endpoint: Endpoint,
    private readonly refused: Name[] = [],
  ) {}

  bodyOf<Request extends { max_tokens?: number | null }>(request: Request): Request & { model: string } {
    const body = {
      model: this.endpoint.name,
      seed: 1,
      ...noThinking(this.endpoint),
      ...(this.refused.includes('max_tokens') && { max_completion_tokens: request.max_tokens }),
      ...request,
    };
    for (const name of this.refused) delete (body as Record<string, unknown>)[name];
    return body;
  }

  private sent(request: object): Name[] {
    const body: Record<string, unknown> = this.bodyOf(request);
    return NAMES.filter((name) => body[name] !== undefined);
  }

  private without(names: Name[]): Parameters | undefined {
    return names.length > 0 ? new Parameters(this.endpoint, [...this.refused, ...names]) : undefined;
  }

  /** Without the first parameter of this request that the error names. Nothing, if it names none. */
  withoutNamed(error: string, request: object): Parameters | undefined {
    return this.without(
      this.sent(request)
        .filter((name) => OPTIONAL[name].test(error))
        .slice(0, 1),
    );
  }

  /** For an error that names nothing: first without what only some servers know, then without the rest. */
  fewer(request: object): Parameters | undefined {
    const sent = this.sent(request);
    const unusual = sent.filter((name) => ['chat_template_kwargs', 'reasoning_effort', 'seed'].includes(name));
    return this.without(unusual.length > 0 ? unusual : sent);
  }
}
