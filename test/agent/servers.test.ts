import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CloudClient } from '../../src/agent/cloud-client.js';
import { FailedTasks } from '../../src/agent/failed-tasks.js';
import { ModelClient } from '../../src/model/client.js';
import { cloudEndpoint, findModel } from '../../src/model/find-model.js';
import { promptTokensOf, TokenBudget } from '../../src/model/token-budget.js';
import { Deadline } from '../../src/system/deadline.js';
import { scratch } from '../support/git.js';
import { sendJson, serve } from '../support/http.js';
import { says, startModel } from '../support/model.js';
import { createCheckout, eslintConfig, fates, shadowing } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const ANSWER = { kind: 'said', content: 'otherId', calls: [] };
const TOOLS = [{ type: 'function', function: { name: 'read', description: 'Reads. '.repeat(900) } }];
const request = (more = {}, content = 'Name it.') => ({
  messages: [{ role: 'user', content }],
  max_tokens: 375,
  temperature: 0,
  ...more,
});
const cutOff = (message) => ({ choices: [{ finish_reason: 'length', message }] });

function asking(client) {
  onTestFinished(() => client.close());
  return (...args) => client.complete(request(...args), new Deadline(60_000));
}

async function connect(script, options) {
  const { baseUrl, requests } = await startModel(script, options);
  const client = new ModelClient(await findModel({ baseUrl }, {}));
  return { client, requests, ask: asking(client) };
}

describe('a model that thinks', () => {
  test.for([
    ['LM Studio', {}, (sent) => sent.reasoning_effort === 'none'],
    ['llama-server', {}, (sent) => sent.chat_template_kwargs?.enable_thinking === false],
    ['Ollama', { ollama: {} }, (sent) => sent.reasoning_effort === 'none'],
    ['gpt-oss', { ollama: {}, models: ['gpt-oss:20b'] }, (sent) => sent.reasoning_effort === 'low'],
  ])('is asked not to, in the words of %s', async ([, options, isOff]) => {
    const { ask, requests } = await connect((sent) => (isOff(sent) ? says('otherId') : cutOff({})), options);
    expect([await ask(), requests.length]).toEqual([ANSWER, 1]);
  });

  test.for([{ reasoning: 'Hm.' }, { reasoning_content: 'Hm.' }, { content: '<think>Hm.' }, { content: '' }])(
    'gets room after %j, and keeps it',
    async (message) => {
      const { ask, requests } = await connect((sent) => (sent.max_tokens < 3000 ? cutOff(message) : says('otherId')));
      expect([await ask(), await ask()]).toEqual([ANSWER, ANSWER]);
      expect(requests.map((sent) => sent.max_tokens)).toEqual([375, 8567, 8567]);
    },
  );

  test('and never ends is given up, with advice', async () => {
    const { ask } = await connect(() => cutOff({ reasoning: 'Hm.' }));
    expect([await ask(), await ask(), await ask()]).toMatchObject([
      { transient: true },
      { transient: true },
      { kind: 'down', why: expect.stringContaining('Switch its thinking off') },
    ]);
  });
});

describe('a rejected parameter', () => {
  const openAi = (message) => [400, { error: { message } }];

  test.for([
    ['max_tokens', openAi("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")],
    ['temperature', openAi("Unsupported value: 'temperature' does not support 0 with this model.")],
    ['seed', [400, [{ error: { message: 'Invalid JSON payload received. Unknown name "seed"' } }]]],
    ['seed', [422, { detail: [{ type: 'extra_forbidden', loc: ['body', 'seed'] }] }]],
    ['reasoning_effort', [400, { object: 'error', message: "reasoning_effort: Input should be 'low'" }]],
    ['chat_template_kwargs', [500, { error: { message: 'invalid type for "enable_thinking"' } }]],
  ])('%s is left out from then on, and nothing else', async ([name, refusal]) => {
    const { ask, requests } = await connect((sent) => (name in sent ? refusal : says('otherId')));
    expect([await ask({ tools: TOOLS }), await ask(), requests.length]).toEqual([ANSWER, ANSWER, 3]);
    expect(Object.keys(requests[0]).filter((key) => !(key in requests[1]))).toEqual([name]);
    expect(requests[2].max_tokens ?? requests[2].max_completion_tokens).toBe(375);
  });

  test('that the error does not name costs no tools, and another fault is still told', async () => {
    const { ask, requests } = await connect((sent) =>
      'seed' in sent || sent.messages[0].content === 'Bad.' ? openAi('Bad request') : says('otherId'),
    );
    expect(await ask({}, 'Bad.')).toMatchObject({ kind: 'down', why: expect.stringContaining('400 Bad request') });
    expect(await ask({ tools: TOOLS })).toEqual(ANSWER);
    expect(requests.at(-1)).toMatchObject({ tools: TOOLS, max_tokens: 375, temperature: 0 });
  });
});

