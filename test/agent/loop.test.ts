import { describe, expect, onTestFinished, test } from 'vitest';
import { Agent } from '../../src/agent/agent.js';
import { findModel } from '../../src/model/find-model.js';
import { Deadline } from '../../src/system/deadline.js';
import { serve } from '../support/http.js';
import { calls, handleIn, says, startModel } from '../support/model.js';
import { toolboxOn, useWorkspaces } from '../support/workspace.js';

const open = useWorkspaces();
const SHADOW =
  'function tag(id, ids) {\n  return ids.map((id) => ({ id })).concat(id);\n}\nfunction other(a) {\n  return a == null;\n}';
const LOOSE = 'function isSet(a) {\n  return a != null;\n}';
const STRICT = 'function isSet(a) {\n  return a !== null && a !== undefined;\n}';
const renaming = (request, newName = 'otherId') => ({ ...handleIn(request), name: 'id', newName });

async function work(code, mode, script, { milliseconds = 60_000, ...server } = {}) {
  const sample = await open(code, ['no-shadow', 'eqeqeq']);
  const model = await startModel(script, server);
  const audit = [];
  const agent = await Agent.start(await findModel({ baseUrl: model.baseUrl }, {}), mode, toolboxOn(sample), (entry) =>
    audit.push(entry),
  );
  onTestFinished(() => agent.close());
  const outcome = await agent.fix(
    sample.file,
    sample.workspace.file(sample.file).findings[0].id,
    new Deadline(milliseconds),
  );
  return {
    outcome,
    text: sample.text(),
    requests: model.requests,
    usage: agent.model.usage,
    toolCalls: audit.filter(({ event }) => event === 'tool'),
  };
}

