import { createHash } from 'node:crypto';
import { createWriteStream, mkdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Home } from '../config/home.js';

export const SMALL_MODEL = {
  name: 'Qwen2.5-Coder-1.5B-Instruct',
  licence: 'Apache-2.0',
  repo: 'Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF',
  file: 'qwen2.5-coder-1.5b-instruct-q4_k_m.gguf',
};

export function downloadedModelFile(home: Home): string {
  return path.join(home.models, SMALL_MODEL.file);
}

export interface Download {
  url: string;
  bytes: number;
  sha256: string | undefined;
}

/** Asks Hugging Face for the size and the checksum, and fetches nothing yet. */
export async function describeDownload(env: NodeJS.ProcessEnv): Promise<Download> {
  const url = `${env.HF_ENDPOINT ?? 'https://huggingface.co'}/${SMALL_MODEL.repo}/resolve/main/${SMALL_MODEL.file}`;
  const { status, headers } = await fetch(url, {
    method: 'HEAD',
    redirect: 'manual',
    signal: AbortSignal.timeout(20_000),
  });
  if (status >= 400) throw new Error(`${url} answers ${status}`);
  const bytes = Number(headers.get('x-linked-size') ?? headers.get('content-length'));
  return { url, bytes, sha256: /[0-9a-f]{64}/.exec(headers.get('x-linked-etag') ?? '')?.[0] };
}

/** The file appears whole and checked, or not at all. */
export async function download(
  { url, sha256 }: Download,
  file: string,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${url} answers ${response.status}`);
  const partial = `${file}.partial`;
  const hash = createHash('sha256');
  let received = 0;
  mkdirSync(path.dirname(file), { recursive: true });
  async function* watched(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      if (received === 0 && !'GGUF'.startsWith(Buffer.from(chunk.subarray(0, 4)).toString()))
        throw new Error('what came is not a GGUF file');
      hash.update(chunk);
      onProgress((received += chunk.length));
      yield chunk;
    }
  }
  try {
    await pipeline(watched(response.body), createWriteStream(partial));
    if (sha256 && hash.digest('hex') !== sha256) throw new Error('its checksum is wrong');
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}