slowTest(
  "a 500 is tried again and loses one task, and the third such task in a row ends the model's night",
  async () => {
    const failure = [500, { error: { message: 'runner stopped' } }];
    const { ask } = await connect((_sent, turn) => (turn === 1 ? says('otherId') : failure));
    const lost = { kind: 'garbled', transient: true, why: expect.stringContaining('runner stopped') };
    expect([await ask(), await ask(), await ask(), await ask()]).toEqual([
      ANSWER,
      lost,
      lost,
      { kind: 'down', why: expect.stringContaining('runner stopped') },
    ]);
  },
);

test("a llama-server that answers Ollama's routes is not taken for Ollama", async () => {
  const routes = {
    '/v1/models': { data: [{ id: 'chat' }] },
    '/props': { default_generation_settings: { n_ctx: 2048 } },
    '/api/show': { capabilities: ['completion'] },
  };
  const site = await serve(({ url }, response) => sendJson(response, url in routes ? 200 : 404, routes[url] ?? {}));
  expect(await findModel({ baseUrl: `${site}/v1` }, {})).toMatchObject({ name: 'chat', isOllama: false });
});

describe('429', () => {
  test('is waited out, and the log has each request that left the machine', async () => {
    const { baseUrl, requests } = await startModel((_sent, turn, response) =>
      turn < 2 ? sendJson(response, 429, {}, { 'retry-after': '0' }) : says('otherId'),
    );
    const audit = [];
    const client = new CloudClient(cloudEndpoint({ baseUrl, name: 'big' }, {}), (entry) => audit.push(entry));
    expect([await asking(client)(), client.sent.requests, audit.length]).toEqual([ANSWER, 3, 3]);
    expect(requests[0]).not.toHaveProperty('chat_template_kwargs');
  });

  test.for([
    ['for an empty account', { code: 'insufficient_quota' }, '0', 1],
    ['until tomorrow', {}, '86400', 1],
    ['without end', {}, '0', 7],
  ])("%s ends the model's night", async ([, error, wait, sent]) => {
    const { ask, requests } = await connect((_sent, _turn, response) =>
      sendJson(response, 429, { error: { message: 'Slow down', ...error } }, { 'retry-after': wait }),
    );
    expect([(await ask()).why, requests.length]).toEqual([expect.stringContaining('429 Slow down'), sent]);
  });
});

describe('the context window', () => {
  const LONG = 'word '.repeat(2000);

  test.for([
    ['Ollama', '/api/ps', { models: [{ name: 'chat', context_length: 2048 }] }],
    ['llama-server', '/props', { default_generation_settings: { n_ctx: 2048 } }],
    ['llama-server as a router', '/props?model=chat', { default_generation_settings: { n_ctx: 2048 } }],
    ['LM Studio', '/api/v0/models', { data: [{ id: 'chat', loaded_context_length: 2048 }] }],
    ['vLLM', '/v1/models', { data: [{ id: 'chat', max_model_len: 2048 }] }],
  ])('of %s is read, and nothing larger is sent', async ([server, url, answer]) => {
    const asked = [];
    const site = await serve((incoming, response) => {
      asked.push(incoming.url);
      const isLoaded = server !== 'Ollama' || asked.includes('/api/generate');
      const routes = {
        '/v1/models': { data: [{ id: 'chat' }] },
        '/v1/chat/completions': says('otherId'),
        ...(server === 'Ollama' && { '/api/show': { capabilities: ['completion'] } }),
        ...(isLoaded && { [url]: answer }),
      };
      sendJson(response, incoming.url in routes ? 200 : 404, routes[incoming.url] ?? {});
    });
    const client = new ModelClient(await findModel({ baseUrl: `${site}/v1` }, {}));
    const ask = asking(client);
    expect(await ask({}, LONG)).toMatchObject({ transient: true, why: expect.stringContaining('2,048 tokens') });
    expect(await ask({ tools: TOOLS })).toMatchObject({ kind: 'unsupported' });
    expect([asked.includes('/v1/chat/completions'), await ask()]).toEqual([false, ANSWER]);
    expect([...client.advice]).toEqual([expect.stringContaining("raise the model's context window")]);
  });

  test.for([
    { message: "This model's maximum context length is 2048 tokens. However, you requested 2900 tokens." },
    { message: 'the request exceeds the available context size, try increasing it', n_ctx: 2048 },
  ])('is learnt from the error $message', async (error) => {
    const { ask, requests } = await connect(() => [400, { error }]);
    expect([await ask({}, LONG), await ask({}, LONG)]).toMatchObject([{ transient: true }, { transient: true }]);
    expect(requests).toHaveLength(1);
  });

  test('holds the prompt and the longest reply of whatever fits', () => {
    const state = fc.record({ window: fc.nat(20_000), thinks: fc.boolean(), cutOffs: fc.nat(9) });
    const holds = (known, length, tokens) => {
      const budget = Object.assign(new TokenBudget(), known);
      const sent = request({ max_tokens: tokens + 1 }, 'é'.repeat(length));
      fc.pre(budget.fits(sent));
      expect(budget.limitFor(sent)).toBeGreaterThan(tokens / 2);
      expect(promptTokensOf(sent) + budget.limitFor(sent)).toBeLessThanOrEqual(known.window);
    };
    fc.assert(fc.property(state, fc.nat(9000), fc.nat(4000), holds), { seed: 1 });
  });
});