describe('tools mode', () => {
  test('a native call makes the edit, and the audit log says who called', async () => {
    const { text, requests, toolCalls, usage } = await work(SHADOW, 'tools', (request) =>
      calls(['rename_variable', renaming(request)]),
    );
    expect(text).toContain('(otherId) => ({ id: otherId })');
    expect(toolCalls.map(({ caller, tool, outcome }) => `${caller} ${tool} ${outcome}`)).toEqual([
      'loop read_function answered',
      'model rename_variable written',
    ]);
    expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(['rename_variable']);
    expect(JSON.stringify(requests[0].messages)).not.toContain('function other');
    expect(usage).toMatchObject({ calls: 1, promptTokens: 300, completionTokens: 20 });
  });

  test('a refusal goes back to the model, counterexample and all', async () => {
    const { text, requests } = await work(LOOSE, 'tools', (request, turn) =>
      calls(['replace_function', { ...handleIn(request), code: turn === 0 ? LOOSE.replace('!=', '!==') : STRICT }]),
    );
    expect(requests[1].messages.at(-1)).toMatchObject({
      role: 'tool',
      content: expect.stringMatching(/^REFUSED, nothing was written. isSet\(undefined\): false before, true after/),
    });
    expect(text).toBe(STRICT);
  });

  test('a model that only reads is stopped at 8 tool calls', async () => {
    const { outcome, toolCalls } = await work(SHADOW, 'tools', (_request, turn) =>
      calls(['search_codebase', { query: `word ${turn}` }]),
    );
    expect([outcome.reason, toolCalls.length]).toEqual(['model-failed', 8]);
  });

  test('saying that it is done counts for nothing', async () => {
    const { outcome, text, requests } = await work(SHADOW, 'tools', () => says('I fixed it, and all tests pass.'));
    expect([outcome.reason, text, requests.length]).toEqual(['model-failed', SHADOW, 3]);
  });

  test("another function than the task's is not written", async () => {
    const { text, toolCalls } = await work(SHADOW, 'tools', (request, turn) => {
      const id = handleIn(request).id.replace(/#.*/, '#other');
      const hash = /"hash":"(\w+)"/.exec(request.messages.at(-1).content)?.[1];
      return turn === 1
        ? calls([
            'replace_function',
            { id, hash, code: 'function other(a) {\n  return a === null || a === undefined;\n}' },
          ])
        : calls(['read_function', { id }]);
    });
    expect([text, toolCalls[2].detail]).toEqual([SHADOW, expect.stringContaining('not the function of this task')]);
  });

  test('a model without native calls is held to the schemas', async () => {
    const script = (request) => says(JSON.stringify({ tool: 'rename_variable', arguments: renaming(request) }));
    const { outcome, requests } = await work(SHADOW, 'tools', script, { ollama: {} });
    expect([outcome.kind, requests[0].tools]).toEqual(['fixed', undefined]);
    expect(requests[0].response_format.json_schema.schema.anyOf[0].properties.arguments.properties.name.enum).toEqual([
      'id',
    ]);
  });
});

describe('rewrite mode', () => {
  test.for([
    'otherId',
    '`otherId`.',
    'I would rename `id` to `otherId`.',
    '<think>`wrong`</think>otherId',
    '```js\n(otherId) => ({ id: otherId })\n```',
  ])('takes %j', async (answer) => {
    expect((await work(SHADOW, 'rewrite', () => says(answer))).text).toContain('(otherId) => ({ id: otherId })');
  });

  test.for([
    [['innerId', 'labelId'], 'labelId'],
    [['innerId', 'innerId'], 'innerId'],
    [['innerId'], 'innerId'],
  ])('a name that says only where a variable stands is the last resort: of %j, %s', async ([answers, name]) => {
    const { text, requests } = await work(SHADOW, 'rewrite', (_request, turn) => says(answers[turn] ?? 'I give up.'));
    expect([text, requests[1].messages.at(-1).content]).toEqual([
      expect.stringContaining(`(${name}) =>`),
      expect.stringContaining('innerId does not say what the value is'),
    ]);
  });

  test('takes one fenced function from among prose', async () => {
    const { text, requests } = await work(LOOSE, 'rewrite', () =>
      says(`Here:\n\`\`\`javascript\n${STRICT}\n\`\`\`\nDone.`),
    );
    expect([text, requests[0].tools, requests[0].response_format]).toEqual([STRICT, undefined, undefined]);
  });

  test('a wrong rewrite is flagged with its counterexample', async () => {
    const { outcome, text } = await work(LOOSE, 'rewrite', () => says(`\`\`\`\n${LOOSE.replace('!=', '!==')}\n\`\`\``));
    expect([outcome.reason, outcome.detail, text]).toEqual([
      'changes-behaviour',
      'isSet(undefined): false before, true after',
      LOOSE,
    ]);
  });
});

test('auto falls back from native calls to a schema to plain text', async () => {
  const { outcome, requests } = await work(SHADOW, 'auto', (request) =>
    request.tools || request.response_format ? [400, { error: { message: 'not supported' } }] : says('otherId'),
  );
  expect([
    outcome.kind,
    ...requests.map(({ tools, response_format }) => (tools ? 'native' : response_format ? 'json' : 'text')),
  ]).toEqual(['fixed', 'native', 'json', 'text']);
});

describe('replies that real servers send', () => {
  const withCall = (call, finish_reason = 'tool_calls') => ({
    choices: [{ finish_reason, message: { tool_calls: [{ function: { name: 'rename_variable', ...call } }] } }],
  });

  test.for([
    [
      'a call as JSON in the text',
      (args) => says(`<tool_call>${JSON.stringify({ name: 'rename_variable', arguments: args })}</tool_call>`),
    ],
    [
      'a call as tags',
      (args) =>
        says(
          `<function=rename_variable>${Object.entries(args)
            .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>`)
            .join('')}</function>`,
        ),
    ],
    ['arguments as an object, and no id', (args) => withCall({ arguments: args })],
    [
      'two calls at once',
      (args) => calls(['rename_variable', args], ['rename_variable', { ...args, newName: 'secondId' }]),
    ],
  ])('%s makes one edit', async ([, reply]) => {
    const { text, toolCalls } = await work(SHADOW, 'tools', (request) => reply(renaming(request)));
    expect([text, toolCalls.length]).toEqual([expect.stringContaining('otherId'), 2]);
  });

  test.for([
    ['a reply cut off at the limit', (args) => withCall({ arguments: JSON.stringify(args) }, 'length'), 'model-failed'],
    ['cut-off arguments', (args) => withCall({ arguments: JSON.stringify(args).slice(0, -3) }), 'model-failed'],
    ['no content', () => says(null, 'tool_calls'), 'model-failed'],
    ['a parser error', () => [500, { error: { message: 'error parsing tool call' } }], 'model-failed'],
    ['200 with an error', () => ({ error: 'Unexpected endpoint' }), 'model-unavailable'],
    ['a model that fails to load', () => [500, { error: { message: 'failed to load model' } }], 'model-failed'],
  ])('%s writes nothing', async ([, reply, reason]) => {
    const { outcome, text } = await work(SHADOW, 'tools', (request) => reply(renaming(request)));
    expect([outcome.reason, text]).toEqual([reason, SHADOW]);
  });

  test('a model that is loading is waited for', async () => {
    expect(
      (
        await work(SHADOW, 'rewrite', (_request, turn) =>
          turn === 0 ? [503, { error: { message: 'Loading model' } }] : says('otherId'),
        )
      ).outcome.kind,
    ).toBe('fixed');
  });

  test('a reply that never ends is given up at the deadline', async () => {
    const { outcome } = await work(
      SHADOW,
      'rewrite',
      (_request, _turn, response) => void response.writeHead(200, { 'content-type': 'application/json' }).write('{'),
      { milliseconds: 1000 },
    );
    expect(outcome.detail).toMatch(/took too long|No edit/);
  });
});

describe('finding a model', () => {
  test('skips what is no model server, and models for embedding or in the cloud', async () => {
    const website = await serve((_request, response) => response.end('<html>'));
    const ollama = {
      'big-coder:cloud': { remote_host: 'https://example.invalid' },
      'qwen-coder:7b': { capabilities: ['completion', 'tools'] },
    };
    const { baseUrl } = await startModel(undefined, {
      models: ['nomic-embed-text', 'big-coder:cloud', 'chat:1b', 'qwen-coder:7b'],
      ollama,
    });
    expect(await findModel({ searchUrls: [`${website}/v1`, baseUrl] }, {})).toMatchObject({
      baseUrl,
      name: 'qwen-coder:7b',
      nativeTools: true,
    });
  });

  test('a wrong tag lists the right ones', async () => {
    const { baseUrl } = await startModel(undefined, { models: ['chat:1b'], ollama: {} });
    expect((await findModel({ baseUrl, name: 'chat' }, {})).why).toMatch(/no model named "chat"; it has chat:1b/);
  });
});
