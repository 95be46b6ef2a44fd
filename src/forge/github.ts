import { ForgeError, type ApiOptions } from './api.js';
import { readGitHubRules, type BranchRules } from './branch-rules.js';
import type { Pull } from './forge.js';
import { RestForge, type UserTest } from './rest-forge.js';
import { GitHubTriage, type Triage } from './triage.js';
import { WIP } from './wip.js';

export class GitHub extends RestForge {
  static readonly apiOptions: ApiOptions = {
    headers: { 'x-github-api-version': '2022-11-28' },
    pageSize: { per_page: 100 },
  };

  readonly kind = 'github';
  protected readonly fileRoute = 'blob';

  /** Some plans allow no drafts in private repos. */
  createDraft(head: string, base: string, title: string, bodyFor: (byTitle: boolean) => string): Promise<Pull> {
    return this.create({ head, base, title, body: bodyFor(false), draft: true }).catch((error: unknown) => {
      if (!(error instanceof ForgeError) || error.status !== 422 || !/draft/i.test(error.message)) throw error;
      return this.create({ head, base, title: WIP + title, body: bodyFor(true) });
    });
  }

  protected headFilter(branch: string): string {
    return `${this.where.owner}:${branch}`;
  }

  triage(number: number): Triage {
    return new GitHubTriage(this.api, { ...this.where, number });
  }

  branchRules(branch: string): Promise<BranchRules> {
    return readGitHubRules(this.api, { ...this.where, branch });
  }

  /** An App's token cannot ask who it is, and its comments are a bot's. */
  protected userTestWithoutLogin(): UserTest {
    return (user) => user?.type === 'Bot';
  }
}
