import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { proxyFor } from '../../src/system/proxy.js';
import { git } from '../support/git.js';
import { serve } from '../support/http.js';
import { createRepo, fixable } from '../support/repo.js';

const PROXY = 'http://proxy.test:3128';

test.for([
  ['https://git.corp.test', {}, PROXY],
  ['http://git.corp.test', {}, undefined],
  ['http://git.corp.test', { http_proxy: 'proxy.test:3128' }, PROXY],
  ['http://git.corp.test', { ALL_PROXY: PROXY }, PROXY],
  ['https://git.corp.test', { https_proxy: 'socks5://proxy.test' }, undefined],
  ['https://git.corp.test', { NO_PROXY: 'other.test, corp.test' }, undefined],
  ['https://git.corp.test', { no_proxy: '*.CORP.test' }, undefined],
  ['https://git.corp.test', { NO_PROXY: '.corp.test:443' }, undefined],
  ['https://git.corp.test', { NO_PROXY: 'corp.test:8443,orp.test' }, PROXY],
  ['https://git.corp.test', { NO_PROXY: '*' }, undefined],
  ['https://192.0.2.7', { NO_PROXY: '192.0.2.0/24' }, undefined],
  ['https://192.0.2.7', { NO_PROXY: '192.0.2.8,2.7,192.0.2.0/99' }, PROXY],
  ['https://localhost:11434', {}, undefined],
  ['https://127.0.0.1:11434', {}, undefined],
  ['https://[::1]:11434', {}, undefined],
])('%s with %j goes through %s', ([url, env, proxy]) => {
  expect(proxyFor(url, { HTTPS_PROXY: PROXY, ...env })).toBe(proxy);
});

test('opens the draft on a forge that only a proxy with a password can reach', async () => {
  const repo = await createRepo({ 'a.js': fixable('a') });
  const proxy = await serve(({ method, url, headers }, response, body) => {
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
      return response.writeHead(407, { 'proxy-authenticate': 'Basic realm="proxy"' }).end();
    const { pathname, search } = new URL(url);
    http
      .request(repo.forge.site + pathname + search, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      )
      .end(body);
  });
  git(repo.dir, 'remote', 'set-url', 'origin', 'http://forge.invalid/acme/shop.git');
  vi.stubEnv('http_proxy', proxy.replace('//', '//me:p%40ss@'));
  onTestFinished(() => vi.unstubAllEnvs());

  expect((await repo.runNight()).draft.action).toBe('opened');
});
