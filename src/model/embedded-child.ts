import { pathToFileURL } from 'node:url';
import { serve } from '../system/worker.js';
import type { EmbeddedRequest } from './embedded.js';

/** The little of node-llama-cpp that is used here. It is optional, so its own types may not be installed. */
interface Library {
  getLlama(options: object): Promise<{
    loadModel(options: object): Promise<{ createContext(options: object): Promise<{ getSequence(): Sequence }> }>;
    createGrammarForJsonSchema(schema: object): Promise<unknown>;
    cpuMathCores: number;
  }>;
  LlamaChat: new (options: object) => { generateResponse(history: object[], options: object): Promise<Generated> };
}
interface Sequence {
  contextSize: number;
  nextTokenIndex: number;
  tokenMeter: { usedOutputTokens: number };
}
interface Generated {
  response: string;
  metadata: { stopReason: string };
}

type Loaded = {
  llama: Awaited<ReturnType<Library['getLlama']>>;
  sequence: Sequence;
  chat: InstanceType<Library['LlamaChat']>;
};
let loaded: Loaded | undefined;

async function load(runtime: string, modelPath: string, contextSize: number): Promise<Loaded> {
  const { getLlama, LlamaChat } = (await import(pathToFileURL(runtime).href)) as Library;
  // Left alone, it would fetch llama.cpp's source and compile it.
  const llama = await getLlama({ build: 'never', skipDownload: true, progressLogs: false, maxThreads: 0 });
  const model = await llama.loadModel({ modelPath });
  const sequence = (
    await model.createContext({ contextSize: { max: contextSize }, threads: llama.cpuMathCores })
  ).getSequence();
  return { llama, sequence, chat: new LlamaChat({ contextSequence: sequence }) };
}

serve(async ({ runtime, file, contextSize, request }: EmbeddedRequest) => {
  const { llama, sequence, chat } = (loaded ??= await load(runtime, file, contextSize));
  if (!request) return sequence.contextSize;
  const { messages, response_format: format, max_tokens: maxTokens, temperature } = request;
  const history = messages.map(({ role, content }) =>
    role === 'assistant' ? { type: 'model', response: [content] } : { type: role, text: content },
  );
  const schema = format?.type === 'json_schema' ? format.json_schema.schema : undefined;
  const grammar = schema && (await llama.createGrammarForJsonSchema({ oneOf: schema.anyOf }));

  const writtenBefore = sequence.tokenMeter.usedOutputTokens;
  const { response, metadata } = await chat.generateResponse([...history, { type: 'model', response: [] }], {
    grammar,
    maxTokens,
    temperature,
    seed: 1,
    budgets: { thoughtTokens: 0 },
  });
  const written = sequence.tokenMeter.usedOutputTokens - writtenBefore;
  return {
    choices: [
      { finish_reason: metadata.stopReason === 'maxTokens' ? 'length' : 'stop', message: { content: response } },
    ],
    usage: { prompt_tokens: Math.max(sequence.nextTokenIndex - written, 0), completion_tokens: written },
  };
});
