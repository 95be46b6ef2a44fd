import OpenAI, { type APIError, type ClientOptions } from 'openai';
import { fetch, type Dispatcher } from 'undici';
import { proxyAgent } from '../system/proxy.js';

class CompatibleClient extends OpenAI {
  // The library reads only `error`, and says "no body" of Gemini's list and of Mistral's and vLLM's bare object.
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first = (Array.isArray(body) ? body[0] : body) as { error?: unknown } | undefined;
    return super.makeStatusError(status, { error: first?.error ?? first }, text, headers);
  }
}

/** The library reads keys and headers from `OPENAI_*` variables, and would send them to any server. */
function withoutOpenAiVariables<Made>(make: () => Made): Made {
  const hidden = Object.entries(process.env).filter(([name]) => name.startsWith('OPENAI_'));
  for (const [name] of hidden) delete process.env[name];
  try {
    return make();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}

export function openAiAt(baseURL: string, apiKey: string | undefined, dispatcher: Dispatcher = proxyAgent()): OpenAI {
  const options: ClientOptions = {
    baseURL,
    apiKey: apiKey ?? 'none',
    logLevel: 'off',
    maxRetries: 0,
    fetch: fetch as unknown as ClientOptions['fetch'],
    fetchOptions: { dispatcher, redirect: 'error' } as unknown as ClientOptions['fetchOptions'],
  };
  return withoutOpenAiVariables(() => new CompatibleClient(options));
}
