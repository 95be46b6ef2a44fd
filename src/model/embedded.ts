import { timerDelay, type Deadline } from '../system/deadline.js';
import { environmentWithoutSecrets } from '../system/secrets.js';
import { Worker } from '../system/worker.js';
import type { ChatRequest } from './client.js';

export const EMBEDDED_CONTEXT = 4096;
const LOAD_TIMEOUT_MS = 3 * 60_000;

export interface EmbeddedRequest {
  file: string;
  contextSize: number;
  /** Without one, the model is only loaded. */
  request?: ChatRequest;
}

/** A GGUF file that answers like a server, in a child that ends with the night and gives the memory back. */
export class EmbeddedModel {
  private readonly worker = new Worker<EmbeddedRequest, unknown>({
    script: 'dist/src/model/embedded-child.js',
    env: environmentWithoutSecrets(),
    timeoutMs: timerDelay(Infinity),
  });

  constructor(private readonly file: string) {}

  private ask(request: ChatRequest | undefined, milliseconds: number): Promise<unknown> {
    const timer = setTimeout(() => void this.worker.close(), timerDelay(milliseconds));
    return this.worker
      .ask({ file: this.file, contextSize: EMBEDDED_CONTEXT, request })
      .finally(() => clearTimeout(timer));
  }

  async complete(request: ChatRequest, deadline: Deadline): Promise<unknown> {
    // A damaged header can keep the library reading forever, which must not cost every task its whole time.
    await this.ask(undefined, Math.min(LOAD_TIMEOUT_MS, deadline.remainingMs + 10));
    return this.ask(request, deadline.remainingMs + 10);
  }

  close(): Promise<void> {
    return this.worker.close();
  }
}
