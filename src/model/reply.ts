import { z } from 'zod';
import { parseJson } from '../system/json.js';

export interface ToolCall {
  name: string;
  /** An object, or whatever the model sent in its place. */
  arguments: unknown;
}

export type Reply =
  | { kind: 'said'; content: string; calls: ToolCall[] }
  /** This attempt is lost. Another may do better at once or, if it was `byChance`, on another night. */
  | { kind: 'garbled'; why: string; transient?: boolean }
  /** The server does not take `tools` or `response_format`. */
  | { kind: 'unsupported'; why: string }
  /** No use asking again tonight. */
  | { kind: 'down'; why: string };

export const PROMPT_WAS_CUT =
  "the server cut the prompt; raise the model's context window (OLLAMA_CONTEXT_LENGTH for Ollama)";

export const Completion = z.object({
  choices: z
    .array(
      z.object({
        finish_reason: z.string().nullish(),
        message: z.object({
          content: z.string().nullish(),
          tool_calls: z
            .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }))
            .nullish(),
        }),
      }),
    )
    .min(1),
  usage: z.object({ prompt_tokens: z.number().catch(0), completion_tokens: z.number().catch(0) }).nullish(),
});

export function readCompletion(
  { choices: [choice], usage }: z.infer<typeof Completion>,
  charactersSent: number,
): Reply {
  const { finish_reason: finish, message } = choice!;
  // Code runs to about 3.5 characters a token. Ollama cuts a long prompt to its window without a word.
  if (usage?.prompt_tokens && charactersSent > 2000 && usage.prompt_tokens < charactersSent / 10) {
    return { kind: 'garbled', why: PROMPT_WAS_CUT, transient: true };
  }
  if (finish === 'length' || finish === null) return { kind: 'garbled', why: 'the reply was cut off' };
  const content = (message.content ?? '')
    .replace(/^[^]*<\/think>/, '')
    .replace(/<think>[^]*$/, '')
    .trim();
  const calls = (message.tool_calls ?? []).map(({ function: { name, arguments: sent } }) => ({
    name,
    arguments: typeof sent === 'string' ? parseJson(sent || '{}') : (sent ?? {}),
  }));
  if (calls.some((call) => call.arguments === undefined))
    return { kind: 'garbled', why: 'the arguments were not JSON' };
  return content || calls.length > 0
    ? { kind: 'said', content, calls }
    : { kind: 'garbled', why: 'the reply was empty' };
}
