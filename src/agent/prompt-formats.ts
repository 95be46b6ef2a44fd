import type { Tool } from '@modelcontextprotocol/client';
import type { ChatRequest } from '../model/chat-request.js';
import type { Message } from '../model/client.js';
import type { ToolCall } from '../model/reply.js';
import type { Briefing } from './briefing.js';

/** What one request is made from. */
export interface Turn {
  briefing: Briefing;
  /** The tools that the model is offered now. */
  tools: Tool[];
  failures: number;
}

/** One way to ask a model for an edit. */
export interface PromptFormat {
  name: 'native' | 'json' | 'rewrite' | 'advice';
  /** What the system message says about the form of an answer. */
  how(turn: Turn): string;
  ask(briefing: Briefing): string;
  options(turn: Turn): Partial<ChatRequest>;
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

export function isBorrowed({ name }: Tool): boolean {
  return name.startsWith('mcp__');
}

const native: PromptFormat = {
  name: 'native',
  how: () => ' Call one tool at a time.',
  ask: ({ text }) => text,
  options: ({ tools }) => offering(tools),
};

/** Holds the call to a tool's schema, with what the task has already settled filled in, since a small model miscopies it. */
function callSchema({ name, inputSchema }: Tool, { briefing, failures }: Turn): object {
  const { tool, settled, open, ideas } = briefing;
  const choices = new Map(name === tool ? Object.entries(settled).map(([key, value]) => [key, [value]]) : []);
  // A small model repeats a name that was refused, so its second try is among the ideas.
  if (name === tool && open && failures > 0 && ideas.length > 0) choices.set(open, ideas);
  const properties = Object.entries(inputSchema.properties ?? {}).map(([key, schema]) => [
    key,
    // A grammar grows with a length limit, and the tool checks it anyway.
    choices.has(key)
      ? { type: 'string', enum: choices.get(key) }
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
  // The schema shapes a reply but is not shown to the model, which hears of our own tools from their results.
  how: ({ tools }) =>
    [
      ' Answer with one tool call, as JSON with the keys "tool" and "arguments".',
      ...tools.filter(isBorrowed).map(({ name, description }) => `You may first call ${name}: ${description}`),
    ].join('\n'),
  ask: ({ text }) => text,
  options: (turn) => {
    // A small model that has gone astray once is left only the tool of the step.
    const tools = turn.failures > 0 ? turn.tools.slice(0, 1) : turn.tools;
    const schema = { anyOf: tools.map((tool) => callSchema(tool, turn)) };
    return { response_format: { type: 'json_schema', json_schema: { name: 'tool_call', schema } } };
  },
};

const rewrite: PromptFormat = {
  name: 'rewrite',
  how: ({ briefing: { example } }) => (example ? `\n${example}` : ''),
  ask: ({ brief, question }) => `${brief}\n${question}`,
  options: () => ({}),
};

/** For the cloud: it may look around with the tools that it is given, and answers in plain text. */
const advice: PromptFormat = { ...rewrite, name: 'advice', options: ({ tools }) => offering(tools) };

export const PROMPT_FORMATS = { native, json, rewrite, advice };
