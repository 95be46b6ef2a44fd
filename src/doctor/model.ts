import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import { ModelClient } from '../model/client.js';
import { downloadedModelFile } from '../model/download.js';
import { findModel, HOW_TO_GET_A_MODEL } from '../model/find-model.js';
import { Deadline } from '../system/deadline.js';
import { fail, ok, warn, type Diagnosis } from './diagnosis.js';

const SMALLEST_WINDOW = 4096;
const LOAD_TIMEOUT_MS = 5 * 60_000;

export async function diagnoseModel({ env, home }: OwnerConfig, settings: ModelSettings): Promise<Diagnosis> {
  const found = await findModel(settings, env, downloadedModelFile(home));
  const isNamed = Boolean(settings.baseUrl ?? settings.name ?? settings.file);
  if (found.kind === 'no-model')
    return isNamed
      ? fail('model', found.why, 'Start the server, or correct "model" in the config.')
      : warn('model', found.why, HOW_TO_GET_A_MODEL);

  // Only a model that is loaded shows its real window.
  const client = new ModelClient(found);
  const deadline = new Deadline(LOAD_TIMEOUT_MS);
  const reply = await client
    .complete({ messages: [{ role: 'user', content: 'Say yes.' }], max_tokens: 8, temperature: 0 }, deadline)
    .finally(() => client.close());
  if (reply.kind === 'down' || deadline.passed)
    return fail(
      'model',
      reply.kind === 'down' ? reply.why : 'It did not answer in 5 minutes.',
      'Check the server, and "model" in the config.',
    );
  const { window } = client.budget;
  const detail = `${found.name} ${found.file ? 'embedded' : `at ${found.baseUrl}`}, context window ${window?.toLocaleString('en') ?? 'not reported'}`;
  return window !== undefined && window < SMALLEST_WINDOW
    ? warn('model', detail, `Raise it to ${SMALLEST_WINDOW} or more; for Ollama, set OLLAMA_CONTEXT_LENGTH.`)
    : ok('model', detail);
}
