import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ReviewQueue } from '../../src/review/queue.js';
import { LARGEST_BODY_BYTES, webhookListener } from '../../src/review/webhook.js';
import { commitFiles, git, scratch, writeFiles } from '../support/git.js';
import { hasGitea, startGitea } from '../support/gitea.js';
import { freePort } from '../support/http.js';
import { FAR_OFF, patiently, usePm2 } from '../support/pm2.js';
import { createRepo, fixable } from '../support/repo.js';

const SECRET = 'between-the-forge-and-us';
const event = (number, { repo = 'acme/shop', ref = 'feature', action = 'synchronize' } = {}) =>
  JSON.stringify({
    action,
    after: randomUUID(),
    repository: { full_name: repo },
    pull_request: { number, head: { ref } },
  });

async function deliver(port, body, { secret = SECRET, delivery = randomUUID() } = {}) {
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  const headers = { 'x-hub-signature-256': signature, 'x-github-event': 'pull_request', 'x-github-delivery': delivery };
  return (await fetch(`http://127.0.0.1:${port}`, { method: 'POST', headers, body })).status;
}

/** The listener, with reviews that never end. */
async function listen(file) {
  const started = [];
  const queue = new ReviewQueue(file, ({ number }) => new Promise(() => started.push(number)));
  const server = http.createServer(
    webhookListener({ secret: SECRET, queue, findRepo: async (name) => (name === 'acme/shop' ? 'shop' : undefined) }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { started, send: (...args) => deliver(server.address().port, ...args) };
}

test('a bad signature, a large body, our own draft, an unlisted repo and a closing start nothing', async () => {
  const { started, send } = await listen(path.join(scratch(), 'queue.json'));
  const statuses = [
    await send(event(1), { secret: 'wrong' }),
    await send(event(1) + ' '.repeat(LARGEST_BODY_BYTES)),
    await send('{'),
    await send(event(1, { ref: 'nightmend/main' })),
    await send(event(1, { repo: 'acme/other' })),
    await send(event(1, { action: 'closed' })),
  ];
  expect([statuses, started]).toEqual([[401, 413, 400, 200, 200, 200], []]);
});

test('it answers at once, reviews one at a time, and keeps its queue and its memory of deliveries over a restart', async () => {
  const file = path.join(scratch(), 'queue.json');
  const { started, send } = await listen(file);
  const first = event(1);
  const statuses = [
    await send(first, { delivery: 'one' }),
    await send(event(2)),
    await send(event(2)),
    await send(event(1)),
  ];
  expect([statuses, started]).toEqual([[202, 202, 202, 202], [1]]);

  const reviewed = [];
  await new ReviewQueue(file, async ({ number }) => reviewed.push(number) > 0).drain();
  expect(reviewed).toEqual([1, 2, 1]);
  const again = await listen(file);
  expect([await again.send(first), await again.send(event(3), { delivery: 'one' }), again.started]).toEqual([
    200,
    200,
    [],
  ]);
});

test('a review that keeps failing is tried three times, and holds up no other', async () => {
  const tried = [];
  const queue = new ReviewQueue(
    path.join(scratch(), 'queue.json'),
    async ({ number }) => (tried.push(number), number === 2),
    0,
  );
  for (const number of [1, 2]) queue.add('shop', number, []);
  await queue.drain();
  expect(tried).toEqual([1, 2, 1, 1]);
});

test.runIf(hasGitea)("under PM2, a real Gitea's webhook leads to exactly one comment after two pushes", async () => {
  const repo = await createRepo({ 'a.js': '' }, { startForge: startGitea });
  const [port, { forge }] = [await freePort(), repo];
  repo.config = { repos: [repo.dir], schedule: FAR_OFF, review: { port } };
  writeFiles(repo.home, { '.env': `GITHUB_TOKEN=${forge.token}\nWEBHOOK_SECRET=${SECRET}\n` });
  await usePm2(repo).run('start', 'ecosystem.config.js', '--only', 'nightmend-review');
  await patiently(async () =>
    expect(await deliver(port, event(1, { repo: forge.name }), { secret: 'wrong' })).toBe(401),
  );
  const config = { url: `http://127.0.0.1:${port}/`, content_type: 'json', secret: SECRET };
  await forge.api('POST', `/repos/${forge.name}/hooks`, {
    type: 'gitea',
    active: true,
    events: ['pull_request'],
    config,
  });
  function push(files) {
    const head = commitFiles(repo.desk, files);
    git(repo.desk, 'push', '--quiet', 'origin', 'HEAD:refs/heads/feature');
    return head.slice(0, 10);
  }
  const saysOnly = (words) =>
    patiently(async () => expect((await forge.pulls())[0].comments).toEqual([expect.stringContaining(words)]));

  const first = push({ 'a.js': fixable('one') });
  await forge.open({ title: 'Work', head: 'feature', base: 'main' });
  await saysOnly(`${first}: 1 new finding`);
  await saysOnly(`${push({ 'b.js': fixable('two') })}: 2 new findings`);
});
