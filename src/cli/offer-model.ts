import path from 'node:path';
import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import { download, locate, SMALL_MODEL, type PinnedModel } from '../model/download.js';
import { findModel } from '../model/find-model.js';
import { ensureRuntime, findRuntime, RUNTIME } from '../model/runtime.js';
import { progressOn } from '../report/progress.js';
import { messageOf } from '../system/errors.js';
import { canAsk, confirm, say } from './ask.js';

const BAR_WIDTH = 30;

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
}

function installRuntime({ home }: OwnerConfig): Promise<string> {
  if (!findRuntime(home.models)) say('runtime', `Installing ${RUNTIME} for this machine into ${home.models}.`);
  return ensureRuntime(home.models);
}

async function fetchModel(owner: OwnerConfig, model: PinnedModel): Promise<void> {
  const url = await locate(model, owner.env);
  const runtime = await installRuntime(owner);
  const file = path.join(owner.home.models, model.file);
  const { progress, clear } = progressOn(process.stderr);
  await download({ url, runtime, file, sha256: model.sha256 }, (bytes) => {
    const share = Math.min(bytes / model.bytes, 1);
    const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
    progress('fetch', `${bar} ${Math.floor(share * 100)}% of ${megabytes(model.bytes)}`);
  }).finally(clear);
  say('model', `${file}, embedded`);
}

/** Says which model a night would use. Where there is none, offers to fetch a small one. Nothing else downloads a model. */
export async function offerModel(
  owner: OwnerConfig,
  settings: ModelSettings,
  yes: boolean | undefined,
  model = SMALL_MODEL,
): Promise<void> {
  const sayFailed =
    (step: string) =>
    (error: unknown): void =>
      say('model', `The ${step} failed: ${messageOf(error)}. ESLint's fixes do not need it; run this again to go on.`);
  const found = await findModel(settings, owner.env, owner.home);
  if (found.kind === 'endpoint') {
    say('model', found.embedded ? `${found.embedded.file}, embedded` : `${found.name} at ${found.baseUrl}`);
    if (found.embedded) await installRuntime(owner).catch(sayFailed('install'));
    return;
  }
  say('model', found.why);
  if (settings.baseUrl ?? settings.name ?? settings.file) return;
  const runtime = findRuntime(owner.home.models) ? '' : ` Its runtime, ${RUNTIME}, comes from npm.`;
  say(
    '',
    `${model.name} (${model.licence}) from Hugging Face is ${megabytes(model.bytes)}, and runs embedded, with no server.${runtime}`,
  );
  if (!yes && !canAsk()) return say('', 'Pass --yes to fetch it.');
  if (await confirm('Fetch it?', yes)) await fetchModel(owner, model).catch(sayFailed('download'));
}
