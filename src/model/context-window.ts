import { fetch, type Dispatcher } from 'undici';
import { z } from 'zod';
import type { Deadline } from '../system/deadline.js';
import type { Endpoint } from './find-model.js';
import { ask, LlamaServer } from './probe.js';

export const HOW_TO_RAISE_THE_WINDOW =
  "To fix that, raise the model's context window (OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama-server).";

const Ollama = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })) });
const Listed = z.object({
  data: z.array(
    z.object({ id: z.string(), max_model_len: z.number().nullish(), loaded_context_length: z.number().nullish() }),
  ),
});

/** A request with no prompt only loads the model. If that fails, the first real request will say why. */
export async function loadIntoOllama(
  { baseUrl, name, apiKey }: Endpoint,
  deadline: Deadline,
  dispatcher: Dispatcher,
): Promise<void> {
  await fetch(`${baseUrl.replace(/\/v1$/, '')}/api/generate`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: JSON.stringify({ model: name }),
    redirect: 'error',
    signal: deadline.signal(),
    dispatcher,
  })
    .then((response) => response.text())
    .catch(() => undefined);
}

/** The window that the loaded model really has, which is often far below what it was trained for. */
export async function contextWindowOf({ baseUrl, name, apiKey }: Endpoint): Promise<number | undefined> {
  const root = baseUrl.replace(/\/v1$/, '');
  const [ollama, llamaServer, ...lists] = await Promise.all([
    ask(Ollama, `${root}/api/ps`, apiKey),
    // With several models, llama-server must be told which.
    ask(LlamaServer, `${root}/props`, apiKey).then(
      (props) => props ?? ask(LlamaServer, `${root}/props?model=${encodeURIComponent(name)}`, apiKey),
    ),
    ask(Listed, `${root}/api/v0/models`, apiKey),
    ask(Listed, `${baseUrl}/models`, apiKey),
  ]);
  const [lmStudio, vllm] = lists.map((list) => list?.data.find(({ id }) => id === name));
  const loaded = ollama?.models.find((model) => model.name === name || model.name === `${name}:latest`);
  return (
    loaded?.context_length ??
    llamaServer?.default_generation_settings.n_ctx ??
    lmStudio?.loaded_context_length ??
    vllm?.max_model_len ??
    undefined
  );
}
