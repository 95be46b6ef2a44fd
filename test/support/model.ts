import { sendJson, serve } from './http.js';

export const says = (content, finish_reason = 'stop') => ({
  choices: [{ finish_reason, message: { role: 'assistant', content } }],
  usage: { prompt_tokens: 300, completion_tokens: 20 },
});

export const calls = (...made) => ({
  choices: [
    {
      finish_reason: 'tool_calls',
      message: {
        role: 'assistant',
        content: null,
        tool_calls: made.map(([name, args]) => ({
          id: 'call',
          type: 'function',
          function: { name, arguments: JSON.stringify(args) },
        })),
      },
    },
  ],
  usage: { prompt_tokens: 300, completion_tokens: 20 },
});

/** The id and hash that the prompt gives. */
export function handleIn(request) {
  const [, id, hash] = /"id":"(.*?)","hash":"(\w+)"/.exec(request.messages[1].content);
  return { id, hash };
}

/**
 * An OpenAI-compatible server that answers by a script. It tests plumbing, and says nothing of a real model.
 * `script(request, turn)` returns a body, or `[status, body]`.
 */
export async function startModel(script, { models = ['scripted'], ollama = undefined, embed = undefined } = {}) {
  const requests = [];
  const site = await serve(async (request, response, body) => {
    if (request.url === '/v1/models') return sendJson(response, 200, { data: models.map((id) => ({ id })) });
    if (['/api/tags', '/api/ps'].includes(request.url) && ollama)
      return sendJson(response, 200, { models: models.map((name) => ({ name, ...ollama[name] })) });
    if (request.url === '/api/show' && ollama)
      return sendJson(response, 200, { capabilities: ollama[JSON.parse(body).model]?.capabilities ?? ['completion'] });
    if (request.url === '/v1/embeddings' && embed)
      return sendJson(response, 200, {
        data: JSON.parse(body).input.map((text, index) => ({ index, embedding: embed(text) })),
      });
    if (request.url !== '/v1/chat/completions') return sendJson(response, 404, {});
    requests.push({ ...JSON.parse(body), headers: request.headers });
    const reply = await script(requests.at(-1), requests.length - 1, response);
    if (reply) sendJson(response, ...(Array.isArray(reply) ? reply : [200, reply]));
  });
  return { requests, baseUrl: `${site}/v1` };
}
