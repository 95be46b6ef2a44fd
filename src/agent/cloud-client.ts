import type { ChatRequest } from '../model/chat-request.js';
import { ModelClient, type Message } from '../model/client.js';
import type { Endpoint } from '../model/find-model.js';
import type { Reply } from '../model/reply.js';
import type { SentToCloud } from '../result/night.js';
import { withoutSecrets } from '../syntax/secrets-in-text.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';

/** The one way to a model that is not on this machine. Secrets are blanked out, and all that is sent is logged. */
export class CloudClient extends ModelClient {
  readonly sent: SentToCloud;

  constructor(
    endpoint: Endpoint,
    private readonly audit: Log,
  ) {
    super(endpoint);
    this.sent = {
      baseUrl: endpoint.baseUrl,
      name: endpoint.name,
      requests: 0,
      characters: 0,
      functions: [],
      reads: [],
    };
  }

  override async complete(request: ChatRequest, deadline: Deadline): Promise<Reply> {
    const messages: Message[] = [];
    for (const message of request.messages)
      messages.push({ ...message, content: await withoutSecrets(String(message.content ?? '')) });
    return super.complete({ ...request, messages }, deadline);
  }

  /** A request that goes again has left the machine again. */
  protected override send(body: ChatRequest & { model: string }, deadline: Deadline): Promise<unknown> {
    const { messages } = body;
    this.sent.requests += 1;
    this.sent.characters += messages.reduce((sum, { content }) => sum + String(content).length, 0);
    this.usage.cloud = this.sent;
    this.audit({ event: 'sent', to: this.endpoint.baseUrl, messages });
    return super.send(body, deadline);
  }
}