test.for(['starcoder2:3b', 'qwen2.5-coder:1.5b-base', 'codellama:7b-code', 'codegemma:2b', 'llama3:8b-text-q4_0'])(
  '%s comes after a chat model, on any server',
  async (completing) => {
    const alone = await startModel(undefined, { models: [completing] });
    const both = await startModel(undefined, { models: [completing, 'llama3:8b'] });
    expect((await findModel({ searchUrls: [alone.baseUrl, both.baseUrl] }, {})).name).toBe('llama3:8b');
  },
);

describe('stored failures', () => {
  const refusal = (detail) => ({ kind: 'refused', reason: 'model-failed', detail });

  test('go with a change of the settings that they depend on, and with no other', () => {
    const home = { cache: scratch() };
    const model = { baseUrl: 'http://a/v1', cloud: { baseUrl: 'http://b/v1', name: 'big' } };
    const first = new FailedTasks(home, 'shop', { model });
    for (const role of ['fast', 'cloud']) first.keep(role, refusal('No.'), role);
    const keptUnder = (settings) =>
      ['fast', 'cloud'].filter((role) => new FailedTasks(home, 'shop', { model, ...settings }).get(role, role));
    expect(keptUnder({ scope: 'all' })).toEqual(['fast', 'cloud']);
    expect(keptUnder({ model: { ...model, baseUrl: 'http://c/v1' } })).toEqual(['cloud']);
    expect(keptUnder({ rules: { curly: 'off' } })).toEqual([]);
  });

  test('of version 1 stay, but for those that the set-up caused', () => {
    const home = { cache: scratch() };
    const details = ['No edit.', 'No usable reply: the reply was cut off.', 'No usable reply: 400 context length.'];
    const failures = details.map((detail) => [detail, refusal(detail)]);
    fs.writeFileSync(path.join(home.cache, 'failed-shop.json'), JSON.stringify({ version: 1, failures }));
    expect(details.filter((key) => new FailedTasks(home, 'shop').get(key))).toEqual(['No edit.']);
    expect(new FailedTasks(home, 'shop', { complexityThreshold: 5 }).get('No edit.')).toBeUndefined();
  });

  slowTest('hold no task that lost an attempt to a cut-off reply', async () => {
    let script = (turn) => (turn === 0 ? says('Let me see', 'length') : says('I am sorry.'));
    const { baseUrl, requests } = await startModel((_sent, turn) => script(turn));
    const files = { 'eslint.config.mjs': eslintConfig(['no-shadow']), 'a.js': shadowing };
    const repo = createCheckout(files, { model: { baseUrl, mode: 'rewrite' } });
    expect(fates(await repo.runNight({ dryRun: true }))).toEqual(['tag/map() model-failed']);
    expect(requests[1].max_tokens).toBeGreaterThanOrEqual(requests[0].max_tokens * 2);
    script = () => says('otherId');
    expect(fates(await repo.runNight({ dryRun: true }))).toEqual(['tag/map() fixed']);
  });
});

test('a remote server is reached through the proxy, and one on loopback never', async () => {
  const proxied = [];
  const proxy = await serve(({ url }, response) => {
    proxied.push(url);
    sendJson(response, 200, url.endsWith('/v1/models') ? { data: [{ id: 'chat' }] } : says('otherId'));
  });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('http_proxy', proxy);
  vi.stubEnv('no_proxy', 'none.invalid');
  expect([await (await connect(() => says('otherId'))).ask(), proxied]).toEqual([ANSWER, []]);
  expect(await asking(new ModelClient(await findModel({ baseUrl: 'http://gpu.invalid/v1' }, {})))()).toEqual(ANSWER);
  expect(proxied).toContain('http://gpu.invalid/v1/chat/completions');
});
