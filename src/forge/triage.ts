import { z } from 'zod';
import type { PullRequestSettings } from '../config/schema.js';
import type { Api } from './api.js';

export type TriageField = keyof PullRequestSettings;

/** A pull request's labels, reviewers and assignees. A team is named `org/team`. */
export interface Triage {
  /** All that it has ever been given, whether or not they are still there. A team has only its own name here. */
  everAdded(): Promise<Record<TriageField, string[]>>;
  /** False if the forge passed over it, as both do with some names that they do not know. */
  add(field: TriageField, name: string): Promise<boolean>;
}

const ISSUE = '/repos/{owner}/{repo}/issues/{number}';
const Named = z.object({ name: z.string(), slug: z.string().optional() });
const Account = z.object({ login: z.string() });
const Issue = z.object({ assignees: z.array(Account).nullish() });
const GitHubEvent = z.object({
  label: Named.nullish(),
  assignee: Account.nullish(),
  requested_reviewer: Account.nullish(),
  requested_team: Named.nullish(),
});
const GiteaEvent = z.object({
  type: z.string(),
  label: Named.nullish(),
  assignee: Account.nullish(),
  assignee_team: Named.nullish(),
});

export function includesName(names: string[], name: string): boolean {
  return names.some((other) => other.toLowerCase() === name.toLowerCase());
}

function loginsOf({ assignees }: z.infer<typeof Issue>): string[] {
  return (assignees ?? []).map(({ login }) => login);
}

abstract class RestTriage implements Triage {
  constructor(
    protected readonly api: Api,
    protected readonly where: { owner: string; repo: string; number: number },
  ) {}

  abstract everAdded(): Promise<Record<TriageField, string[]>>;

  protected abstract assign(login: string): Promise<z.infer<typeof Issue>>;

  async add(field: TriageField, name: string): Promise<boolean> {
    const { api, where } = this;
    if (field === 'assignees') return includesName(loginsOf(await this.assign(name)), name);
    if (field === 'labels') {
      const { data } = await api.request(`POST ${ISSUE}/labels`, { ...where, labels: [name] }, z.array(Named));
      return includesName(
        data.map((label) => label.name),
        name,
      );
    }
    const [, team] = name.split('/');
    const who = team ? { team_reviewers: [team] } : { reviewers: [name] };
    await api.request('POST /repos/{owner}/{repo}/pulls/{number}/requested_reviewers', { ...where, ...who }, z.any());
    return true;
  }
}

export class GitHubTriage extends RestTriage {
  async everAdded(): Promise<Record<TriageField, string[]>> {
    const events = await this.api.list(`GET ${ISSUE}/events`, this.where, z.array(GitHubEvent));
    return {
      labels: events.flatMap(({ label }) => label?.name ?? []),
      reviewers: events.flatMap((event) => event.requested_reviewer?.login ?? event.requested_team?.slug ?? []),
      assignees: events.flatMap(({ assignee }) => assignee?.login ?? []),
    };
  }

  protected async assign(login: string): Promise<z.infer<typeof Issue>> {
    return (await this.api.request(`POST ${ISSUE}/assignees`, { ...this.where, assignees: [login] }, Issue)).data;
  }
}

export class GiteaTriage extends RestTriage {
  async everAdded(): Promise<Record<TriageField, string[]>> {
    // Asked for no page, Gitea sends the whole timeline. Its pages have no link to the next.
    const { data } = await this.api.request(`GET ${ISSUE}/timeline`, this.where, z.array(GiteaEvent).nullable());
    const events = data ?? [];
    const people = (wanted: string): string[] =>
      events.flatMap(({ type, assignee, assignee_team }) =>
        type === wanted ? (assignee?.login ?? assignee_team?.name ?? []) : [],
      );
    return {
      labels: events.flatMap(({ label }) => label?.name ?? []),
      reviewers: people('review_request'),
      assignees: people('assignees'),
    };
  }

  /** Gitea can only replace the whole list. */
  protected async assign(login: string): Promise<z.infer<typeof Issue>> {
    const { data } = await this.api.request(`GET ${ISSUE}`, this.where, Issue);
    const assignees = [...loginsOf(data), login];
    return (await this.api.request(`PATCH ${ISSUE}`, { ...this.where, assignees }, Issue)).data;
  }
}
