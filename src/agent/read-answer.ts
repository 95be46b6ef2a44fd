import { distance } from 'fastest-levenshtein';
import type { Reply, ToolCall } from '../model/reply.js';
import type { Briefing } from './briefing.js';
import { recoverCall } from './recover-call.js';

export type Said = Extract<Reply, { kind: 'said' }>;

/** `byLoop`: the model gave only the argument, and the loop makes the call. */
export type ReadCall = ToolCall & { byLoop?: true };

/** Of several fences the last, since a model that explains itself shows the old code first. */
function codeIn(content: string): string | undefined {
  const blocks = [...content.matchAll(/^[ \t]*(`{3,})[\w ]*\r?\n([^]*?)\s*^[ \t]*\1/gm)].map(([, , code]) => code!);
  return blocks.findLast((code) => /\bfunction\b|=>|\)\s*(:.*)?\{/.test(code)) ?? blocks[0];
}

/** A function that opens a reply, without whatever the model says after it. */
function unfencedIn(content: string): string | undefined {
  return /^(export )?(async )?function\b(.*\}$|[^]*?\n\}(?=\s*\n|$)|[^]*\}$)/.exec(content)?.[0];
}

function nameIn(content: string, oldName: string | undefined): string | undefined {
  const bare = /^[`"'*\s]*(?:(?:const|let|var) )?([\w$]+)[`"'*.;\s]*$/.exec(content)?.[1];
  const quoted = [...content.matchAll(/[`"']([\w$]+)[`"']/g)].map(([, word]) => word);
  return bare ?? quoted.findLast((word) => word !== oldName);
}

function fromPlainText(content: string, { tool, settled, open }: Briefing): ReadCall | undefined {
  const fence = codeIn(content);
  if (open === 'typeName') {
    const declared = /\b(?:interface|type) ([A-Z]\w*)\s*[{=]|\bfunction \w+<(?:[^>]*, )?(\w+)>/.exec(content);
    const typeName = declared?.[1] ?? declared?.[2] ?? nameIn(fence ?? content, 'any');
    return typeName === undefined ? undefined : { name: tool, arguments: { typeName }, byLoop: true };
  }
  const isName = open === 'newName' && !/[({]/.test(fence ?? '');
  const newName = isName ? nameIn(fence ?? content, settled.name) : undefined;
  if (newName) return { name: tool, arguments: { ...settled, newName }, byLoop: true };
  const code = fence ?? unfencedIn(content);
  const { id, hash } = settled;
  return code === undefined ? undefined : { name: 'replace_function', arguments: { id, hash, code }, byLoop: true };
}

/** A long name that is one letter off the suggested one was miscopied. */
function asSuggested(typeName: string, ideas: string[]): string {
  const isMeant = (idea: string): boolean => idea.length >= 10 && distance(idea, typeName) <= 1;
  return ideas.includes(typeName) ? typeName : (ideas.find(isMeant) ?? typeName);
}

/** A small model leaves out or miscopies what the task has settled. A call about another function stays as it is. */
function completed(call: ToolCall, { tool, settled, ideas }: Briefing): ToolCall {
  const given = (call.arguments ?? {}) as Record<string, unknown>;
  const isOfAnother = typeof given.id === 'string' && given.id.includes('#') && given.id !== settled.id;
  if (call.name !== tool || typeof given !== 'object' || isOfAnother) return call;
  const code = typeof given.code === 'string' && /^\s*```/.test(given.code) ? codeIn(given.code) : undefined;
  const typeName = typeof given.typeName === 'string' && asSuggested(given.typeName, ideas);
  return { name: tool, arguments: { ...given, ...settled, ...(code && { code }), ...(typeName && { typeName }) } };
}

/**
 * The call that a reply stands for, in whichever form the model gave it. Of several calls only the first is made: the
 * others were written without knowing its result.
 */
export function callIn({ calls, content }: Said, briefing: Briefing, tools: string[]): ReadCall | undefined {
  const call = calls.find(({ name }) => tools.includes(name)) ?? recoverCall(content, tools);
  return call ? completed(call, briefing) : fromPlainText(content, briefing);
}
