import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { proxiedFetch } from '../system/proxy.js';
import { serve } from '../system/worker.js';

/** The first request starts the download, and each one answers with how far it is. */
export interface DownloadRequest {
  url: string;
  /** The entry file of node-llama-cpp. */
  runtime: string;
  file: string;
}

export interface DownloadState {
  bytes: number;
  isDone: boolean;
}

interface Library {
  createModelDownloader(options: object): Promise<{ download(): Promise<unknown> }>;
}

const REPORT_EVERY_MS = 250;
// The downloader takes no dispatcher, which is why it has a process of its own.
globalThis.fetch = proxiedFetch as unknown as typeof fetch;

let bytes = 0;
let finished: Promise<true> | undefined;

async function start({ url, runtime, file }: DownloadRequest): Promise<true> {
  const { createModelDownloader } = (await import(pathToFileURL(runtime).href)) as Library;
  const downloader = await createModelDownloader({
    modelUri: url,
    dirPath: path.dirname(file),
    fileName: path.basename(file),
    // The model is public, so the owner's own token stays where it is.
    tokens: { huggingFace: null },
    onProgress: ({ downloadedSize }: { downloadedSize: number }) => (bytes = downloadedSize),
  });
  await downloader.download();
  return true;
}

serve(async (request: DownloadRequest): Promise<DownloadState> => {
  const isDone = await Promise.race([(finished ??= start(request)), sleep(REPORT_EVERY_MS, false)]);
  return { bytes, isDone };
});
