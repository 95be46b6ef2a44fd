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

export function openAiAt(baseURL: string, apiKey: string | undefined, dispatcher: Dispatcher = proxyAgent()): OpenAI {
  return new CompatibleClient({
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
