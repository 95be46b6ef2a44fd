import { timerDelay, type Deadline } from '../system/deadline.js';
import { environmentWithoutSecrets } from '../system/secrets.js';
import { Worker } from '../system/worker.js';
import type { ChatRequest } from './chat-request.js';
import type { Endpoint } from './find-model.js';
import { ensureRuntime, findRuntime, RUNTIME } from './runtime.js';

const LARGEST_WINDOW = 4096;
const LOAD_TIMEOUT_MS = 3 * 60_000;

export interface EmbeddedRequest {
  /** The entry file of node-llama-cpp. */
  runtime: string;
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

  private runtime: string | undefined;

  constructor(
    private readonly model: NonNullable<Endpoint['embedded']>,
    private readonly note: (text: string) => void,
  ) {
    this.runtime = findRuntime(model.modelsFolder);
  }

  private ask(request: ChatRequest | undefined, milliseconds: number): Promise<unknown> {
    const timer = setTimeout(() => void this.worker.close(), timerDelay(milliseconds));
    return this.worker
      .ask({ runtime: this.runtime!, file: this.model.file, contextSize: LARGEST_WINDOW, request })
      .finally(() => clearTimeout(timer));
  }

  /** Returns the context window, which the model or the free memory may make smaller than we ask. */
  async load(deadline: Deadline): Promise<number> {
    // The owner asked for an embedded model. An upgrade of nightmend must not stop it while nobody is there.
    if (!this.runtime) {
      this.runtime = await ensureRuntime(this.model.modelsFolder, deadline);
      this.note(`${RUNTIME}, which runs the embedded model, was installed into ${this.model.modelsFolder}.`);
    }
    // A damaged header can keep the library reading forever, which must not cost every task its whole time.
    return (await this.ask(undefined, Math.min(LOAD_TIMEOUT_MS, deadline.remainingMs + 10))) as number;
  }

  async complete(request: ChatRequest, deadline: Deadline): Promise<unknown> {
    await this.load(deadline);
    return this.ask(request, deadline.remainingMs + 10);
  }

  close(): Promise<void> {
    return this.worker.close();
  }
}
