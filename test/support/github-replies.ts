import fs from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const TIME = '2026-01-01T02:00:00Z';
const fill = (names, value) => Object.fromEntries(names.split(' ').map((name) => [name, value]));
const urls = (names, url) => fill(names.replace(/\w+/g, '$&_url'), url);

export function user(site, login) {
  const links = urls(
    'avatar events followers following gists html organizations received_events repos starred subscriptions',
    site,
  );
  return { ...links, login, id: 1, node_id: 'U', gravatar_id: null, site_admin: false, type: 'User', url: site };
}

export function repoReply(site, fullName) {
  const [owner, name] = fullName.split('/');
  const url = `${site}/${fullName}`;
  return {
    ...urls(
      'archive assignees blobs branches collaborators comments commits compare contents contributors deployments downloads events forks',
      url,
    ),
    ...urls(
      'git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels languages merges milestones notifications',
      url,
    ),
    ...urls('pulls releases stargazers statuses subscribers subscription tags teams trees clone git ssh svn', url),
    ...fill(
      'forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count network_count subscribers_count',
      0,
    ),
    ...fill(
      'fork private has_downloads has_issues has_projects has_wiki has_pages has_discussions archived disabled',
      false,
    ),
    ...fill('description homepage language mirror_url license', null),
    ...fill('pushed_at created_at updated_at', TIME),
    ...{ id: 1, node_id: 'R', name, full_name: fullName, owner: user(site, owner), url, default_branch: 'main' },
  };
}

export function pullReply(site, fullName, pull) {
  const url = `${site}/${fullName}/pull/${pull.number}`;
  const side = (repo, ref, sha) => ({
    label: `${repo.split('/')[0]}:${ref}`,
    ref,
    sha,
    repo: repoReply(site, repo),
    user: user(site, 'owner'),
  });
  return {
    ...urls('comments commits diff html issue patch review_comment review_comments statuses', url),
    ...fill('assignee milestone auto_merge merge_commit_sha mergeable merged_by', null),
    ...fill('additions changed_files comments commits deletions review_comments', 0),
    ...{
      id: pull.number,
      node_id: 'P',
      number: pull.number,
      url,
      user: user(site, 'owner'),
      author_association: 'OWNER',
      labels: [],
    },
    ...{
      title: pull.title,
      body: pull.body,
      draft: pull.draft,
      state: pull.state,
      locked: false,
      maintainer_can_modify: false,
    },
    ...{ merged: pull.merged, merged_at: pull.merged ? TIME : null, closed_at: pull.state === 'closed' ? TIME : null },
    ...{ created_at: TIME, updated_at: TIME, mergeable_state: 'unknown' },
    _links: fill('comments commits statuses html issue review_comments review_comment self', { href: url }),
    head: side(pull.fork ?? fullName, pull.head, pull.sha),
    base: side(fullName, pull.base, pull.sha),
  };
}

export function issueReply(site, { number, title, state, assignees = [] }) {
  return {
    ...urls('comments events html labels repository', site),
    ...fill('assignee closed_at milestone', null),
    ...{ id: number, node_id: 'I', number, title, state, url: site, user: user(site, 'owner'), labels: [] },
    ...{ locked: false, comments: 0, created_at: TIME, updated_at: TIME },
    assignees: assignees.map((login) => user(site, login)),
  };
}

export function commentReply(site, { id, body, login }) {
  return {
    id,
    node_id: 'C',
    body,
    url: site,
    ...urls('html issue', site),
    user: user(site, login),
    created_at: TIME,
    updated_at: TIME,
  };
}

let openApi;

function loadOpenApi() {
  const { paths, components } = JSON.parse(fs.readFileSync(process.env.GITHUB_OPENAPI, 'utf8'), (_key, value) =>
    // OpenAPI 3.0 allows `nullable` without `type`, and JSON Schema does not.
    value?.nullable === true && !value.type ? { anyOf: [{ ...value, nullable: undefined }, { type: 'null' }] } : value,
  );
  const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false }));
  ajv.addSchema({ paths, components }, 'github');
  return { ajv, paths };
}

/** How a request or a reply departs from GitHub's OpenAPI description. Checked when GITHUB_OPENAPI names that file. */
export function schemaErrors(method, route, status, body) {
  if (!process.env.GITHUB_OPENAPI) return [];
  const { ajv, paths } = (openApi ??= loadOpenApi());
  const operation = `#/paths/${encodeURIComponent(route.replaceAll('/', '~1'))}/${method.toLowerCase()}`;
  const documented = paths[route][method.toLowerCase()].responses[status];
  if (status !== 'request' && !documented) return [`${method} ${route} never answers ${status}`];
  // Some replies are described in words alone.
  if (documented && !documented.$ref && !documented.content) return [];
  const holder =
    status === 'request' ? `${operation}/requestBody` : (documented.$ref ?? `${operation}/responses/${status}`);
  const validate = ajv.getSchema(`github${holder}/content/application~1json/schema`);
  return validate(body) ? [] : [`${method} ${route} ${status}: ${ajv.errorsText(validate.errors)}`];
}
