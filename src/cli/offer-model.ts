import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import { describeDownload, download, downloadedModelFile, SMALL_MODEL } from '../model/download.js';
import { findModel } from '../model/find-model.js';
import { progressOn } from '../report/progress.js';
import { messageOf } from '../system/errors.js';
import { canAsk, confirm, say } from './ask.js';

const BAR_WIDTH = 30;

function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;
}

/** Says which model a night would use. Where there is none, offers to fetch a small one. Nothing else ever downloads. */
export async function offerModel(
  { home, env }: OwnerConfig,
  settings: ModelSettings,
  yes: boolean | undefined,
): Promise<void> {
  const file = downloadedModelFile(home);
  const found = await findModel(settings, env, file);
  if (found.kind === 'endpoint')
    return say('model', found.file ? `${found.file}, embedded` : `${found.name} at ${found.baseUrl}`);
  say('model', found.why);
  if (settings.baseUrl ?? settings.name ?? settings.file) return;
  const offer = `${SMALL_MODEL.name} (${SMALL_MODEL.licence}) from Hugging Face`;
  if (!yes && !canAsk()) return say('', `Pass --yes to fetch ${offer}, about 1 GB, and run it embedded.`);

  const { progress, clear } = progressOn(process.stderr);
  try {
    const wanted = await describeDownload(env);
    say('', `${offer} is ${megabytes(wanted.bytes)}, and runs embedded, with no server.`);
    if (!(await confirm('Fetch it?', yes))) return;
    await download(wanted, file, (bytes) => {
      const share = Math.min(bytes / wanted.bytes, 1);
      progress(
        'fetch',
        `${'█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')} ${Math.floor(share * 100)}% of ${megabytes(wanted.bytes)}`,
      );
    }).finally(clear);
    say('model', `${file}, embedded`);
  } catch (error) {
    say('model', `The download failed: ${messageOf(error)}. ESLint's fixes do not need it; run this again to retry.`);
  }
}
