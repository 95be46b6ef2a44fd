import { z } from 'zod';
import { EMBEDDED_CONTEXT } from './embedded.js';
import { ask, type Endpoint } from './find-model.js';

const Ollama = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })) });
const LlamaServer = z.object({ default_generation_settings: z.object({ n_ctx: z.number() }) });
const Listed = z.object({
  data: z.array(
    z.object({ id: z.string(), max_model_len: z.number().nullish(), loaded_context_length: z.number().nullish() }),
  ),
});

/** The window that the loaded model really has, which is often far below what it was trained for. */
export async function contextWindowOf({ baseUrl, name, apiKey, file }: Endpoint): Promise<number | undefined> {
  if (file) return EMBEDDED_CONTEXT;
  const root = baseUrl.replace(/\/v1$/, '');
  const [ollama, llamaServer, ...lists] = await Promise.all([
    ask(Ollama, `${root}/api/ps`, apiKey),
    ask(LlamaServer, `${root}/props`, apiKey),
    ask(Listed, `${root}/api/v0/models`, apiKey),
    ask(Listed, `${baseUrl}/models`, apiKey),
  ]);
  const [lmStudio, vllm] = lists.map((list) => list?.data.find(({ id }) => id === name));
  const loaded = ollama?.models.find((model) => model.name === name);
  return (
    loaded?.context_length ??
    llamaServer?.default_generation_settings.n_ctx ??
    lmStudio?.loaded_context_length ??
    vllm?.max_model_len ??
    undefined
  );
}
