import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Deadline } from '../system/deadline.js';
import { proxiedFetch } from '../system/proxy.js';
import { environmentWithoutSecrets } from '../system/secrets.js';
import { Worker } from '../system/worker.js';
import type { DownloadRequest, DownloadState } from './download-child.js';

/** The size and the checksum are ours, so that no server or mirror vouches for its own file. */
export const SMALL_MODEL = {
  name: 'Qwen2.5-Coder-1.5B-Instruct',
  licence: 'Apache-2.0',
  repo: 'Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF',
  revision: 'f86cb2c1fa58255f8052cc32aeede1b7482d4361',
  file: 'qwen2.5-coder-1.5b-instruct-q4_k_m.gguf',
  bytes: 1_117_320_768,
  sha256: 'cc324af070c2ecbfd324a30884d2f951a7ff756aba85cb811a6ec436933bb046',
};
export type PinnedModel = typeof SMALL_MODEL;

/** The downloader itself retries for a quarter of an hour without a word. */
const STALL_MS = 2 * 60_000;

/** Where the model can be had. It throws before anything large is fetched, if the hub has no such file or another one. */
export async function locate(model: PinnedModel, env: NodeJS.ProcessEnv): Promise<string> {
  const hub = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const url = `${hub}/${model.repo}/resolve/${model.revision}/${model.file}`;
  const options = { method: 'HEAD', redirect: 'manual', signal: AbortSignal.timeout(20_000) } as const;
  const { status, headers } = await proxiedFetch(url, options).catch(() => {
    throw new Error(`${hub} cannot be reached`);
  });
  if (status >= 400) throw new Error(`${url} answers ${status}`);
  const announced = /[0-9a-f]{64}/.exec(headers.get('x-linked-etag') ?? '')?.[0] ?? model.sha256;
  if (announced !== model.sha256) throw new Error(`${hub} has another file under that name: its checksum is wrong`);
  return url;
}

async function checksumOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** The file appears whole and checked, or not at all. What an interrupted download had fetched is not fetched again. */
export async function download(
  { url, runtime, file, sha256 }: DownloadRequest & { sha256: string },
  onProgress: (bytes: number) => void,
): Promise<void> {
  const unchecked = path.format({ ...path.parse(file), base: undefined, ext: '.unchecked' });
  const worker = new Worker<DownloadRequest, DownloadState>({
    script: 'dist/src/model/download-child.js',
    env: environmentWithoutSecrets(),
    timeoutMs: STALL_MS,
  });
  try {
    for (let had = 0, stall = new Deadline(STALL_MS); ;) {
      const { bytes, isDone } = await worker.ask({ url, runtime, file: unchecked });
      onProgress(bytes);
      if (isDone) break;
      if (bytes > had) [had, stall] = [bytes, new Deadline(STALL_MS)];
      if (stall.passed) throw new Error('no data arrived for two minutes');
    }
  } finally {
    await worker.close();
  }
  if ((await checksumOf(unchecked)) === sha256) return rename(unchecked, file);
  await rm(unchecked);
  throw new Error('its checksum is wrong');
}
