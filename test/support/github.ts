import { spawn } from 'node:child_process';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { git, scratch, tryGit } from './git.js';
import { commentReply, pullReply, repoReply, schemaErrors, user } from './github-replies.js';
import { answerSettings, SETTINGS_ROUTES } from './github-settings.js';
import { sendJson, serve } from './http.js';

const ROUTES = [
  ['/repos/{owner}/{repo}', /^$/],
  ['/repos/{owner}/{repo}/pulls', /^\/pulls$/],
  ['/repos/{owner}/{repo}/pulls/{pull_number}', /^\/pulls\/(\d+)$/],
  ['/repos/{owner}/{repo}/issues/{issue_number}/comments', /^\/issues\/(\d+)\/comments$/],
  ['/repos/{owner}/{repo}/issues/comments/{comment_id}', /^\/issues\/comments\/(\d+)$/],
  ...SETTINGS_ROUTES,
];
const invalid = (message) => [
  422,
  {
    message: 'Validation Failed',
    documentation_url: '',
    errors: [{ resource: 'PullRequest', code: 'custom', message }],
  },
];

async function runGitBackend(root, request, rest, body) {
  const [pathInfo, query = ''] = rest.split('?');
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'bot',
    PATH_INFO: `/repo.git${pathInfo}`,
    QUERY_STRING: query,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'] ?? '',
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
    GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  backend.stdin.on('error', () => {}).end(body);
  const output = await buffer(backend.stdout);
  const split = output.indexOf('\r\n\r\n');
  const headers = Object.fromEntries(
    output
      .subarray(0, split)
      .toString()
      .split('\r\n')
      .map((line) => line.split(': ')),
  );
  return (response) =>
    response.writeHead(Number.parseInt(headers.Status ?? '200'), headers).end(output.subarray(split + 4));
}

/**
 * A stand-in for GitHub Enterprise Server: real git through `git http-backend`, and the REST calls that nightmend makes.
 * `intercept(call)` may answer a call itself; `call.proceed()` carries it out and returns the function that replies.
 */
