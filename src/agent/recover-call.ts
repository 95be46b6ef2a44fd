import { z } from 'zod';
import type { ToolCall } from '../model/reply.js';
import { parseJson } from '../system/json.js';

const Written = z.object({
  name: z.string().optional(),
  tool: z.string().optional(),
  arguments: z.unknown().optional(),
  parameters: z.unknown().optional(),
});

function fromJson(content: string): ToolCall | undefined {
  const written = Written.safeParse(parseJson(content.slice(content.indexOf('{'), content.lastIndexOf('}') + 1))).data;
  const name = written?.tool ?? written?.name;
  const args = written?.arguments ?? written?.parameters ?? {};
  return name === undefined ? undefined : { name, arguments: typeof args === 'string' ? parseJson(args) : args };
}

function fromTags(content: string): ToolCall | undefined {
  const [, name, inner = ''] = /<function=([\w-]+)>([^]*?)<\/function>/.exec(content) ?? [];
  const parameters = [...inner.matchAll(/<parameter=(\w+)>([^]*?)<\/parameter>/g)].map(([, key, value]) => [
    key,
    value!.trim(),
  ]);
  return name === undefined ? undefined : { name, arguments: Object.fromEntries(parameters) };
}

/** A tool call that the model wrote into its text, as JSON or as tags. */
export function recoverCall(content: string, offered: string[]): ToolCall | undefined {
  return [fromTags(content), fromJson(content)].find((call) => call && offered.includes(call.name));
}
