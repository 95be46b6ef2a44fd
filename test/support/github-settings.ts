import { issueReply, pullReply, user } from './github-replies.js';

const ISSUE = '/repos/{owner}/{repo}/issues/{issue_number}';

export const SETTINGS_ROUTES = [
  [`${ISSUE}/labels`, /^\/issues\/(\d+)\/labels$/],
  [`${ISSUE}/assignees`, /^\/issues\/(\d+)\/assignees$/],
  [`${ISSUE}/events`, /^\/issues\/(\d+)\/events$/],
  ['/repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers', /^\/pulls\/(\d+)\/requested_reviewers$/],
  ['/repos/{owner}/{repo}/rules/branches/{branch}', /^\/rules\/branches\/([^/]+)$/],
  ['/repos/{owner}/{repo}/branches/{branch}/protection', /^\/branches\/([^/]+)\/protection$/],
  ['/repos/{owner}/{repo}/branches/{branch}', /^\/branches\/([^/]+)$/],
];

const NOT_FOUND = [404, { message: 'Not Found' }];

function answerBranch({ site, rules, protections, isAdmin }, route, branch) {
  const protection = protections[branch];
  if (route.includes('/rules/')) return [200, rules[branch] ?? []];
  if (route.endsWith('/protection')) return protection && isAdmin ? [200, protection] : NOT_FOUND;
  if (branch !== 'main') return NOT_FOUND;
  const links = { url: site, html_url: site, comments_url: site };
  const tree = { sha: '', url: site };
  const details = { url: site, author: null, committer: null, message: '', comment_count: 0, tree };
  return [
    200,
    {
      name: branch,
      commit: { ...links, sha: '', node_id: 'C', commit: details, author: null, committer: null, parents: [] },
      _links: { html: site, self: site },
      protected: Boolean(protection ?? rules[branch]),
      protection: { enabled: Boolean(protection) },
      protection_url: site,
    },
  ];
}

/** The stand-in's labels, reviewers, assignees and branch rules. `key` is the route's number or branch. */
export function answerSettings(hub, route, key, pull, sent) {
  if (route.includes('{branch}')) return answerBranch(hub, route, decodeURIComponent(key));
  const { site, name, collaborators } = hub;
  const actor = user(site, 'owner');
  const add = (field, value, event) => {
    pull[field] = [...(pull[field] ?? []), value];
    const common = { id: 1, node_id: 'E', url: site, actor, commit_id: null, commit_url: null, created_at: '' };
    pull.events.push({ ...common, performed_via_github_app: null, ...event });
  };
  if (route.endsWith('/events')) return [200, pull.events];
  if (route.endsWith('/labels')) {
    for (const label of sent.labels) add('labels', label, { event: 'labeled', label: { name: label, color: 'fff' } });
    const label = { id: 1, node_id: 'L', url: site, description: null, color: 'fff', default: false };
    return [200, pull.labels.map((each) => ({ ...label, name: each, archived_at: null, archived_by: null }))];
  }
  if (route.endsWith('/assignees')) {
    // GitHub passes over an account that cannot be assigned.
    for (const login of sent.assignees.filter((each) => collaborators.includes(each)))
      add('assignees', login, { event: 'assigned', assignee: user(site, login), assigner: actor });
    return [201, issueReply(site, pull)];
  }
  const { reviewers = [], team_reviewers = [] } = sent;
  if (reviewers.some((login) => login === 'owner' || !collaborators.includes(login)))
    return [422, { message: 'Reviews may only be requested from collaborators.' }];
  const requested = { event: 'review_requested', review_requester: actor };
  for (const login of reviewers) add('reviewers', login, { ...requested, requested_reviewer: user(site, login) });
  for (const slug of team_reviewers) {
    const links = { url: site, html_url: site, members_url: site, repositories_url: site };
    const team = {
      id: 1,
      node_id: 'T',
      name: `The ${slug}`,
      slug,
      description: null,
      permission: 'pull',
      parent: null,
    };
    add('reviewers', slug, { ...requested, requested_team: { ...links, ...team, type: 'organization' } });
  }
  return [201, pullReply(site, name, pull)];
}