export async function startGitHub({ token = 'ghp_' + 'a1B2'.repeat(9), createServer = undefined } = {}) {
  const root = scratch();
  const bare = path.join(root, 'repo.git');
  git(root, 'init', '--quiet', '--bare', '--initial-branch=main', bare);
  const pulls = [];
  const comments = [];
  const violations = [];
  const tipOf = (branch) => tryGit(bare, 'rev-parse', '--verify', '--quiet', `refs/heads/${branch}`);

  function followBranches() {
    for (const pull of pulls.filter(({ state, fork }) => state === 'open' && !fork)) {
      const sha = tipOf(pull.head);
      if (!sha) pull.state = 'closed';
      else if (sha !== pull.sha) git(bare, 'update-ref', `refs/pull/${pull.number}/head`, (pull.sha = sha));
    }
  }

  function create({ title, body, head, base, draft = false, fork }) {
    if (draft && !hub.allowsDrafts) return invalid('Draft pull requests are not supported in this repository.');
    if (body?.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
    if (!fork && pulls.some((pull) => pull.state === 'open' && !pull.fork && pull.head === head && pull.base === base))
      return invalid(`A pull request already exists for ${head}.`);
    if (!fork && tryGit(bare, 'rev-list', '--count', `${base}..${head}`) in { 0: 1, undefined: 1 })
      return invalid(`No commits between ${base} and ${head}`);
    pulls.push({
      number: pulls.length + 1,
      title,
      body,
      head,
      base,
      draft,
      fork,
      state: 'open',
      merged: false,
      sha: '',
      events: [],
    });
    followBranches();
    return [201, pullReply(site, hub.name, pulls.at(-1))];
  }

  function list(query) {
    // GitHub ignores a `head` without an owner.
    const [owner, branch] = query.get('head')?.split(':') ?? [];
    const matches = pulls
      .filter((pull) => ['all', pull.state].includes(query.get('state') ?? 'open'))
      .filter(
        (pull) =>
          !branch || hub.ignoresHead || (pull.head === branch && (pull.fork ?? hub.name).startsWith(`${owner}/`)),
      )
      .reverse();
    const size = Math.min(Number(query.get('per_page') ?? 30), hub.pageSize);
    const page = Number(query.get('page') ?? 1);
    const link =
      page * size < matches.length
        ? { link: `<${site}/api/v3/repos/${hub.name}/pulls?page=${page + 1}>; rel="next"` }
        : {};
    return [200, matches.slice((page - 1) * size, page * size).map((pull) => pullReply(site, hub.name, pull)), link];
  }

  function answer(method, route, number, query, sent) {
    followBranches();
    const pull = pulls[number - 1];
    if (SETTINGS_ROUTES.some(([name]) => name === route)) return answerSettings(hub, route, number, pull, sent);
    if (route.endsWith('{repo}')) return [200, repoReply(site, hub.name)];
    if (route.endsWith('/pulls')) return method === 'GET' ? list(query) : create(sent);
    if (route.endsWith('/comments') && method === 'GET')
      return [
        200,
        comments.filter((comment) => comment.number === pull.number).map((comment) => commentReply(site, comment)),
      ];
    if (route.endsWith('/comments')) return [201, commentReply(site, hub.comment(pull.number, sent.body))];
    if (route.endsWith('{comment_id}')) return [200, commentReply(site, Object.assign(comments[number - 1], sent))];
    if (method === 'GET') return pull ? [200, pullReply(site, hub.name, pull)] : [404, { message: 'Not Found' }];
    if (sent.body?.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
    return [200, pullReply(site, hub.name, Object.assign(pull, sent))];
  }

  async function carryOut(request, body) {
    const { method, url, headers } = request;
    if (url === '/api/v3/meta')
      return (response) => sendJson(response, 200, {}, { 'x-github-enterprise-version': '3.17.0' });
    if (url === '/api/v3/user') return (response) => sendJson(response, 200, user(site, 'owner'));
    const [, api, name, rest] = /^(\/api\/v3\/repos)?\/([^/]+\/[^/?]+?)(?:\.git)?([/?].*|)$/.exec(url) ?? [];
    const reply = (status, json, extra) => (response) => sendJson(response, status, json, extra);
    if (hub.formerNames.includes(name))
      return reply(301, { message: 'Moved Permanently' }, { location: site + url.replace(name, hub.name) });
    if (name?.toLowerCase() !== hub.name.toLowerCase()) return reply(404, { message: 'Not Found' });

    const [scheme, secret = ''] = headers.authorization?.split(' ') ?? [];
    const given = scheme === 'Basic' ? atob(secret).split(':')[1] : secret;
    const isRead = api ? method === 'GET' : !url.includes('git-receive-pack');
    if (given !== hub.token && (given || !isRead || hub.isPrivate))
      return reply(401, { message: 'Bad credentials' }, { 'www-authenticate': 'Basic realm="GitHub"' });
    if (!api) return runGitBackend(root, request, rest, body);

    const { pathname, searchParams } = new URL(`http://hub/repo${rest}`);
    const [route, pattern] = ROUTES.find(([, candidate]) => candidate.test(pathname.slice('/repo'.length)));
    const sent = body.length > 0 ? JSON.parse(body) : undefined;
    const [status, json, extra] = answer(
      method,
      route,
      pattern.exec(pathname.slice('/repo'.length))[1],
      searchParams,
      sent,
    );
    violations.push(
      ...(sent ? schemaErrors(method, route, 'request', sent) : []),
      ...schemaErrors(method, route, status, json),
    );
    if (headers['x-github-api-version'] !== '2022-11-28') violations.push(`${method} ${route} names no API version`);
    return reply(status, json, extra);
  }

  const address = await serve(async (request, response, body) => {
    const { method, url, headers } = request;
    const step = url.includes('/api/')
      ? `${method} ${/\/(pulls|comments|meta|version)\b/.exec(url)?.[1] ?? 'repo'}`
      : method === 'POST' && url.endsWith('receive-pack') && body.length > 4
        ? 'push'
        : 'fetch';
    const call = {
      step,
      url,
      headers,
      response,
      proceed: () => carryOut(request, body),
      fail: (status, message, extra) => sendJson(response, status, { message }, extra),
    };
    hub.calls.push(call);
    await hub.intercept?.(call);
    if (!response.headersSent && !response.destroyed) (await call.proceed())(response);
  }, createServer);
  const site = createServer ? address.replace('http:', 'https:') : address;
  onTestFinished(() => expect(violations).toEqual([]));

  const hub = {
    kind: 'github',
    site,
    token,
    name: 'acme/shop',
    formerNames: [],
    allowsDrafts: true,
    collaborators: ['owner'],
    /** By branch: the rules of its rulesets, and its classic protection. */
    rules: {},
    protections: {},
    isAdmin: true,
    pageSize: 100,
    calls: [],
    intercept: undefined,
    origin: `${site}/acme/shop.git`,
    /** Where people push. It is the folder, because a blocking git call would wait forever for this same process. */
    peoplesUrl: bare,
    writes: () => hub.calls.map(({ step }) => step).filter((step) => !step.startsWith('GET') && step !== 'fetch'),
    async pulls() {
      followBranches();
      return pulls.map((pull) => ({
        ...pull,
        comments: comments.filter(({ number }) => number === pull.number).map(({ body }) => body),
      }));
    },
    comment: (number, body, login = 'owner') =>
      comments[comments.push({ id: comments.length + 1, number, body, login }) - 1],
    open: async (fields) => create(fields),
    async edit(number, fields) {
      followBranches();
      Object.assign(pulls[number - 1], fields);
    },
    markReady: (number) => hub.edit(number, { draft: false }),
    /** GitHub retargets only the open pull requests. */
    async renameBranch(from, to) {
      followBranches();
      git(bare, 'branch', '--move', from, to);
      for (const pull of pulls) if (pull.state === 'open' && pull.base === from) pull.base = to;
    },
    async merge(number, how) {
      await hub.edit(number, { state: 'closed', merged: true });
      const { sha, base } = pulls[number - 1];
      const work = path.join(root, `merge-${number}`);
      git(root, 'clone', '--quiet', '--branch', base, bare, work);
      if (how === 'merge') git(work, 'merge', '--no-ff', sha);
      if (how === 'squash')
        ['merge --squash ' + sha, 'commit --allow-empty --allow-empty-message --no-edit'].forEach((step) =>
          git(work, ...step.split(' ')),
        );
      if (how === 'rebase') git(work, 'rebase', '--force-rebase', '--ignore-date', `origin/${base}`, sha);
      git(work, 'push', '--quiet', 'origin', `HEAD:refs/heads/${base}`);
    },
  };
  return hub;
}
