import { z } from 'zod';
import { parseJson } from '../system/json.js';

export interface ToolCall {
  name: string;
  /** An object, or whatever the model sent in its place. */
  arguments: unknown;
}

export type Reply =
  | { kind: 'said'; content: string; calls: ToolCall[] }
  /**
   * This attempt is lost. Another may do better at once or, if the cause is `transient`, on another night.
   * Neither that nor a reply that `wasCutOff` is the model's failure.
   */
  | { kind: 'garbled'; why: string; transient?: boolean; wasCutOff?: boolean }
  /** The server does not take `tools` or `response_format`. */
  | { kind: 'unsupported'; why: string }
  /** No use asking again tonight. */
  | { kind: 'down'; why: string };

export const PROMPT_WAS_CUT = 'the server cut the prompt';
export const CUT_OFF = 'the reply was cut off';

export const Completion = z.object({
  choices: z
    .array(
      z.object({
        finish_reason: z.string().nullish(),
        message: z.object({
          content: z.string().nullish(),
          reasoning: z.unknown().optional(),
          reasoning_content: z.unknown().optional(),
          tool_calls: z
            .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }))
            .nullish(),
        }),
      }),
    )
    .min(1),
  usage: z.object({ prompt_tokens: z.number().catch(0), completion_tokens: z.number().catch(0) }).nullish(),
});

/** Providers that hide the thoughts show only a reply that reached its limit before it began. */
export function showsThinking({ choices: [choice] }: z.infer<typeof Completion>): boolean {
  const { content, reasoning, reasoning_content: reasoningContent, tool_calls: calls } = choice!.message;
  const isHidden = choice!.finish_reason === 'length' && !content?.trim() && !calls?.length;
  return isHidden || Boolean(reasoning || reasoningContent) || /<think>(?!\s*<\/think>)/.test(content ?? '');
}

export function readCompletion(
  { choices: [choice], usage }: z.infer<typeof Completion>,
  charactersSent: number,
): Reply {
  const { finish_reason: finish, message } = choice!;
  // Code runs to about 3.5 characters a token. Ollama cuts a long prompt to its window without a word.
  if (usage?.prompt_tokens && charactersSent > 2000 && usage.prompt_tokens < charactersSent / 10) {
    return { kind: 'garbled', why: PROMPT_WAS_CUT, transient: true };
  }
  if (finish === 'length' || finish === null) return { kind: 'garbled', why: CUT_OFF, wasCutOff: true };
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
