import { randomUUID } from 'node:crypto';
import { vi } from 'vitest';

const { GITEA_URL, GITEA_TOKEN } = process.env;

export const hasGitea = Boolean(GITEA_URL);

/** A new repo on the real Gitea that test/servers/start-gitea.sh started, with the stand-in's interface. */
export async function startGitea() {
  const name = `bot/shop-${randomUUID().slice(0, 8)}`;
  async function api(method, route, body = undefined) {
    const headers = { authorization: `token ${GITEA_TOKEN}`, 'content-type': 'application/json' };
    const response = await fetch(`${GITEA_URL}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }
  await api('POST', '/user/repos', { name: name.split('/')[1], private: true, default_branch: 'main' });
  // Gitea takes note of a push a moment after it.
  const patiently = (act) => vi.waitFor(act, { timeout: 30_000, interval: 300 });

  const forge = {
    kind: 'gitea',
    name,
    token: GITEA_TOKEN,
    origin: `${GITEA_URL}/${name}.git`,
    peoplesUrl: `${GITEA_URL.replace('://', `://bot:${GITEA_TOKEN}@`)}/${name}.git`,
    api,
    ready: () => patiently(() => api('GET', `/repos/${name}/branches/main`)),
    async pulls() {
      const pulls = (await api('GET', `/repos/${name}/pulls?state=all&limit=50`)).sort((a, b) => a.number - b.number);
      for (const pull of pulls)
        pull.comments = (await api('GET', `/repos/${name}/issues/${pull.number}/comments`)).map(({ body }) => body);
      return pulls;
    },
    open: (fields) => patiently(() => api('POST', `/repos/${name}/pulls`, fields)),
    edit: (number, fields) => api('PATCH', `/repos/${name}/pulls/${number}`, fields),
    markReady: (number) => forge.edit(number, { title: 'Ready' }),
    renameBranch: (from, to) => api('PATCH', `/repos/${name}/branches/${from}`, { name: to }),
    async merge(number, how) {
      await forge.markReady(number);
      await patiently(() => api('POST', `/repos/${name}/pulls/${number}/merge`, { Do: how }));
    },
  };
  return forge;
}
