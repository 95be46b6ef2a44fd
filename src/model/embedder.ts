import type { ModelSettings } from '../config/schema.js';
import { openAiAt } from './connection.js';
import { listModels, USUAL_URLS } from './find-model.js';

const TIMEOUT_MS = 5 * 60_000;

export interface Embedder {
  /** Vectors of two identities cannot be compared. */
  identity: string;
  embed(texts: string[], signal?: AbortSignal): Promise<number[][]>;
}

/** The embedding model that the owner named: at its own URL, at the chat model's, or at the local server that lists it. */
export async function findEmbedder(
  { embedding, baseUrl: chatUrl, apiKeyEnv: chatKey, searchUrls = USUAL_URLS }: ModelSettings,
  env: NodeJS.ProcessEnv,
): Promise<Embedder> {
  const { name, baseUrl: named = chatUrl, apiKeyEnv = named === chatUrl ? chatKey : undefined } = embedding!;
  const lists = named ? [] : await Promise.all(searchUrls.map((url) => listModels(url)));
  const baseUrl =
    named ?? searchUrls.find((_, index) => lists[index]?.some((id) => id === name || id === `${name}:latest`));
  if (!baseUrl) throw new Error(`no server on this machine has a model named "${name}"`);
  const openai = openAiAt(baseUrl, named && apiKeyEnv ? env[apiKeyEnv] : undefined);
  const embed: Embedder['embed'] = async (input, signal) => {
    const { data } = await openai.embeddings.create(
      { model: name, input, encoding_format: 'float' },
      { signal, timeout: TIMEOUT_MS },
    );
    if (data?.length !== input.length) throw new Error(`${baseUrl} did not return one embedding for each text`);
    return data.sort((a, b) => a.index - b.index).map((item) => item.embedding);
  };
  const [probe] = await embed(['probe']);
  return { identity: `${name} ${probe!.length}`, embed };
}
