import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { findHome, type Home } from '../config/home.js';
import type { ModelSettings } from '../config/schema.js';
import { Deadline } from '../system/deadline.js';
import { SMALL_MODEL } from './download.js';
import { isHealthy } from './health.js';
import { ask, LlamaServer } from './probe.js';

/** Ollama, LM Studio, llama-server (new and old) and vLLM. */
export const USUAL_URLS = [11434, 1234, 9931, 8080, 8000].map((port) => `http://127.0.0.1:${port}/v1`);

export const HOW_TO_GET_A_MODEL =
  '`nightmend init` can fetch a small one; or install Ollama and run `ollama pull qwen2.5-coder:7b`.';

export interface Endpoint {
  kind: 'endpoint';
  baseUrl: string;
  name: string;
  apiKey: string | undefined;
  /** Whether the server says that the model makes native tool calls. Most do not say. */
  nativeTools: boolean | undefined;
  isOllama: boolean;
  /** It is asked nothing but its tasks. */
  isCloud?: boolean;
  /** Changes when other weights come under the same name. */
  digest?: string;
  /** A GGUF file to run in place of a server, and the folder for its runtime. */
  embedded?: { file: string; modelsFolder: string };
}

export interface NoModel {
  kind: 'no-model';
  why: string;
}

const Models = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });
const OllamaTags = z.object({
  models: z.array(z.object({ name: z.string(), digest: z.string().optional(), remote_host: z.string().optional() })),
});
const OllamaModel = z.object({ capabilities: z.array(z.string()) });
const NOT_FOR_CHAT = /embed|minilm|bge-|rerank|whisper|\be5-/i;
/** These continue text and follow no instruction. Ollama lists the same capabilities for them as for chat models. */
const COMPLETION_ONLY = /starcoder|stable-code|codegen|[-_:](base|text|code|python|fim)(?![a-z])|codegemma:2b/i;
const TUNED_FOR_CHAT = /instruct|chat|[-_]it(?![a-z])/i;
const MAX_LOAD_MS = 10 * 60_000;

export async function listModels(baseUrl: string, apiKey?: string): Promise<string[] | undefined> {
  const models = await ask(Models, `${baseUrl}/models`, apiKey);
  return models && (models.data ?? []).map(({ id }) => id);
}

function meritOf(name: string): number {
  if (COMPLETION_ONLY.test(name) && !TUNED_FOR_CHAT.test(name)) return 0;
  return /code/i.test(name) ? 2 : 1;
}

async function inspect(
  baseUrl: string,
  { name: wanted, baseUrl: named }: ModelSettings,
  apiKey: string | undefined,
): Promise<Endpoint | NoModel | undefined> {
  const root = baseUrl.replace(/\/v1$/, '');
  const [models, tags] = await Promise.all([listModels(baseUrl, apiKey), ask(OllamaTags, `${root}/api/tags`, apiKey)]);
  const listed = models ?? [];
  // A model that the owner named at a server that the owner named gets its chance, since not every server lists its models.
  const isNamed = Boolean(named && wanted) && !(tags && listed.length > 0);
  if (!models && !isNamed) return undefined;

  // Ollama also lists models that run in its cloud, and source goes there only by the owner's word.
  const local = listed.filter(
    (id) => !NOT_FOR_CHAT.test(id) && !tags?.models.find(({ name }) => name === id)?.remote_host,
  );
  const byMerit = local.toSorted((a, b) => meritOf(b) - meritOf(a));
  const candidates = isNamed
    ? [wanted!]
    : wanted
      ? listed.filter((id) => id === wanted || id === `${wanted}:latest`)
      : byMerit;
  // An older llama-server answers Ollama's routes too.
  const isLlamaServer = (await ask(LlamaServer, `${root}/props`, apiKey)) !== undefined;
  for (const name of candidates) {
    const shown = isLlamaServer ? undefined : await ask(OllamaModel, `${root}/api/show`, apiKey, { model: name });
    if (shown?.capabilities.includes('embedding')) continue;
    return {
      kind: 'endpoint',
      baseUrl,
      name,
      apiKey,
      nativeTools: shown?.capabilities.includes('tools'),
      isOllama: Boolean(shown),
      digest: tags?.models.find((model) => model.name === name)?.digest,
    };
  }
  const has = listed.length > 0 ? `; it has ${listed.slice(0, 8).join(', ')}` : '';
  return {
    kind: 'no-model',
    why: `The server at ${baseUrl} has no ${wanted ? `model named "${wanted}"` : 'local chat model'}${has}.`,
  };
}

