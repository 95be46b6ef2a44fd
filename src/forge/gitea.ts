import { RunError } from '../system/errors.js';
import type { ApiOptions } from './api.js';
import { readGiteaRules, type BranchRules } from './branch-rules.js';
import type { Pull } from './forge.js';
import { RestForge } from './rest-forge.js';
import { GiteaTriage, type Triage } from './triage.js';
import { WIP } from './wip.js';

/** Forgejo too. */
export class Gitea extends RestForge {
  static readonly apiOptions: ApiOptions = { headers: {}, pageSize: { limit: 50 } };

  readonly kind = 'gitea';
  protected readonly fileRoute = 'src/commit';

  createDraft(head: string, base: string, title: string, bodyFor: (byTitle: boolean) => string): Promise<Pull> {
    return this.create({ head, base, title: WIP + title, body: bodyFor(true) });
  }

  /** Forgejo compares it with the bare name, and would find none for `owner:branch`. */
  protected headFilter(branch: string): string {
    return branch;
  }

  triage(number: number): Triage {
    return new GiteaTriage(this.api, { ...this.where, number });
  }

  branchRules(branch: string): Promise<BranchRules> {
    return readGiteaRules(this.api, { ...this.where, branch });
  }

  protected userTestWithoutLogin(): never {
    throw new RunError(
      'forge',
      'The token may not read its own user, so nightmend cannot recognise its own comment.',
      'Give it read:user too.',
    );
  }
}
