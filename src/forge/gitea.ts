import { RunError } from '../system/errors.js';
import type { ApiOptions } from './api.js';
import type { Pull } from './forge.js';
import { RestForge } from './rest-forge.js';
import { WIP } from './wip.js';

export class Gitea extends RestForge {
  static readonly apiOptions: ApiOptions = { headers: {}, pageSize: { limit: 50 } };

  readonly kind = 'gitea';
  protected readonly fileRoute = 'src/commit';

  createDraft(head: string, base: string, title: string, bodyFor: (byTitle: boolean) => string): Promise<Pull> {
    return this.create({ head, base, title: WIP + title, body: bodyFor(true) });
  }

  protected userTestWithoutLogin(): never {
    throw new RunError(
      'forge',
      'The token may not ask whose it is, so our comment cannot be told from a copy.',
      'Give it read:user too.',
    );
  }
}
