import type { z } from 'zod';
import type { Checks } from '../judge/checks/checks.js';
import type { Workspace } from '../judge/workspace.js';
import type { Refusal } from '../result/reasons.js';

/** What the tools work on. */
export interface Toolbox {
  workspace: Workspace;
  checks: Checks;
  /** The files that git tracks. Nothing else is read. */
  tracked: ReadonlySet<string>;
  /** The finding that the agent is working on. While there is one, every edit must fix it. */
  focus?: { file: string; key: string };
}

export interface Answer {
  kind: 'answer';
  text: string;
  /** What the caller should do now. */
  next: string;
  data: Record<string, unknown>;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  effect: 'reads' | 'writes' | 'runs';
  input: Input;
  run(input: z.infer<Input>, toolbox: Toolbox): Promise<Answer | Refusal> | Answer | Refusal;
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool;
}

export function answer(text: string, next: string, data: Record<string, unknown> = {}): Answer {
  return { kind: 'answer', text, next, data };
}

export function fenced(code: string, language = ''): string {
  const fence = '`'.repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
