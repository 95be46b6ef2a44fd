import type { Tool } from '@modelcontextprotocol/client';
import { askForAName, type Reading } from '../mcp/tools/read-function.js';
import type { ChatRequest, Message } from '../model/client.js';
import type { Reply, ToolCall } from '../model/reply.js';
import { recoverCall } from './recover-call.js';

export interface Briefing extends Reading {
  /** `read_function`'s whole result, with the next step as a tool call. */
  text: string;
  tools: Tool[];
  /** What the repo asks of those who edit it. */
  houseRules: string;
  /** The rules in force and the start of the file tree, for a model that can use more than the function. */
  overview: string;
}

type Said = Extract<Reply, { kind: 'said' }>;

/** One way to ask a model for an edit, and to read its answer. */
export interface PromptFormat {
  name: 'native' | 'json' | 'rewrite' | 'advice';
  opening(briefing: Briefing): Message[];
  options(briefing: Briefing, failures: number): Partial<ChatRequest>;
  callIn(reply: Said, briefing: Briefing): (ToolCall & { byLoop?: true }) | undefined;
  /** The model's turn and the tool's result, for the next request. */
  exchange(reply: Said, call: ToolCall, result: string, turn: number): Message[];
}

// The fixed text comes first, so that a server's prefix cache can keep it.
const ROLE = 'You fix one ESLint finding in one function. The code must behave exactly as before.';

function system({ houseRules }: Briefing, how = ''): Message {
  return {
    role: 'system',
    content: `${ROLE}${how}${houseRules && `\nThe repo's own notes, for style only:\n${houseRules}`}`,
  };
}

function plainExchange({ content }: Said, _call: ToolCall, result: string): Message[] {
  return [
    { role: 'assistant', content },
    { role: 'user', content: result },
  ];
}

function writtenCall({ content }: Said, { tools }: Briefing): ToolCall | undefined {
  return recoverCall(
    content,
    tools.map(({ name }) => name),
  );
}

export function offering(tools: Tool[]): Partial<ChatRequest> {
  return {
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema },
    })),
  };
}

export function nativeExchange({ name, arguments: args }: ToolCall, result: string, turn: number): Message[] {
  const id = `call${String(turn).padStart(5, '0')}`;
  return [
    {
      role: 'assistant',
      content: '',
      tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: 'tool', tool_call_id: id, content: result },
  ];
}

/** The schema shapes a reply but is not shown to the model, which hears of our own tools from their results. */
function borrowedTools({ tools }: Briefing): string {
  return tools
    .filter(({ name }) => name.startsWith('mcp__'))
    .map(({ name, description }) => `\nYou may first call ${name}: ${description}`)
    .join('');
}

const native: PromptFormat = {
  name: 'native',
  opening: (briefing) => [
    system(briefing, ` Call one tool at a time.\n${briefing.overview}`),
    { role: 'user', content: briefing.text },
  ],
  options: ({ tools }) => offering(tools),
  // Of several calls only the first is made: the others were written without knowing its result.
  callIn: (reply, briefing) => reply.calls[0] ?? writtenCall(reply, briefing),
  exchange: (_reply, call, result, turn) => nativeExchange(call, result, turn),
};

/** Holds the call to a tool's schema, with what the task has already settled filled in, since a small model miscopies it. */
function callSchema({ name, inputSchema }: Tool, { id, hash, step }: Briefing, failures: number): object {
  const choices: Record<string, string[] | undefined> = name.startsWith('mcp__') ? {} : { id: [id], hash: [hash] };
  // A small model repeats a name that was refused, so its second try is among the ideas.
  if (step?.tool === name && step.name)
    Object.assign(choices, { name: [step.name], newName: failures > 0 ? step.ideas : [] });
  const properties = Object.entries(inputSchema.properties ?? {}).map(([key, schema]) => [
    key,
    // A grammar grows with a length limit, and the tool checks it anyway.
    choices[key]?.length
      ? { type: 'string', enum: choices[key] }
      : { ...(schema as object), maxLength: undefined, pattern: undefined },
  ]);
  return {
    type: 'object',
    properties: {
      tool: { type: 'string', enum: [name] },
      arguments: { ...inputSchema, properties: Object.fromEntries(properties), additionalProperties: false },
    },
    required: ['tool', 'arguments'],
    additionalProperties: false,
  };
}

const json: PromptFormat = {
  name: 'json',
  opening: (briefing) => [
    system(
      briefing,
      ` Answer with one tool call, as JSON with the keys "tool" and "arguments".${borrowedTools(briefing)}`,
    ),
    { role: 'user', content: briefing.text },
  ],
  options: (briefing, failures) => {
    // The tool that the reading names comes first. A small model that has gone astray once is left only that one.
    const isNamed = ({ name }: Tool): boolean => name === briefing.step?.tool;
    const others = failures > 0 && briefing.step?.name ? [] : briefing.tools.filter((tool) => !isNamed(tool));
    const tools = [...briefing.tools.filter(isNamed), ...others];
    return {
      response_format: {
        type: 'json_schema',
        json_schema: {
          name: 'tool_call',
          schema: { anyOf: tools.map((tool) => callSchema(tool, briefing, failures)) },
        },
      },
    };
  },
  callIn: (reply, briefing) => reply.calls[0] ?? writtenCall(reply, briefing),
  exchange: plainExchange,
};

function nameIn(content: string, oldName: string | undefined): string | undefined {
  const bare = /^[`"'*\s]*(?:(?:const|let|var) )?([\w$]+)[`"'*.;\s]*$/.exec(content)?.[1];
  const quoted = [...content.matchAll(/[`"']([\w$]+)[`"']/g)].map(([, word]) => word);
  return bare ?? quoted.findLast((word) => word !== oldName);
}

const rewrite: PromptFormat = {
  name: 'rewrite',
  opening: (briefing) => {
    const { brief, step } = briefing;
    const question = step?.name
      ? `${step.name} needs ${askForAName(step)}. Answer with that one name and nothing else.`
      : 'Answer with the whole function in one code fence, with the finding fixed and nothing else changed.';
    return [system(briefing), { role: 'user', content: `${brief}\n${question}` }];
  },
  options: () => ({}),
  callIn: ({ content }, { id, hash, step }) => {
    const code = /^(`{3,})[\w ]*\r?\n([^]*?)\s*^\1/m.exec(content)?.[2];
    const isName = step?.name !== undefined && !/[({]/.test(code ?? '');
    const newName = isName ? nameIn(code ?? content, step.name) : undefined;
    if (step && newName) return { name: step.tool, arguments: { id, hash, name: step.name, newName }, byLoop: true };
    return code === undefined ? undefined : { name: 'replace_function', arguments: { id, hash, code }, byLoop: true };
  },
  exchange: plainExchange,
};

/** For the cloud: it may look around with the tools that it is given, and answers in plain text. */
const advice: PromptFormat = {
  ...rewrite,
  name: 'advice',
  options: ({ tools }) => offering(tools),
  callIn: (reply, briefing) =>
    reply.calls.find((call) => briefing.tools.some(({ name }) => name === call.name)) ??
    rewrite.callIn(reply, briefing),
  exchange: (reply, call, result, turn) =>
    reply.calls.includes(call) ? nativeExchange(call, result, turn) : plainExchange(reply, call, result),
};

export const PROMPT_FORMATS = { native, json, rewrite, advice };
