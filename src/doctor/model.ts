import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import { cloudEndpoint, findModel, HOW_TO_GET_A_MODEL, type Endpoint, type Role } from '../model/find-model.js';
import { CUT_OFF } from '../model/reply.js';
import { findRuntime, RUNTIME } from '../model/runtime.js';
import { count } from '../report/text.js';
import { fail, ok, warn, type Diagnosis } from './diagnosis.js';
import { tryOneFix } from './trial-fix.js';

/** The strong model gets functions of 8,000 characters, and writes them out again. */
const SMALLEST_WINDOW: Record<Role, number> = { fast: 4096, strong: 8192, cloud: 8192 };

/** Repos mostly share their models, and a trial takes time or money. */
const trials = new Map<string, Promise<Diagnosis>>();

async function diagnoseFix(
  owner: OwnerConfig,
  found: Endpoint,
  { mode }: ModelSettings,
  role: Role,
): Promise<Diagnosis> {
  const { outcome, client } = await tryOneFix(owner, found, mode, role);
  if (outcome.kind !== 'fixed' && outcome.reason === 'model-unavailable')
    return fail('model', outcome.detail, 'Check the server, its key, and "model" in the config.');

  const { window, thinks } = client.budget;
  const model = `${found.name} ${found.embedded ? 'embedded' : `at ${found.baseUrl}`}, context window ${window?.toLocaleString('en') ?? 'not reported'}`;
  if (outcome.kind !== 'fixed') {
    const detail = `${model}; it did not fix a sample finding. ${outcome.detail}`;
    // A small model that rambles is cut off too, and that is no fault of the server.
    const [advice] = client.advice;
    return advice || (outcome.transient && !outcome.detail.includes(CUT_OFF))
      ? fail('model', detail, advice ?? "Check the server's load, or choose a faster model.")
      : warn('model', detail, 'Try another "model.mode" or a larger model; `nightmend eval` compares them.');
  }
  const tokens = count(client.usage.promptTokens + client.usage.completionTokens, 'token');
  const detail = `${model}; it fixed a sample finding in ${tokens}${thinks ? ', and thinks first' : ''}`;
  return window !== undefined && window < SMALLEST_WINDOW[role]
    ? warn(
        'model',
        detail,
        `Raise the window to ${SMALLEST_WINDOW[role]} or more; for Ollama, set OLLAMA_CONTEXT_LENGTH.`,
      )
    : ok('model', detail);
}

export async function diagnoseModel(owner: OwnerConfig, settings: ModelSettings, role: Role): Promise<Diagnosis> {
  const { env, home } = owner;
  const found = role === 'cloud' ? cloudEndpoint(settings, env) : await findModel(settings, env, home);
  if (found.kind === 'no-model') {
    if (role === 'cloud') return fail('model', found.why, `Put the cloud model's key in ${home.config}/.env.`);
    return (settings.baseUrl ?? settings.name ?? settings.file)
      ? fail('model', found.why, 'Start the server, or correct "model" in the config.')
      : warn('model', found.why, HOW_TO_GET_A_MODEL);
  }
  if (found.embedded && !findRuntime(home.models))
    return warn(
      'model',
      `${found.name} was not tried: ${RUNTIME} is not installed yet, and the first night that needs it will install it`,
      'Run `nightmend init` to install it now.',
    );
  const key = JSON.stringify([found, settings.mode, role]);
  if (!trials.has(key)) trials.set(key, diagnoseFix(owner, found, settings, role));
  return trials.get(key)!;
}
