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

/** Code in any of JavaScript's quotes. Its own quotes are often not escaped, so it ends at the last that could close it. */
const QUOTED_CODE =
  /["']?\bcode["']?\s*:\s*(["'`])([^]*)\1(?=\s*(?:,\s*["']?\w+["']?\s*:\s*["'][^"'\n]*["']\s*)*,?\s*\})/;
const CLOSING_ARGUMENTS = /(["'`])(\s*,\s*["']?(id|hash|name|tool)["']?\s*:\s*["'][^"'\n]*["']?)+$/;
const QUOTED_PAIR = /["']?(\w+)["']?\s*:\s*(["'`])(.*?)\2/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '' };

/** Code with line breaks of its own was not escaped, so its backslashes are its own too, but before its quotes. */
function unescaped(code: string, quote: string): string {
  if (code.includes('\n')) return code.replaceAll(`\\${quote}`, quote).replaceAll('\\${', '${');
  return code.replace(/\\([ntr"'`\\])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
}

/** An object as JavaScript would write it, which is no JSON. */
function fromJavaScript(content: string, offered: string[]): ToolCall | undefined {
  const [whole = '', quote = '', code] = QUOTED_CODE.exec(content) ?? [];
  const pairs = [...content.replace(whole, '').matchAll(QUOTED_PAIR)].map(
    ([, key, , value]) => [key!, value!] as const,
  );
  const named = pairs.find(([key, value]) => /^(name|tool)$/.test(key) && offered.includes(value));
  const written = code === undefined ? {} : { code: unescaped(code.replace(CLOSING_ARGUMENTS, ''), quote) };
  return (
    named && {
      name: named[1],
      arguments: { ...Object.fromEntries(pairs.filter((pair) => pair !== named)), ...written },
    }
  );
}

/** A tool call that the model wrote into its text: as tags, as JSON, or with JavaScript's quotes. */
export function recoverCall(content: string, offered: string[]): ToolCall | undefined {
  return [fromTags(content), fromJson(content), fromJavaScript(content, offered)].find(
    (call) => call && offered.includes(call.name),
  );
}