function isGguf(file: string): boolean {
  if (!statSync(file).isFile()) return false;
  const [start, descriptor] = [Buffer.alloc(4), openSync(file, 'r')];
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString() === 'GGUF';
}

function embedded(file: string, modelsFolder: string): Endpoint | NoModel {
  if (!existsSync(file)) return { kind: 'no-model', why: `The model file ${file} does not exist.` };
  if (!isGguf(file))
    return { kind: 'no-model', why: `${path.basename(file)} in ${path.dirname(file)} is not a GGUF file.` };
  return {
    kind: 'endpoint',
    baseUrl: file,
    name: path.basename(file),
    apiKey: undefined,
    nativeTools: false,
    isOllama: false,
    digest: String(statSync(file).size),
    embedded: { file, modelsFolder },
  };
}

/** The model that the owner named, or else the first one that is running on this machine, or else the one that `init` fetched. */
export async function findModel(
  settings: ModelSettings,
  env: NodeJS.ProcessEnv,
  home: Home = findHome(env),
  deadline = new Deadline(MAX_LOAD_MS),
): Promise<Endpoint | NoModel> {
  if (settings.file) return embedded(settings.file, home.models);
  const { baseUrl, searchUrls = USUAL_URLS, apiKeyEnv } = settings;
  const urls = baseUrl ? [baseUrl] : searchUrls;
  // A key goes only to the server that it was named with.
  const apiKey = baseUrl && apiKeyEnv ? env[apiKeyEnv] : undefined;
  const look = async (url: string): ReturnType<typeof inspect> =>
    (await isHealthy(url, apiKey, deadline.within(MAX_LOAD_MS))) ? inspect(url, settings, apiKey) : undefined;
  const found = (await Promise.all(urls.map(look))).filter((result) => result !== undefined);
  const silence = baseUrl
    ? `No model server answers at ${baseUrl}/models.`
    : 'No model server is running on this machine.';
  const downloaded = path.join(home.models, SMALL_MODEL.file);
  const fallback = !baseUrl && !settings.name && existsSync(downloaded) ? embedded(downloaded, home.models) : undefined;
  const served = found.filter((result) => result.kind === 'endpoint');
  return (
    served.find(({ name }) => meritOf(name) > 0) ??
    fallback ??
    served[0] ??
    found[0] ?? { kind: 'no-model', why: silence }
  );
}

export const ROLES = ['fast', 'strong', 'cloud'] as const;
export type Role = (typeof ROLES)[number];

/** One role's own settings. Nothing, if the owner named no such model. A strong one without a URL is on the fast one's server. */
export function settingsFor(role: Role, model: ModelSettings): ModelSettings | undefined {
  const { strong, searchUrls, baseUrl, apiKeyEnv } = model;
  if (role !== 'strong') return role === 'fast' ? model : model.cloud;
  return strong && { searchUrls, ...(!strong.baseUrl && { baseUrl, apiKeyEnv }), ...strong };
}

/** The cloud is taken as named and asked nothing, so that it hears of a night only when it has work. */
export function cloudEndpoint({ baseUrl, name, apiKeyEnv }: ModelSettings, env: NodeJS.ProcessEnv): Endpoint | NoModel {
  const apiKey = apiKeyEnv && env[apiKeyEnv];
  if (apiKeyEnv && !apiKey) return { kind: 'no-model', why: `${apiKeyEnv} is not set.` };
  return {
    kind: 'endpoint',
    baseUrl: baseUrl!,
    name: name!,
    apiKey,
    nativeTools: undefined,
    isOllama: false,
    isCloud: true,
  };
}
